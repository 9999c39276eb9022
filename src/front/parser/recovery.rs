//! How parsing goes on after an error, so that each independent error is reported and no other.
//!
//! - An expression that is rejected becomes a node of [`Type::INVALID`], and the rest of its
//!   statement is still read. No operation accepts that type, and the errors that it causes are
//!   dropped. So only a failed check ever looks for it.
//! - A variable whose type is sound is declared even if its initialiser or qualifiers are not.
//! - Any other name whose declaration fails or is skipped is poisoned: its uses report nothing.
//! - After a syntax error, tokens are skipped to the end of the statement or declarator.

use super::Parser;
use super::scope::Symbol;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::front::log::already_reported;
use crate::front::token::TokenKind;
use crate::tree::{Holds, Name, NodeId, Op, Qualifiers, Storage, Type, Variable, VariableId};

impl Parser<'_> {
    #[inline]
    pub(super) fn is_invalid(&self, node: NodeId) -> bool {
        self.shader.ty(node) == Type::INVALID
    }

    pub(super) fn any_invalid(&self, nodes: &[NodeId]) -> bool {
        nodes.iter().any(|&node| self.is_invalid(node))
    }

    /// The node that was built on `operands`, or an invalid one if they were rejected.
    #[inline(always)]
    pub(super) fn or_invalid<const N: usize>(
        &mut self,
        built: Result<NodeId>,
        operands: [NodeId; N],
    ) -> NodeId {
        match built {
            Ok(node) => node,
            Err(error) => self.invalid(error, &operands),
        }
    }

    /// The same for a call or constructor, whose arguments wait above `mark`.
    #[inline(always)]
    pub(super) fn or_invalid_call(&mut self, built: Result<NodeId>, mark: usize) -> NodeId {
        match built {
            Ok(node) => node,
            Err(error) => self.invalid_call(error, mark),
        }
    }

    /// Reports `error` unless it follows from one of `operands`, and makes an invalid expression.
    #[cold]
    #[inline(never)]
    pub(super) fn invalid(&mut self, error: Diagnostic, operands: &[NodeId]) -> NodeId {
        let error = if self.any_invalid(operands) { already_reported() } else { error };
        self.report(error);
        self.shader.add_node(Op::Text(Name::EMPTY), Type::INVALID, self.previous, &[])
    }

    #[cold]
    #[inline(never)]
    pub(super) fn invalid_call(&mut self, error: Diagnostic, mark: usize) -> NodeId {
        let arguments = self.buffers.stack.split_off(mark);
        self.invalid(error, &arguments)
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
        self.report(error);
        Ok(())
    }

    fn starts_line(&self) -> bool {
        let gap = Span { start: self.previous.end, end: self.token.span.start };
        !self.is_snippet() && gap.start < gap.end && self.shader.sources.text(gap).contains('\n')
    }

    /// Skips to a token that `is_end` likes outside any braces, or to a `}` that closes what is
    /// around. Poisons the names that the skipped tokens seem to declare.
    #[cold]
    pub(super) fn skip_until(&mut self, is_end: impl Fn(&Self) -> bool) {
        let mut braces = 0_usize;
        let mut follows_type = false;
        while !self.at(TokenKind::End)
            && (braces > 0 || !(is_end(self) || self.at(TokenKind::CloseBrace)))
        {
            match self.token.kind {
                TokenKind::OpenBrace => braces += 1,
                TokenKind::CloseBrace => braces -= 1,
                TokenKind::Identifier if follows_type => {
                    self.buffers.scopes.poison(self.token.name())
                }
                _ => {}
            }
            follows_type = matches!(self.token.kind, TokenKind::Type | TokenKind::Identifier);
            self.accept(self.token.kind);
        }
    }

    /// Skips to the end of a declarator that started inside `level` parentheses.
    #[cold]
    pub(super) fn skip_declarator(&mut self, level: i32) {
        self.skip_until(|this| {
            this.at(TokenKind::Semicolon)
                || this.at(TokenKind::Comma) && this.open_parentheses <= level
        });
    }

    /// Reports `error`, and skips the rest of the statement or declaration that it is in.
    #[cold]
    pub(super) fn recover(&mut self, error: Diagnostic) {
        self.report(error);
        self.primary = None;
        // The instance name of a block whose members were all rejected.
        if self.buffers.scopes.is_global()
            && self.at(TokenKind::Identifier)
            && matches!(self.peek().kind, TokenKind::Semicolon | TokenKind::OpenBracket)
        {
            self.buffers.scopes.poison(self.token.name());
        }
        self.skip_until(|this| this.at(TokenKind::Semicolon) || this.at(TokenKind::OpenBrace));
        if self.accept(TokenKind::OpenBrace) {
            self.skip_until(|_| false);
            self.accept(TokenKind::CloseBrace);
            // The instance name of a block or struct.
            if self.at(TokenKind::Identifier) && self.peek().kind == TokenKind::Semicolon {
                self.buffers.scopes.poison(self.token.name());
                self.advance();
            }
        }
        self.accept(TokenKind::Semicolon);
    }

    /// Reports `error`, and declares `variable` all the same if its uses can be checked. Those of
    /// a constant need its value, and those of an array its size.
    #[cold]
    #[inline(never)]
    pub(super) fn reject_variable(&mut self, variable: Variable, error: Diagnostic) -> Diagnostic {
        self.report(error);
        let is_unsized = self.shader.types.holds(variable.ty).contains(Holds::UNSIZED);
        if !is_unsized && !variable.qualifiers.contains(Qualifiers::CONST) {
            self.add_declared(variable);
        }
        already_reported()
    }

    /// Reads the rest of a declaration whose type was rejected with `error`, for the errors in its
    /// initialisers or its body.
    #[cold]
    #[inline(never)]
    pub(super) fn reject_declaration(&mut self, error: Diagnostic) -> Result<()> {
        if !self.at(TokenKind::Identifier) || self.peek().kind == TokenKind::OpenBrace {
            return Err(error);
        }
        self.report(error);
        let level = self.open_parentheses;
        loop {
            let (name, _) = self.identifier()?;
            self.buffers.scopes.poison(name);
            // After a misspelled qualifier, that was the type, and this is the name.
            if self.at(TokenKind::Identifier) {
                continue;
            }
            if self.at(TokenKind::OpenParenthesis) && self.buffers.scopes.is_global() {
                return self.reject_function(already_reported(), self.shader.variable_ids().len());
            }
            if self.accept(TokenKind::Assign(None)) && !self.at(TokenKind::OpenBrace) {
                let value = self.outermost(Self::assignment);
                self.report_failure(value.map(drop));
            }
            self.skip_declarator(level);
            if !self.accept(TokenKind::Comma) {
                return self.expect(TokenKind::Semicolon);
            }
        }
    }

    /// Reads the rest of a function whose signature was rejected with `error`, for the errors in
    /// its body. The parameters read so far are among the variables from `first_variable` on.
    #[cold]
    #[inline(never)]
    pub(super) fn reject_function(
        &mut self,
        error: Diagnostic,
        first_variable: usize,
    ) -> Result<()> {
        self.report(error);
        self.scoped(|this| {
            for index in first_variable..this.shader.variable_ids().len() {
                let id = VariableId(index as u32);
                let Variable { name, span, storage, .. } = this.shader[id];
                if matches!(storage, Storage::Parameter(_)) {
                    this.buffers.scopes.bind(name, Symbol::Variable(id), span);
                }
            }
            if this.at(TokenKind::Identifier) {
                this.buffers.scopes.poison(this.token.name());
            }
            this.skip_until(|this| this.at(TokenKind::Semicolon) || this.at(TokenKind::OpenBrace));
            if !this.at(TokenKind::OpenBrace) {
                this.accept(TokenKind::Semicolon);
                return Ok(());
            }
            this.nested(|this| this.scoped(Self::block)).map(drop)
        })
    }
}
