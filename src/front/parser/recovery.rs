//! How parsing goes on after an error, so that each independent error is reported and no other.
//!
//! - An expression that is rejected becomes an invalid node, and the rest of its statement is still
//!   read. The errors that such a node causes are dropped.
//! - A variable whose type is sound is declared even if its initialiser or qualifiers are not.
//! - Any other name whose declaration fails or is skipped is poisoned: its uses report nothing.
//! - After a syntax error, tokens are skipped to the end of the statement or declarator.

use super::Parser;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::front::check::Checkpoint;
use crate::front::log::already_reported;
use crate::front::token::TokenKind;
use crate::tree::NodeId;

impl Parser<'_> {
    /// The node that was built on `operands`, or an invalid one if it was rejected.
    #[inline(always)]
    pub(super) fn or_invalid<const N: usize>(
        &mut self,
        built: Result<NodeId>,
        operands: [NodeId; N],
    ) -> NodeId {
        match built {
            Ok(node) => node,
            Err(error) => self.checker.invalid(error, &operands, self.previous),
        }
    }

    /// The same for a call or constructor, whose arguments are above `mark`.
    #[inline(always)]
    pub(super) fn or_invalid_call(&mut self, built: Result<NodeId>, mark: usize) -> NodeId {
        match built {
            Ok(node) => node,
            Err(error) => self.checker.invalid_call(error, mark, self.previous),
        }
    }

    /// The error for a missing `kind`. A `;` that was plainly forgotten is reported here instead,
    /// so that the next statement is not skipped.
    #[cold]
    #[inline(never)]
    pub(super) fn missing_punctuation(&mut self, kind: TokenKind) -> Result<()> {
        let error = self.expected(&format!("`{}`", kind.punctuation()));
        if kind != TokenKind::Semicolon || self.previous == Span::NONE {
            return Err(error);
        }
        let error = error.with_label(self.previous, "after this");
        let is_word = matches!(
            self.token.kind,
            TokenKind::Identifier | TokenKind::Type | TokenKind::Keyword(_)
        );
        if !is_word || !self.starts_line() {
            return Err(error);
        }
        self.checker.report(error);
        Ok(())
    }

    fn starts_line(&self) -> bool {
        let gap = Span { start: self.previous.end, end: self.token.span.start };
        let has_text = !self.checker.is_snippet() && gap.start < gap.end;
        has_text && self.checker.shader.sources.text(gap).contains('\n')
    }

    /// Poisons the current token, if it is a name.
    pub(super) fn poison_identifier(&mut self) {
        if self.at(TokenKind::Identifier) {
            self.checker.scopes.poison(self.token.name());
        }
    }

    /// Skips to one of `ends` outside any braces, or to a `}` that closes what is around.
    #[cold]
    pub(super) fn skip_to(&mut self, ends: &[TokenKind]) {
        self.skip_until(&|this| ends.contains(&this.token.kind));
    }

    /// [`skip_to`](Self::skip_to) an `end`, or a `separator` inside at most `level` parentheses.
    #[cold]
    pub(super) fn skip_to_level(&mut self, end: TokenKind, separator: TokenKind, level: i32) {
        self.skip_until(&|this| {
            this.at(end) || this.at(separator) && this.open_parentheses <= level
        });
    }

    /// Poisons the names that the skipped tokens seem to declare.
    fn skip_until(&mut self, is_end: &dyn Fn(&Self) -> bool) {
        let mut braces = 0_usize;
        let mut follows_type = false;
        while !self.at(TokenKind::End) {
            match self.token.kind {
                _ if braces == 0 && (is_end(self) || self.at(TokenKind::CloseBrace)) => return,
                TokenKind::OpenBrace => braces += 1,
                TokenKind::CloseBrace => braces -= 1,
                _ if follows_type => self.poison_identifier(),
                _ => {}
            }
            follows_type = matches!(self.token.kind, TokenKind::Type | TokenKind::Identifier);
            self.accept(self.token.kind);
        }
    }

    /// Skips to the end of a declarator that started inside `level` parentheses.
    #[cold]
    pub(super) fn skip_declarator(&mut self, level: i32) {
        self.skip_to_level(TokenKind::Semicolon, TokenKind::Comma, level);
    }

    /// Reports `error`, and skips the rest of the statement or declaration that it is in.
    #[cold]
    pub(super) fn recover(&mut self, error: Diagnostic) {
        self.checker.report(error);
        self.primary = None;
        // This may be the instance name of a block whose members were all rejected.
        if self.checker.scopes.is_global()
            && self.at(TokenKind::Identifier)
            && matches!(self.peek().kind, TokenKind::Semicolon | TokenKind::OpenBracket)
        {
            self.poison_identifier();
        }
        self.skip_to(&[TokenKind::Semicolon, TokenKind::OpenBrace]);
        if self.accept(TokenKind::OpenBrace) {
            self.skip_to(&[]);
            self.accept(TokenKind::CloseBrace);
            // This is the instance name of a block or struct.
            if self.at(TokenKind::Identifier) && self.next_is(TokenKind::Semicolon) {
                self.poison_identifier();
                self.advance();
            }
        }
        self.accept(TokenKind::Semicolon);
    }

    /// Reads the rest of a declaration whose type was rejected with `error`, for the errors in its
    /// initialisers or its body.
    #[cold]
    #[inline(never)]
    pub(super) fn reject_declaration(&mut self, error: Diagnostic) -> Result<()> {
        if !self.at(TokenKind::Identifier) || self.next_is(TokenKind::OpenBrace) {
            return Err(error);
        }
        self.checker.report(error);
        let level = self.open_parentheses;
        loop {
            let name = self.identifier()?.name;
            self.checker.scopes.poison(name);
            // After a misspelled qualifier, that was the type, and this is the name.
            if self.at(TokenKind::Identifier) {
                continue;
            }
            if self.at(TokenKind::OpenParenthesis) && self.checker.scopes.is_global() {
                return self.reject_function(already_reported(), self.checker.checkpoint());
            }
            if self.accept(TokenKind::Assign(None))
                && !self.at(TokenKind::OpenBrace)
                && let Err(error) = self.outermost(Self::assignment)
            {
                self.checker.report(error);
            }
            self.skip_declarator(level);
            if !self.accept(TokenKind::Comma) {
                return self.expect(TokenKind::Semicolon);
            }
        }
    }

    /// Reads the rest of a function whose signature was rejected with `error`, for the errors in
    /// its body. The signature was read since `before`.
    #[cold]
    #[inline(never)]
    pub(super) fn reject_function(&mut self, error: Diagnostic, before: Checkpoint) -> Result<()> {
        self.checker.report(error);
        self.scoped(|this| {
            this.checker.bind_parameters_since(before);
            this.poison_identifier();
            this.skip_to(&[TokenKind::Semicolon, TokenKind::OpenBrace]);
            if this.at(TokenKind::OpenBrace) {
                this.nested(Self::scoped_block)?;
            } else {
                this.accept(TokenKind::Semicolon);
            }
            Ok(())
        })
    }
}
