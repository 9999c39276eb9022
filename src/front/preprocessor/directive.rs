//! Reading a directive, and the small ones: `#line`, `#pragma` and `#error`.

use super::Preprocessor;
use crate::diagnostic::{Diagnostic, Result, Span, did_you_mean, line_starts};
use crate::dialect::{Api, Feature, Stage};
use crate::front::log::{error, forbid, with_advice};
use crate::front::token::{Token, TokenKind};

/// Directives are frequent in some shaders, so their names are matched and not searched for.
macro_rules! directives {
    ($($directive:ident => $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Directive {
            $($directive,)*
        }

        impl Directive {
            const NAMES: &[&str] = &[$($name),*];

            #[inline]
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$directive),)*
                    _ => None,
                }
            }
        }
    };
}

directives! {
    If => "if",
    Ifdef => "ifdef",
    Ifndef => "ifndef",
    Elif => "elif",
    Else => "else",
    Endif => "endif",
    Define => "define",
    Undef => "undef",
    Include => "include",
    Extension => "extension",
    Version => "version",
    Line => "line",
    Pragma => "pragma",
    Error => "error",
}

/// How far the lines of a file have been counted, so that each `__LINE__` counts only what is new.
#[derive(Clone, Copy, Debug)]
pub(super) struct LineCount {
    position: usize,
    /// The line at `position`.
    line: i64,
}

impl Preprocessor<'_, '_> {
    /// Obeys the directive whose `#` has just been read.
    pub(super) fn directive(&mut self, hash: Span) {
        use Directive::*;
        self.stream.lexer.in_directive = true;
        let name = self.stream.lexer.directive_name();
        let span = Span { start: hash.start, end: self.stream.lexer.offset() };
        let name = &self.stream.lexer.text[name];
        let Some(directive) = Directive::from_name(name) else {
            let done = if name.is_empty() {
                self.end_of_directive()
            } else {
                Err(unknown_directive(name, span))
            };
            return self.finish_directive(done);
        };
        let done = match directive {
            If | Ifdef | Ifndef | Elif | Else | Endif => return self.conditional(directive, span),
            Include => return self.include(span),
            Define => self.define(),
            Undef => self.undefine(),
            Extension => self.extension(),
            Line => self.line(span),
            Pragma => self.pragma(span),
            Error => Err(error(span, &format!("#error {}", self.stream.lexer.rest_of_line()))),
            Version => Err(error(span, "`#version` must come before everything else")),
        };
        if let Some(kept) = &mut self.stream.kept_directives
            && matches!(directive, Extension | Pragma)
        {
            kept.push(Span { end: self.stream.lexer.offset(), ..span });
        }
        self.finish_directive(done);
    }

    /// Reports what went wrong, and leaves the directive's line.
    #[inline]
    pub(super) fn finish_directive(&mut self, done: Result<()>) {
        if let Err(error) = done {
            self.context.log.report(error);
            while !matches!(self.next_unexpanded().kind, TokenKind::Newline | TokenKind::End) {}
        }
        while let Some(token) = self.stream.pending.pop() {
            if token.kind == TokenKind::EndOfMacro {
                self.stream.macros.leave(token.value);
            }
        }
        self.stream.lexer.in_directive = false;
    }

    pub(super) fn end_of_directive(&mut self) -> Result<()> {
        let token = self.next_unexpanded();
        if token.is_last() { Ok(()) } else { Err(self.expected("the end of the line", token)) }
    }

    pub(super) fn identifier(&mut self, wanted: &str) -> Result<Token> {
        let token = self.next_unexpanded();
        if token.kind == TokenKind::Identifier {
            Ok(token)
        } else {
            Err(self.expected(wanted, token))
        }
    }

    /// The index of the file that `offset` is in.
    pub(super) fn file_index(&self, offset: u32) -> Option<usize> {
        self.shader.sources.files().partition_point(|file| file.start <= offset).checked_sub(1)
    }

    /// The line of `offset` in its file, whatever `#line` says.
    pub(super) fn physical_line(&mut self, offset: u32) -> i64 {
        let Some(index) = self.file_index(offset) else { return 0 };
        if self.stream.lines.len() <= index {
            self.stream.lines.resize(index + 1, LineCount { position: 0, line: 1 });
        }
        let count = &mut self.stream.lines[index];
        let file = &self.shader.sources.files()[index];
        let text = file.text.as_bytes();
        let position = text.len().min((offset - file.start) as usize);
        if position < count.position {
            count.line -= line_starts(&text[position..count.position]).count() as i64;
        } else {
            count.line += line_starts(&text[count.position..position]).count() as i64;
        }
        count.position = position;
        count.line
    }

