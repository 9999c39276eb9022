//! The preprocessor: the parser pulls tokens through it, and no preprocessed text ever exists.
//!
//! A [`TokenStream`] is the state between two tokens, and hands out those that need no work. For
//! the others, a [`Preprocessor`] borrows it together with the dialect and the shader.

mod comments;
mod condition;
mod define;
mod directive;
mod evaluate;
mod expand;
mod extension;
mod include;
mod origin;
mod prelude;
mod transcript;
mod version;

use std::borrow::Cow;
use std::sync::Arc;

use super::context::Context;
use super::lexer::{Lexer, number_end};
use super::log::error;
use super::token::{Flags, Token, TokenKind};
use crate::diagnostic::{Diagnostic, Result, Span, codes, fill_codes};
use crate::dialect::Limit;
use crate::tree::{Names, Shader};

pub use include::{Included, Includer};
pub(crate) use origin::{Expansion, Step, StepKind};
pub(super) use version::default_dialect;

/// A text that the lexer has read, with its lines joined.
#[derive(Debug)]
struct LexedText {
    /// The offset that spans give its first byte.
    base: u32,
    text: Arc<str>,
}

/// Its memory outlives one shader.
#[derive(Debug, Default)]
pub(super) struct TokenStream {
    pub lexer: Lexer,
    macros: define::Macros,
    /// Tokens that come before the lexer's next, last first.
    pending: Vec<Token>,
    /// A stack of macro arguments and half-built expansions.
    scratch: Vec<Token>,
    /// A stack of the ends of the arguments in `scratch`.
    bounds: Vec<usize>,
    conditions: Vec<condition::OpenConditional>,
    /// In the order of their offsets. Numbers point into them.
    texts: Vec<LexedText>,
    includes: include::Includes,
    prelude: prelude::PreludeState,
    /// For each file, how far its lines have been counted.
    lines: Vec<directive::LineCount>,
    /// How many tokens macros have made.
    macro_tokens: usize,
    /// How many macro arguments are being expanded, one inside the other.
    argument_depth: usize,
    /// For a transcript, the `#extension`s and `#pragma`s since the last token.
    kept_directives: Option<Vec<Span>>,
    /// The branches that were not taken, if comments are to be collected.
    skipped: Vec<Span>,
    origins: Option<origin::Origins>,
    /// Whether the text is that of the options' macros or their preamble.
    is_reading_options: bool,
    /// Whether the parser has had a token.
    pub has_code: bool,
}

impl TokenStream {
    /// Reads `text` as it is, with no `#version` and no predefined macro.
    pub fn bare(text: Arc<str>) -> Self {
        let texts = vec![LexedText { base: 1, text: Arc::clone(&text) }];
        Self { lexer: Lexer::new(text, 1, 0), texts, ..Self::default() }
    }

    fn clear(&mut self) {
        self.lexer = Lexer::default();
        self.macros.clear();
        self.pending.clear();
        self.scratch.clear();
        self.bounds.clear();
        self.conditions.clear();
        self.texts.clear();
        self.includes = include::Includes::default();
        self.prelude = prelude::PreludeState::default();
        self.lines.clear();
        self.macro_tokens = 0;
        self.argument_depth = 0;
        self.kept_directives = None;
        self.skipped.clear();
        self.origins = None;
        self.is_reading_options = false;
        self.has_code = false;
    }

    /// Whether some tokens come before the lexer's next.
    #[inline(always)]
    pub fn has_pending(&self) -> bool {
        !self.pending.is_empty()
    }

    /// The lexer's `token`, if it is one that the preprocessor leaves alone. Otherwise it waits for
    /// [`Preprocessor::next`].
    ///
    /// The two are apart so that this token stays in registers. Merged, it is stored in parts and
    /// loaded whole, which stalls the processor for a twelfth of a translation's time.
    #[inline(always)]
    pub fn if_plain(&mut self, token: Token) -> Option<Token> {
        if token.flags.contains(Flags::FOR_PREPROCESSOR)
            || token.kind == TokenKind::Identifier && self.macros.find(token.name()).is_some()
        {
            self.pending.push(token);
            return None;
        }
        Some(token)
    }

