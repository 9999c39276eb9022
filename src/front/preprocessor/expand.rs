//! Macro expansion. An expansion is pushed in front of the lexer, and so is scanned again.

use std::ops::Range;

use super::Preprocessor;
use super::define::Macro;
use crate::diagnostic::{Diagnostic, Result, Span, codes};
use crate::dialect::Limit;
use crate::front::lexer::Lexer;
use crate::front::log::error;
use crate::front::token::{Flags, Token, TokenKind};

/// The arguments of a macro's call, which are in the stream's `scratch`.
#[derive(Clone, Copy)]
struct Arguments {
    /// Where their bounds start. Those of the arguments as written are followed by those of the
    /// same arguments expanded.
    first_bound: usize,
    count: usize,
}

impl Preprocessor<'_, '_> {
    /// A number that has no text in the source, and that stands for `token`.
    pub(super) fn number_token(&mut self, text: &str, token: Token) -> Token {
        let value = self.shader.names.intern(text).0;
        Token { kind: TokenKind::Number, flags: token.flags | Flags::INTERNED, value, ..token }
    }

    /// The next token, with directives obeyed and macros expanded.
    pub fn next(&mut self) -> Token {
        loop {
            let mut token = self.next_unexpanded();
            if token.kind != TokenKind::Identifier || token.flags.contains(Flags::NEVER_EXPANDS) {
                return token;
            }
            let Some(index) = self.stream.macros.find(token.name()) else {
                let Some(value) = self.predefined(token) else { return token };
                // A literal is a bit pattern, so this also spells a negative line.
                return self.number_token(itoa::Buffer::new().format(value as u32), token);
            };
            let definition = self.stream.macros.definitions[index].clone();
            if definition.is_expanding {
                token.flags.insert(Flags::NEVER_EXPANDS);
                return token;
            }
            if definition.parameters.is_some() {
                let next = self.next_unexpanded();
                if next.kind != TokenKind::OpenParenthesis {
                    self.stream.pending.push(next);
                    return token;
                }
            }
            let scratch = self.stream.scratch.len();
            let bounds = self.stream.bounds.len();
            if let Err(error) = self.expand(token, index, &definition) {
                self.context.log.stop(
                    error
                        .with_label(definition.span, "the macro is defined here")
                        .or_code(codes::PREPROCESSOR),
                );
            }
            self.stream.scratch.truncate(scratch);
            self.stream.bounds.truncate(bounds);
        }
    }

    /// Pushes the expansion of the macro at `index`, whose `name` and any `(` have been read.
    fn expand(&mut self, mut name: Token, index: usize, definition: &Macro) -> Result<()> {
        let mut arguments = Arguments { first_bound: self.stream.bounds.len(), count: 0 };
        if let Some(parameters) = &definition.parameters {
            arguments.count = parameters.len();
            name.span = self.collect_arguments(name, arguments.count)?;
            for position in 0..arguments.count {
                self.expand_argument(name.span, self.written_argument(arguments, position))?;
            }
        }
        if !name.flags.contains(Flags::FROM_MACRO) {
            self.shader.sources.record_expansion(name.span, definition.span);
        }
        let start = self.stream.scratch.len();
        self.substitute(definition, arguments, name.span)?;
        let stream = &mut *self.stream;
        stream.macros.definitions[index].is_expanding = true;
        stream.pending.push(Token::new(TokenKind::EndOfMacro, index as u32, name.span));
        stream.pending.extend(stream.scratch[start..].iter().rev());
        Ok(())
    }

    /// Counts `tokens` against the limit on all expansions.
    fn spend(&mut self, tokens: usize, span: Span) -> Result<()> {
        self.stream.macro_tokens += tokens;
        let message = "macros expand to too many tokens";
        self.check_limit(self.stream.macro_tokens, Limit::MaxMacroTokens, span, message)
    }

    fn written_argument(&self, arguments: Arguments, position: usize) -> Range<usize> {
        let index = arguments.first_bound + position;
        self.stream.bounds[index]..self.stream.bounds[index + 1]
    }

    fn expanded_argument(&self, arguments: Arguments, position: usize) -> Range<usize> {
        self.written_argument(arguments, arguments.count + position)
    }

    /// Reads up to the closing parenthesis, and leaves the bounds of `count` arguments. Returns the
    /// whole call.
    fn collect_arguments(&mut self, name: Token, count: usize) -> Result<Span> {
        let first = self.stream.bounds.len();
        let start = self.stream.scratch.len();
        self.stream.bounds.push(start);
        let mut depth = 0_usize;
        let close = loop {
            let mut token = self.next_unexpanded();
            match token.kind {
                _ if token.is_last() => {
                    return Err(error(name.span, "this macro's arguments have no `)`"));
                }
                TokenKind::CloseParenthesis if depth == 0 => break token.span,
                TokenKind::Comma if depth == 0 => {
                    self.stream.bounds.push(self.stream.scratch.len());
                    continue;
                }
                TokenKind::OpenParenthesis => depth += 1,
                TokenKind::CloseParenthesis => depth -= 1,
                TokenKind::Identifier if self.stream.macros.is_expanding(token.name()) => {
                    token.flags.insert(Flags::NEVER_EXPANDS);
                }
                _ => {}
            }
            self.stream.scratch.push(token);
        };
        let given = self.stream.bounds.len() - first;
        let end = self.stream.scratch.len();
        self.stream.bounds.push(end);
        // `()` is one empty argument, or none.
        let is_empty_list = given == 1 && end == start;
        if given != count && !(is_empty_list && count == 0) {
            let text = &self.shader[name.name()];
            let message = format!("the macro `{text}` takes {count} arguments, not {given}");
            return Err(Diagnostic::error(name.span, message));
        }
        self.spend(end - start, name.span)?;
        let records_origins = self.records_origins();
        Ok(match &mut self.stream.origins {
            Some(origins) if records_origins => origins.call(name.span, close),
            _ => name.span.to(close),
        })
    }

