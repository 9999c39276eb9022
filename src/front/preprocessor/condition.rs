//! `#if` and the other conditional directives.

use super::Preprocessor;
use super::directive::Directive;
use crate::diagnostic::{Result, Span};
use crate::front::log::error;

/// An `#if` whose `#endif` has not come.
#[derive(Debug)]
pub(super) struct OpenConditional {
    pub span: Span,
    /// Whether no later branch can be taken.
    is_decided: bool,
    has_else: bool,
    /// Whether it stands in a branch that is not taken.
    is_skipped: bool,
}

impl Preprocessor<'_, '_> {
    /// Obeys a conditional directive, and skips until some branch is taken.
    pub(super) fn conditional(&mut self, mut directive: Directive, mut span: Span) {
        let mut is_skipping = false;
        loop {
            let is_taken = self.branch(directive, span, is_skipping);
            if let Ok(is_taken) = is_taken {
                is_skipping = !is_taken;
            }
            self.finish_directive(is_taken.map(drop));
            if !is_skipping || self.context.log.is_stopped {
                return;
            }
            let start = self.stream.lexer.offset();
            let Some(next) = self.next_conditional() else {
                self.stream.lexer.position = self.stream.lexer.text.len();
                return;
            };
            (directive, span) = next;
            if self.context.options.comments {
                self.stream.skipped.push(Span { start, end: span.end });
            }
            self.stream.lexer.in_directive = true;
        }
    }

    /// Skips to the next conditional directive, and reads its name.
    fn next_conditional(&mut self) -> Option<(Directive, Span)> {
        use Directive::*;
        let lexer = &mut self.stream.lexer;
        loop {
            lexer.skip_to_directive()?;
            let start = lexer.offset() - 1;
            let mut name = lexer.directive_name();
            // Where it skips, glslang reads `##else` as `#else`, and shaders have come to need it.
            let mut has_more_hashes = false;
            while name.is_empty()
                && lexer.text[lexer.position..].starts_with('#')
                && !self.context.is_strict()
            {
                lexer.position += 1;
                name = lexer.directive_name();
                has_more_hashes = true;
            }
            let directive = Directive::from_name(&lexer.text[name]);
            if let Some(found @ (If | Ifdef | Ifndef | Elif | Else | Endif)) = directive {
                let span = Span { start, end: lexer.offset() };
                if has_more_hashes {
                    self.context.remark(error(span, "a directive starts with only one `#`"));
                }
                return Some((found, span));
            }
        }
    }

    /// Whether the code after `directive` is read.
    fn branch(&mut self, directive: Directive, span: Span, is_skipping: bool) -> Result<bool> {
        let conditions = &mut self.stream.conditions;
        if matches!(directive, Directive::If | Directive::Ifdef | Directive::Ifndef) {
            conditions.push(OpenConditional {
                span,
                is_decided: is_skipping,
                has_else: false,
                is_skipped: is_skipping,
            });
        }
        let Some(open) = conditions[self.stream.includes.outer_conditions()..].last_mut() else {
            return Err(error(span, "there is no `#if` for this"));
        };
        let OpenConditional { is_decided, is_skipped, .. } = *open;
        if directive == Directive::Endif {
            conditions.pop();
            if !is_skipped {
                self.forgive_rest_of_line();
            }
            return Ok(!is_skipped);
        }
        if open.has_else && !is_skipped {
            let error = error(span, "this follows an `#else`");
            return Err(error.with_label(open.span, "in this conditional"));
        }
        if directive == Directive::Else {
            open.has_else = true;
            if !is_skipped {
                self.forgive_rest_of_line();
            }
        }
        let is_taken = !is_decided && self.test(directive)?;
        if let Some(open) = self.stream.conditions.last_mut() {
            open.is_decided |= is_taken;
        }
        Ok(is_taken)
    }

    /// Reads the condition of `directive`.
    fn test(&mut self, directive: Directive) -> Result<bool> {
        match directive {
            Directive::Else => Ok(true),
            Directive::Ifdef | Directive::Ifndef => {
                let name = self.identifier("a macro's name")?;
                self.forgive_rest_of_line();
                Ok(self.is_defined(name) == (directive == Directive::Ifdef))
            }
            _ => {
                let (value, next) = self.constant_expression()?;
                if next.is_last() {
                    Ok(value != 0)
                } else {
                    Err(self.expected("an operator", next))
                }
            }
        }
    }

    #[inline]
    fn forgive_rest_of_line(&mut self) {
        let lexer = &self.stream.lexer;
        if matches!(lexer.text.as_bytes().get(lexer.position), Some(b'\n' | b'\r')) {
            return;
        }
        if let Err(fault) = self.end_of_directive() {
            self.context.report_forgivable(fault);
            while !self.next_unexpanded().is_last() {}
        }
    }
}