    /// Checks a feature that glslc accepts in Vulkan's GLSL without its extension.
    pub(super) fn check_glslc_feature(&self, feature: Feature, span: Span) -> Result<()> {
        if self.context.is_strict() && self.context.dialect.api == Api::OpenGl {
            self.context.check_feature(feature, span)?;
        }
        Ok(())
    }

    fn line(&mut self, span: Span) -> Result<()> {
        let (number, mut next) = self.constant_expression()?;
        let mut file_number = None;
        let mut file_name = None;
        if next.kind == TokenKind::Text {
            self.check_glslc_feature(Feature::NamedLines, next.span)?;
            file_name = Some(self.shader[next.name()].into());
            next = self.next();
        } else if !next.is_last() {
            self.stream.pending.push(next);
            let (value, after) = self.constant_expression()?;
            file_number = Some(value.into());
            next = after;
        }
        if !next.is_last() {
            return Err(self.expected("the end of the line", next));
        }
        let end = self.stream.lexer.offset().max(span.end);
        // From GLSL 3.30 on the number is that of the next line, and before that of this one.
        let mut numbered_line = self.physical_line(end);
        if self.context.dialect.version.at_least(100, 330) {
            numbered_line += 1;
        }
        let shift = i64::from(number) - numbered_line;
        self.shader.sources.renumber(end, shift, file_number, file_name);
        Ok(())
    }

    fn pragma(&mut self, span: Span) -> Result<()> {
        use TokenKind::{Hash, Hole, Invalid, Paste, Text};
        // Only plain tokens reach the output, so no pragma can open a comment or continue its line
        // there.
        let mut is_plain = true;
        let mut text = String::new();
        loop {
            let token = self.next_unexpanded();
            if token.is_last() {
                break;
            }
            if matches!(token.kind, Invalid | Text | Hole | Hash | Paste) {
                is_plain = false;
                continue;
            }
            if !text.is_empty() {
                text.push(' ');
            }
            text += &self.spelling(token);
        }
        match text.as_str() {
            "once" => self.include_once(),
            "STDGL invariant ( all )" => self.make_all_invariant(span)?,
            _ if self.context.dialect.is_webgl() && is_bad_switch(&text) => {
                return Err(error(span, "this pragma takes `on` or `off`"));
            }
            // OpenGL ignores what it does not recognise, but glslang rejects these.
            _ if self.context.dialect.api == Api::Vulkan && is_malformed_switch(&text) => {
                self.context.forgive(error(span, "this pragma takes `(on)` or `(off)`"))?;
            }
            // An unknown pragma may switch a driver's checks off, so untrusted shaders keep none.
            _ if !is_plain || text.is_empty() || self.context.options.harden => {}
            _ => self.shader.properties.pragmas.push(text),
        }
        Ok(())
    }

    fn make_all_invariant(&mut self, span: Span) -> Result<()> {
        let dialect = self.context.dialect;
        // In ESSL 1.00 it does not reach inputs, and it means nothing for a fragment's outputs.
        let is_meaningless = dialect.stage == Stage::Fragment && dialect.version.is_es();
        let message = "a fragment shader cannot make all outputs invariant";
        forbid(is_meaningless && dialect.version.number >= 300, span, message)?;
        self.shader.properties.invariant_all = !is_meaningless;
        Ok(())
    }
}

#[cold]
fn unknown_directive(name: &str, span: Span) -> Diagnostic {
    let error = Diagnostic::error(span, format!("there is no directive `#{name}`"));
    with_advice(error, did_you_mean(name, Directive::NAMES.iter().copied()))
}

/// Whether `pragma` is `optimize(...)` or `debug(...)` with a value that is neither `on` nor `off`.
fn is_bad_switch(pragma: &str) -> bool {
    let words: Vec<&str> = pragma.split(' ').collect();
    matches!(words[..], ["optimize" | "debug", "(", value, ")"] if !matches!(value, "on" | "off"))
}

/// Whether `pragma` is `optimize` or `debug`, with anything but one word in parentheses after it.
fn is_malformed_switch(pragma: &str) -> bool {
    let words: Vec<&str> = pragma.split(' ').collect();
    matches!(words[0], "optimize" | "debug") && !matches!(words[1..], ["(", _, ")"])
}
