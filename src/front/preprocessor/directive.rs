//! Reading a directive, and the small ones: `#line`, `#pragma` and `#error`.

use super::Preprocessor;
use crate::diagnostic::{Diagnostic, Result, Span, did_you_mean, line_starts};
use crate::dialect::{Api, Feature, Stage};
use crate::front::token::{Token, TokenKind};
use crate::tree::Shader;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Directive {
    If,
    Ifdef,
    Ifndef,
    Elif,
    Else,
    Endif,
    Define,
    Undef,
    Include,
    Extension,
    Version,
    Line,
    Pragma,
    Error,
}

macro_rules! directives {
    ($($name:literal => $directive:ident),*) => {
        impl Directive {
            const NAMES: &[&str] = &[$($name),*];

            #[inline]
            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$directive),)* _ => None }
            }
        }
    };
}

directives!(
    "if" => If, "ifdef" => Ifdef, "ifndef" => Ifndef, "elif" => Elif, "else" => Else, "endif" => Endif,
    "define" => Define, "undef" => Undef, "include" => Include, "extension" => Extension, "version" => Version,
    "line" => Line, "pragma" => Pragma, "error" => Error
);

/// For each file, how far its lines have been counted, so that each `__LINE__` counts only what is
/// new.
#[derive(Default)]
pub(super) struct LineCounter(Vec<(u32, i64)>);

