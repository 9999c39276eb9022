//! The recursive-descent parser. It reads syntax, and hands each construct to the [`Checker`].
//!
//! Parsing goes on after an error: see [`recovery`].

mod attribute;
mod declaration;
mod expression;
mod function;
mod hole;
mod intrinsic;
mod loops;
mod qualifier;
mod recovery;
mod specifier;
mod statement;
mod template;
mod word;

use super::check::{Checker, Identifier};
use super::lexer::starts_word;
use super::preprocessor::{Preprocessor, TokenStream};
use super::snippet::NamedHole;
use super::token::{Token, TokenKind};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Feature, Limit};
use crate::tree::{Hint, IntrinsicKind, Keyword, NodeId};

pub(super) struct Parser<'a> {
    pub checker: Checker<'a>,
    pub stream: TokenStream,
    token: Token,
    /// The span of the last token that was consumed.
    previous: Span,
    /// How many more `(` than `)` have been accepted.
    open_parentheses: i32,
    /// How many statements and expressions are open.
    depth: usize,
    /// The start of an expression that was read before it was known not to be a declaration.
    primary: Option<NodeId>,
    /// What each `$name` stands for, if this is a snippet.
    holes: Vec<NamedHole>,
    /// The attributes of the function that is being read.
    function_hints: Vec<(Hint, Span)>,
    /// Whether the current token is inside `[[...]]`.
    is_in_attributes: bool,
}

impl<'a> Parser<'a> {
    pub fn new(checker: Checker<'a>, stream: TokenStream) -> Self {
        Self {
            checker,
            stream,
            token: Token::new(TokenKind::End, 0, Span::NONE),
            previous: Span::NONE,
            open_parentheses: 0,
            depth: 0,
            primary: None,
            holes: Vec::new(),
            function_hints: Vec::new(),
            is_in_attributes: false,
        }
    }

    /// Reads a whole shader.
    pub fn translation_unit(&mut self) {
        if self.preprocessor().enter_prelude() {
            self.advance();
            self.globals();
            self.checker.end_prelude();
            self.preprocessor().leave_prelude();
        }
        if let Some(outline) = &mut self.checker.outline {
            *outline = Default::default();
            self.preprocessor().forget_macros();
        }
        self.advance();
        self.stream.has_code = true;
        self.checker.check_stage(self.token.span);
        let is_empty = self.at(TokenKind::End);
        self.globals();
        self.checker.finish_unit(is_empty);
    }

    /// Reads declarations and functions up to the end, and adds them to the root.
    fn globals(&mut self) {
        while !self.at(TokenKind::End) {
            let (start, mark) = (self.token.span, self.checker.mark());
            if let Err(error) = self.global() {
                self.checker.discard(mark);
                self.recover(error);
                while self.accept(TokenKind::CloseBrace) {}
            }
            self.outline_statement(start, mark);
        }
        self.checker.add_globals();
    }

    fn global(&mut self) -> Result<()> {
        match self.token.kind {
            TokenKind::Semicolon => {
                self.checker.tolerate(Feature::EmptyGlobals, self.token.span)?;
                self.advance();
                Ok(())
            }
            TokenKind::OpenBracket => self.function_with_attributes(),
            TokenKind::Keyword(Keyword::Spirvexecutionmode) => {
                self.execution_mode(IntrinsicKind::ExecutionMode)
            }
            TokenKind::Keyword(Keyword::Spirvexecutionmodeid) => {
                self.execution_mode(IntrinsicKind::ExecutionModeId)
            }
            TokenKind::Identifier | TokenKind::Type | TokenKind::Keyword(_) | TokenKind::Hole => {
                self.declaration()
            }
            _ => Err(self.expected("a declaration")),
        }
    }

    /// Notes that the text from `start` on has become the nodes above `mark`, if that is asked for.
    #[inline]
    fn outline_statement(&mut self, start: Span, mark: usize) {
        if self.checker.outline.is_some() {
            self.checker.outline_statement(self.since(start), mark);
        }
    }

    #[inline]
    fn preprocessor(&mut self) -> Preprocessor<'_, 'a> {
        Preprocessor::new(&mut self.stream, &mut self.checker.context, self.checker.shader)
    }