    /// The text of a number.
    #[inline(always)]
    pub fn number_text<'a>(&'a self, token: Token, names: &'a Names) -> &'a str {
        if token.flags.contains(Flags::INTERNED) {
            return &names[token.name()];
        }
        let LexedText { base, text } = match &self.texts[..] {
            [only] => only,
            texts => &texts[texts.partition_point(|text| text.base <= token.value) - 1],
        };
        let start = (token.value - base) as usize;
        // The span of a token from a macro is that of the macro's use.
        let end = if token.flags.contains(Flags::FROM_MACRO) {
            number_end(text.as_bytes(), start)
        } else {
            start + (token.span.end - token.span.start) as usize
        };
        &text[start..end]
    }

    fn spelling<'a>(&'a self, token: Token, names: &'a Names) -> Cow<'a, str> {
        match token.kind {
            TokenKind::Identifier | TokenKind::Keyword(_) | TokenKind::Type => {
                names[token.name()].into()
            }
            TokenKind::Number => self.number_text(token, names).into(),
            TokenKind::Text => format!("\"{}\"", &names[token.name()]).into(),
            TokenKind::Hole => format!("${}", &names[token.name()]).into(),
            TokenKind::Invalid => {
                char::from_u32(token.value).map(String::from).unwrap_or_default().into()
            }
            kind => kind.punctuation().into(),
        }
    }

    /// The error for finding `token` where `wanted` should stand.
    #[cold]
    pub fn expected(&self, wanted: &str, token: Token, names: &Names) -> Diagnostic {
        const LONGEST_SHOWN: usize = 64;
        let message = match token.kind {
            TokenKind::End => format!("expected {wanted}, found the end of the file"),
            TokenKind::Newline => format!("expected {wanted}, found the end of the line"),
            TokenKind::Invalid => {
                let shown = char::from_u32(token.value).unwrap_or_default().escape_debug();
                format!("the character `{shown}` is not allowed in GLSL")
            }
            _ => format!(
                "expected {wanted}, found `{:.LONGEST_SHOWN$}`",
                self.spelling(token, names)
            ),
        };
        Diagnostic::error(token.span, message).with_code(codes::SYNTAX)
    }
}

pub(super) struct Preprocessor<'a, 'options> {
    stream: &'a mut TokenStream,
    context: &'a mut Context<'options>,
    shader: &'a mut Shader,
}

impl<'a, 'options> Preprocessor<'a, 'options> {
    #[inline]
    pub fn new(
        stream: &'a mut TokenStream,
        context: &'a mut Context<'options>,
        shader: &'a mut Shader,
    ) -> Self {
        Self { stream, context, shader }
    }

    /// What [`next`](Self::next) will give.
    pub fn peek(&mut self) -> Token {
        let token = self.next();
        self.stream.pending.push(Token { flags: token.flags | Flags::NEVER_EXPANDS, ..token });
        token
    }

    /// The next token, with directives obeyed.
    fn next_unexpanded(&mut self) -> Token {
        while !self.context.log.is_stopped {
            let token = match self.stream.pending.pop() {
                Some(token) => token,
                None => self.stream.lexer.next(&mut self.shader.names),
            };
            match token.kind {
                TokenKind::EndOfMacro => self.stream.macros.leave(token.value),
                TokenKind::Directive => {
                    let earlier = self.context.log.diagnostics.len();
                    self.directive(token.span);
                    fill_codes(&mut self.context.log.diagnostics[earlier..], codes::PREPROCESSOR);
                }
                TokenKind::OpenComment => self.context.log.stop(unclosed_comment(token)),
                TokenKind::End if !self.stream.lexer.in_directive && self.leave_file() => {}
                _ => return token,
            }
        }
        Token::new(TokenKind::End, 0, Span::NONE)
    }

    fn spelling(&self, token: Token) -> Cow<'_, str> {
        self.stream.spelling(token, &self.shader.names)
    }

    #[cold]
    fn expected(&self, wanted: &str, token: Token) -> Diagnostic {
        self.stream.expected(wanted, token, &self.shader.names)
    }

    #[inline]
    fn check_limit(&self, amount: usize, limit: Limit, span: Span, message: &str) -> Result<()> {
        self.context.options.limits.check(amount, limit, span, message)
    }
}

/// The error for a [`TokenKind::OpenComment`].
#[cold]
pub(crate) fn unclosed_comment(token: Token) -> Diagnostic {
    let opening = Span { end: token.span.start + 2, ..token.span };
    error(opening, "this comment is never closed").with_code(codes::SYNTAX)
}