    /// Expands an argument of the `call` alone, and leaves one more bound.
    fn expand_argument(&mut self, call: Span, tokens: Range<usize>) -> Result<()> {
        let depth = self.stream.argument_depth + 1;
        self.check_limit(depth, Limit::MaxMacroNesting, call, "macro calls nest too deeply")?;
        self.stream.pending.push(Token::new(TokenKind::EndOfArgument, 0, call));
        self.stream.pending.extend(self.stream.scratch[tokens].iter().rev());
        self.stream.argument_depth += 1;
        loop {
            let token = self.next();
            if token.is_last() {
                break;
            }
            self.stream.scratch.push(token);
        }
        self.stream.argument_depth -= 1;
        self.stream.bounds.push(self.stream.scratch.len());
        Ok(())
    }

    /// Whether the body of `definition` has a pasting `##` at the index `at`.
    fn is_paste(&self, definition: &Macro, at: usize) -> bool {
        definition.pastes
            && definition.body.contains(&at)
            && self.stream.macros.tokens[at].kind == TokenKind::Paste
    }

    /// Appends the body to `scratch`, with the `arguments` of the `call` for its parameters.
    fn substitute(&mut self, definition: &Macro, arguments: Arguments, call: Span) -> Result<()> {
        self.spend(definition.body.len() + 1, call)?;
        // Where the run of operands that `##` joins starts in `scratch`.
        let mut run = self.stream.scratch.len();
        for at in definition.body.clone() {
            if self.is_paste(definition, at) {
                continue;
            }
            let token = self.stream.macros.tokens[at];
            let start = self.stream.scratch.len();
            let follows_paste = self.is_paste(definition, at.wrapping_sub(1));
            if token.kind == TokenKind::Parameter {
                let position = token.value as usize;
                let argument = if follows_paste || self.is_paste(definition, at + 1) {
                    self.written_argument(arguments, position)
                } else {
                    self.expanded_argument(arguments, position)
                };
                self.spend(argument.len(), call)?;
                self.stream.scratch.extend_from_within(argument);
            } else if token.kind == TokenKind::QuotedParameter {
                let argument = self.written_argument(arguments, token.value as usize);
                let text = self.quote(argument, Token { span: call, ..token })?;
                self.stream.scratch.push(text);
            } else {
                self.stream.scratch.push(Token { span: call, ..token });
            }
            if self.records_origins()
                && let Some(origins) = &mut self.stream.origins
            {
                origins.substitute(&mut self.stream.scratch[start..], token, call);
            }
            if !follows_paste {
                run = start;
            } else if run < start && start < self.stream.scratch.len() {
                // Neither side of the `##` is empty.
                let left = self.stream.scratch[start - 1];
                let right = self.stream.scratch.remove(start);
                self.stream.scratch[start - 1] = self.paste(left, right, call)?;
            }
        }
        Ok(())
    }

    /// The string that spells the `tokens` of `scratch`, as C's `#` makes it. It stands for
    /// `operator`.
    #[cold]
    fn quote(&mut self, tokens: Range<usize>, operator: Token) -> Result<Token> {
        let mut text = String::new();
        for &token in &self.stream.scratch[tokens] {
            if token.flags.contains(Flags::AFTER_SPACE) && !text.is_empty() {
                text.push(' ');
            }
            text += &self.spelling(token).replace('\\', "\\\\").replace('"', "\\\"");
            let message = "`#` makes too long a string";
            self.check_limit(text.len(), Limit::MaxTokenLength, operator.span, message)?;
        }
        self.spend(text.len() / 8, operator.span)?;
        Ok(Token { kind: TokenKind::Text, value: self.shader.names.intern(&text).0, ..operator })
    }

    #[cold]
    fn paste(&mut self, left: Token, right: Token, span: Span) -> Result<Token> {
        let text = format!("{}{}", self.spelling(left), self.spelling(right));
        self.check_limit(text.len(), Limit::MaxTokenLength, span, "`##` makes too long a token")?;
        self.spend(text.len() / 8, span)?;
        let mut lexer = Lexer::new(text.as_str().into(), 0, 0);
        lexer.in_directive = true;
        let mut token = lexer.next_out_of_line(&mut self.shader.names);
        let is_comment = matches!(token.kind, TokenKind::End | TokenKind::OpenComment);
        if lexer.position != text.len() || is_comment {
            let message = format!("`##` makes `{text}`, which is not one token");
            return Err(Diagnostic::error(span, message));
        }
        token.span = span;
        token.flags.insert(Flags::FROM_MACRO);
        Ok(if token.kind == TokenKind::Number { self.number_token(&text, token) } else { token })
    }
}
