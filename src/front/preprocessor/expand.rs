//! Macro expansion. An expansion is pushed in front of the lexer, and so is scanned again.

use std::ops::Range;

use super::Preprocessor;
use super::define::Macro;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::Limit;
use crate::front::lexer::Lexer;
use crate::front::token::{Flags, Token, TokenKind};
use crate::tree::Shader;

/// A number that has no text in the source, in the place of `token`.
pub(super) fn number_token(text: &str, token: Token, shader: &mut Shader) -> Token {
    Token {
        kind: TokenKind::Number,
        flags: token.flags | Flags::INTERNED,
        value: shader.names.intern(text).0,
        ..token
    }
}

impl Preprocessor<'_> {
    /// The next token, with directives obeyed and macros expanded.
    pub fn next(&mut self, shader: &mut Shader) -> Token {
        loop {
            let mut token = self.next_unexpanded(shader);
            if token.kind != TokenKind::Identifier || token.flags.contains(Flags::NEVER_EXPANDS) {
                return token;
            }
            let Some(index) = self.buffers.macros.find(token.name()) else {
                let Some(value) = self.predefined(token, shader) else { return token };
                // A literal is a bit pattern, so this also spells a negative line.
                return number_token(itoa::Buffer::new().format(value as u32), token, shader);
            };
            let definition = self.buffers.macros.definitions[index].clone();
            if definition.is_expanding {
                token.flags.insert(Flags::NEVER_EXPANDS);
                return token;
            }
            if definition.parameters.is_some() {
                let next = self.next_unexpanded(shader);
                if next.kind != TokenKind::OpenParenthesis {
                    self.buffers.pending.push(next);
                    return token;
                }
            }
            let scratch = self.buffers.scratch.len();
            let bounds = self.buffers.bounds.len();
            if let Err(error) = self.expand(token, index, &definition, shader) {
                self.log.stop(error.with_label(definition.span, "the macro is defined here"));
            }
            self.buffers.scratch.truncate(scratch);
            self.buffers.bounds.truncate(bounds);
        }
    }

    fn expand(
        &mut self,
        mut name: Token,
        index: usize,
        definition: &Macro,
        shader: &mut Shader,
    ) -> Result<()> {
        let bounds = self.buffers.bounds.len();
        let count = definition.parameters.as_ref().map_or(0, Range::len);
        if definition.parameters.is_some() {
            name.span = self.collect_arguments(name, count, shader)?;
            for argument in bounds..bounds + count {
                self.expand_argument(name, self.argument(argument), shader)?;
            }
        }
        if !name.flags.contains(Flags::FROM_MACRO) {
            shader.sources.record_expansion(name.span, definition.span);
        }
        let start = self.buffers.scratch.len();
        self.substitute(name, definition, bounds, count, shader)?;
        let buffers = &mut self.buffers;
        buffers.macros.definitions[index].is_expanding = true;
        buffers.pending.push(Token::new(TokenKind::EndOfMacro, index as u32, name.span));
        buffers.pending.extend(buffers.scratch[start..].iter().rev());
        Ok(())
    }

    fn spend(&mut self, tokens: usize, at: Span) -> Result<()> {
        self.macro_tokens += tokens;
        self.options.limits.check(
            self.macro_tokens,
            Limit::MaxMacroTokens,
            at,
            "macros expand to too many tokens",
        )
    }

    /// The tokens in `scratch` between the bound at `index` and the next.
    fn argument(&self, index: usize) -> Range<usize> {
        self.buffers.bounds[index]..self.buffers.bounds[index + 1]
    }

    /// Reads up to the closing parenthesis, and leaves the bounds of `count` arguments. Returns the
    /// whole call.
    fn collect_arguments(
        &mut self,
        name: Token,
        count: usize,
        shader: &mut Shader,
    ) -> Result<Span> {
        let first = self.buffers.bounds.len();
        let start = self.buffers.scratch.len();
        self.buffers.bounds.push(start);
        let mut depth = 0_usize;
        let close = loop {
            let mut token = self.next_unexpanded(shader);
            match token.kind {
                _ if token.is_last() => {
                    return Err(Diagnostic::error(name.span, "this macro's arguments have no `)`"));
                }
                TokenKind::CloseParenthesis if depth == 0 => break token.span,
                TokenKind::Comma if depth == 0 => {
                    self.buffers.bounds.push(self.buffers.scratch.len());
                    continue;
                }
                TokenKind::OpenParenthesis => depth += 1,
                TokenKind::CloseParenthesis => depth -= 1,
                TokenKind::Identifier => {
                    let macros = &self.buffers.macros;
                    if macros
                        .find(token.name())
                        .is_some_and(|index| macros.definitions[index].is_expanding)
                    {
                        token.flags.insert(Flags::NEVER_EXPANDS);
                    }
                }
                _ => {}
            }
            self.buffers.scratch.push(token);
        };
        let given = self.buffers.bounds.len() - first;
        let end = self.buffers.scratch.len();
        self.buffers.bounds.push(end);
        if given != count && (count, given, end) != (0, 1, start) {
            let message = format!(
                "the macro `{}` takes {count} arguments, not {given}",
                &shader[name.name()]
            );
            return Err(Diagnostic::error(name.span, message));
        }
        self.spend(end - start, name.span).map(|()| name.span.to(close))
    }

    /// Expands an argument alone, and leaves one more bound.
    fn expand_argument(
        &mut self,
        name: Token,
        tokens: Range<usize>,
        shader: &mut Shader,
    ) -> Result<()> {
        self.options.limits.check(
            self.argument_depth + 1,
            Limit::MaxMacroNesting,
            name.span,
            "macro calls nest too deeply",
        )?;
        self.buffers.pending.push(Token::new(TokenKind::EndOfArgument, 0, name.span));
        self.buffers.pending.extend(self.buffers.scratch[tokens].iter().rev());
        self.argument_depth += 1;
        loop {
            let token = self.next(shader);
            if token.is_last() {
                break;
            }
            self.buffers.scratch.push(token);
        }
        self.argument_depth -= 1;
        self.buffers.bounds.push(self.buffers.scratch.len());
        Ok(())
    }

    /// Appends the body to `scratch`. From `bounds` on lie `count` arguments as written, then the
    /// same expanded.
    fn substitute(
        &mut self,
        name: Token,
        definition: &Macro,
        bounds: usize,
        count: usize,
        shader: &mut Shader,
    ) -> Result<()> {
        self.spend(definition.body.len() + 1, name.span)?;
        let is_paste = |this: &Self, at: usize| {
            definition.pastes
                && definition.body.contains(&at)
                && this.buffers.macros.tokens[at].kind == TokenKind::Paste
        };
        // Where the run of operands that `##` joins starts in `scratch`.
        let mut run = self.buffers.scratch.len();
        for at in definition.body.clone() {
            if is_paste(self, at) {
                continue;
            }
            let token = self.buffers.macros.tokens[at];
            let start = self.buffers.scratch.len();
            let follows_paste = is_paste(self, at.wrapping_sub(1));
            if token.kind == TokenKind::Parameter {
                let skipped = if follows_paste || is_paste(self, at + 1) { 0 } else { count };
                let argument = self.argument(bounds + skipped + token.value as usize);
                self.spend(argument.len(), name.span)?;
                self.buffers.scratch.extend_from_within(argument);
            } else {
                self.buffers.scratch.push(Token { span: name.span, ..token });
            }
            if !follows_paste {
                run = start;
            } else if run < start && start < self.buffers.scratch.len() {
                let right = self.buffers.scratch.remove(start);
                self.buffers.scratch[start - 1] =
                    self.paste(self.buffers.scratch[start - 1], right, name.span, shader)?;
            }
        }
        Ok(())
    }

    fn paste(
        &mut self,
        left: Token,
        right: Token,
        span: Span,
        shader: &mut Shader,
    ) -> Result<Token> {
        let text = format!(
            "{}{}",
            self.spelling(left, &shader.names),
            self.spelling(right, &shader.names)
        );
        self.options.limits.check(
            text.len(),
            Limit::MaxTokenLength,
            span,
            "`##` makes too long a token",
        )?;
        self.spend(text.len() / 8, span)?;
        let mut lexer = Lexer::new(text.as_str().into(), 0, 0);
        lexer.in_directive = true;
        let mut token = lexer.next(&mut shader.names);
        if lexer.position != text.len()
            || matches!(token.kind, TokenKind::End | TokenKind::OpenComment)
        {
            return Err(Diagnostic::error(
                span,
                format!("`##` makes `{text}`, which is not one token"),
            ));
        }
        token.span = span;
        token.flags.insert(Flags::FROM_MACRO);
        Ok(if token.kind == TokenKind::Number { number_token(&text, token, shader) } else { token })
    }
}