    /// Consumes the current token. Marks and words are most tokens, so each has a short way that
    /// saves few registers.
    #[inline(never)]
    fn advance(&mut self) {
        self.previous = self.token.span;
        if self.checker.context.log.is_stopped || self.stream.has_pending() {
            return self.advance_through_preprocessor();
        }
        let Some((start, bytes)) = self.stream.lexer.ahead() else { return self.advance_to_any() };
        match self.stream.lexer.take_mark(start, bytes) {
            Some(mark) => self.token = mark,
            None if starts_word(bytes[0]) => self.advance_to_word(start),
            None => self.advance_to_any(),
        }
    }

    #[inline(never)]
    fn advance_to_word(&mut self, start: usize) {
        let word = self.stream.lexer.take_word(start, &mut self.checker.shader.names);
        self.advance_to(word);
    }

    #[inline(never)]
    fn advance_to_any(&mut self) {
        let token = self.stream.lexer.next(&mut self.checker.shader.names);
        self.advance_to(token);
    }

    #[inline(always)]
    fn advance_to(&mut self, token: Token) {
        match self.stream.if_plain(token) {
            Some(token) => self.set_token(token),
            None => self.advance_through_preprocessor(),
        }
    }

    #[inline(never)]
    fn advance_through_preprocessor(&mut self) {
        let token = self.preprocessor().next();
        self.set_token(token);
    }

    #[inline(always)]
    fn set_token(&mut self, token: Token) {
        match self.checker.context.words.kind_of(token) {
            Some(kind) => self.token = Token { kind, ..token },
            None => {
                self.token = token;
                self.token.kind = self.classify_word();
            }
        }
    }

    /// The token after the current one, as the preprocessor sees it: a keyword is an identifier.
    fn peek(&mut self) -> Token {
        self.preprocessor().peek()
    }

    fn next_is(&mut self, kind: TokenKind) -> bool {
        self.peek().kind == kind
    }

    #[inline(always)]
    fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    /// Whether a list in braces goes no further.
    #[inline(always)]
    fn at_end_of_braces(&self) -> bool {
        self.at(TokenKind::CloseBrace) || self.at(TokenKind::End)
    }

    #[inline(always)]
    fn accept(&mut self, kind: TokenKind) -> bool {
        if !self.at(kind) {
            return false;
        }
        match kind {
            TokenKind::OpenParenthesis => self.open_parentheses += 1,
            TokenKind::CloseParenthesis => self.open_parentheses -= 1,
            _ => {}
        }
        self.advance();
        true
    }

    #[inline(always)]
    fn accept_keyword(&mut self, keyword: Keyword) -> bool {
        self.accept(TokenKind::Keyword(keyword))
    }

    #[inline(always)]
    fn expect(&mut self, kind: TokenKind) -> Result<()> {
        if self.accept(kind) { Ok(()) } else { self.missing_punctuation(kind) }
    }

    /// Expects the `}` for the `{` at `open`.
    #[inline]
    fn close_brace(&mut self, open: Span) -> Result<()> {
        self.expect(TokenKind::CloseBrace).map_err(|error| error.with_label(open, "to close this"))
    }

    #[cold]
    fn expected(&self, wanted: &str) -> Diagnostic {
        self.stream.expected(wanted, self.token, &self.checker.shader.names)
    }

    /// The current token, which must be a word.
    #[inline]
    fn word(&self) -> Identifier {
        Identifier { name: self.token.name(), span: self.token.span }
    }

    #[inline]
    fn identifier(&mut self) -> Result<Identifier> {
        let word = self.word();
        if self.accept(TokenKind::Identifier) { Ok(word) } else { Err(self.expected("a name")) }
    }

    /// A name that may be left out. It is then empty, and said to stand at `fallback`.
    #[inline]
    fn optional_identifier(&mut self, fallback: Span) -> Identifier {
        let word = self.word();
        if self.accept(TokenKind::Identifier) { word } else { Identifier::empty(fallback) }
    }

    /// From `start` to the last token that was consumed.
    #[inline]
    fn since(&self, start: Span) -> Span {
        start.to(self.previous)
    }

    /// From the start of `node` to the last token that was consumed.
    #[inline]
    fn since_node(&self, node: NodeId) -> Span {
        self.since(self.checker.shader.span(node))
    }

    /// Reads something that may hold its own kind.
    #[inline(always)]
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= self.checker.shader.limits.count(Limit::MaxNesting) {
            return Err(self.checker.too_deep(self.token.span));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Reads something in a scope of its own.
    #[inline]
    fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.checker.scopes.enter();
        let result = read(self);
        self.checker.scopes.leave();
        result
    }
}