impl Preprocessor<'_> {
    /// Obeys the directive whose `#` has just been read.
    pub(super) fn directive(&mut self, hash: Span, shader: &mut Shader) {
        self.lexer.in_directive = true;
        let name = self.lexer.directive_name();
        let span = Span { start: hash.start, end: self.lexer.offset() };
        let directive = Directive::from_name(&self.lexer.text[name.clone()]);
        let done = match directive {
            Some(Directive::Define) => self.define(shader),
            Some(Directive::Undef) => self.undefine(shader),
            Some(Directive::Extension) => self.extension(shader),
            Some(Directive::Line) => self.line(span, shader),
            Some(Directive::Pragma) => self.pragma(span, shader),
            Some(Directive::Error) => {
                Err(Diagnostic::error(span, format!("#error {}", self.lexer.rest_of_line())))
            }
            Some(Directive::Version) => {
                Err(Diagnostic::error(span, "`#version` must come before everything else"))
            }
            Some(Directive::Include) => {
                match self.include(span, shader) {
                    Ok(lexer) => {
                        self.lexer.in_directive = false;
                        lexer.into_iter().for_each(|lexer| self.enter_file(lexer));
                    }
                    // Without the file, most of what follows would be wrong too.
                    Err(error) => self.log.stop(error),
                }
                return;
            }
            Some(conditional) => return self.conditional(conditional, span, shader),
            None if name.is_empty() => self.end_of_directive(shader),
            None => {
                let name = &self.lexer.text[name];
                let error = Diagnostic::error(span, format!("there is no directive `#{name}`"));
                Err(did_you_mean(name, Directive::NAMES.iter().copied())
                    .into_iter()
                    .fold(error, Diagnostic::with_note))
            }
        };
        if let (Some(kept), Some(Directive::Extension | Directive::Pragma)) =
            (&mut self.kept_directives, directive)
        {
            kept.push(Span { end: self.lexer.offset(), ..span });
        }
        self.finish_directive(done, shader);
    }

    /// Reports what went wrong, and leaves the directive's line.
    #[inline]
    pub(super) fn finish_directive(&mut self, done: Result<()>, shader: &mut Shader) {
        if let Err(error) = done {
            self.log.report(error);
            while !matches!(self.next_unexpanded(shader).kind, TokenKind::Newline | TokenKind::End)
            {
            }
        }
        while let Some(token) = self.buffers.pending.pop() {
            if token.kind == TokenKind::EndOfMacro {
                self.buffers.macros.leave(token.value);
            }
        }
        self.lexer.in_directive = false;
    }

    pub(super) fn end_of_directive(&mut self, shader: &mut Shader) -> Result<()> {
        let token = self.next_unexpanded(shader);
        if token.is_last() {
            Ok(())
        } else {
            Err(self.expected("the end of the line", token, &shader.names))
        }
    }

    pub(super) fn identifier(&mut self, wanted: &str, shader: &mut Shader) -> Result<Token> {
        let token = self.next_unexpanded(shader);
        if token.kind == TokenKind::Identifier {
            Ok(token)
        } else {
            Err(self.expected(wanted, token, &shader.names))
        }
    }

    /// The line of `offset` in its file, whatever `#line` says.
    pub(super) fn physical_line(&mut self, offset: u32, shader: &Shader) -> i64 {
        let files = shader.sources.files();
        let Some(index) = files.partition_point(|file| file.start <= offset).checked_sub(1) else {
            return 0;
        };
        if self.lines.0.len() <= index {
            self.lines.0.resize(index + 1, (0, 1));
        }
        let (counted, line) = &mut self.lines.0[index];
        let text = files[index].text.as_bytes();
        let target = (offset - files[index].start).min(text.len() as u32);
        let breaks = line_starts(
            &text[target.min(*counted) as usize..target.max(*counted) as usize],
        )
        .count() as i64;
        *line += if target < *counted { -breaks } else { breaks };
        *counted = target;
        *line
    }

    fn line(&mut self, span: Span, shader: &mut Shader) -> Result<()> {
        let (number, mut next) = self.constant_expression(shader)?;
        let mut string = None;
        let mut name = None;
        if next.kind == TokenKind::Text {
            if self.is_strict() && self.dialect.api == Api::OpenGl {
                self.lacks(Feature::NamedLines, next.span).map_or(Ok(()), Err)?;
            }
            name = Some(shader[next.name()].into());
            next = self.next(shader);
        } else if !next.is_last() {
            self.buffers.pending.push(next);
            let (value, after) = self.constant_expression(shader)?;
            (string, next) = (Some(value.into()), after);
        }
        if !next.is_last() {
            return Err(self.expected("the end of the line", next, &shader.names));
        }
        // Before GLSL 3.30 the number is that of the directive's own line.
        let following = i64::from(number) + i64::from(!self.dialect.version.at_least(100, 330));
        let end = self.lexer.offset().max(span.end);
        let shift = following - (self.physical_line(end, shader) + 1);
        shader.sources.renumber(end, shift, string, name);
        Ok(())
    }

    fn pragma(&mut self, span: Span, shader: &mut Shader) -> Result<()> {
        let mut words: Vec<String> = Vec::new();
        // Only plain tokens reach the output, so no pragma can open a comment or continue its line
        // there.
        let mut is_plain = true;
        loop {
            let token = self.next_unexpanded(shader);
            match token.kind {
                _ if token.is_last() => break,
                TokenKind::Invalid
                | TokenKind::Text
                | TokenKind::Hole
                | TokenKind::Hash
                | TokenKind::Paste => is_plain = false,
                _ => words.push(self.spelling(token, &shader.names).into_owned()),
            }
        }
        match words.join(" ").as_str() {
            "once" => self.include_once(shader),
            "STDGL invariant ( all )" => {
                // In ESSL 1.00 it does not reach inputs, and invariance means nothing for a
                // fragment's outputs.
                let is_idle = self.dialect.stage == Stage::Fragment && self.dialect.version.is_es();
                if is_idle && self.dialect.version.number >= 300 {
                    return Err(Diagnostic::error(
                        span,
                        "a fragment shader cannot make all outputs invariant",
                    ));
                }
                shader.properties.invariant_all = !is_idle;
            }
            _ if self.dialect.is_webgl() && is_bad_switch(&words) => {
                return Err(Diagnostic::error(span, "this pragma takes `on` or `off`"));
            }
            // An unknown pragma may switch a driver's checks off, so untrusted shaders keep none.
            text if is_plain && !text.is_empty() && !self.options.harden => {
                shader.properties.pragmas.push(text.into())
            }
            _ => {}
        }
        Ok(())
    }
}

/// Whether `words` are `optimize(...)` or `debug(...)` with a value that is neither `on` nor `off`.
fn is_bad_switch(words: &[String]) -> bool {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    matches!(words[..], ["optimize" | "debug", "(", value, ")"] if !matches!(value, "on" | "off"))
}
