//! Statements. Each is pushed on the checker's stack, as any number of nodes.

use super::Parser;
use crate::diagnostic::{Diagnostic, Result};
use crate::front::check::{Construct, SwitchLabels};
use crate::front::log::error;
use crate::front::token::TokenKind;
use crate::tree::{Jump, Keyword, NodeId, Op, Type};

impl Parser<'_> {
    /// Reads statements up to a `}`.
    #[inline]
    pub(super) fn statements(&mut self) {
        while !self.at_end_of_braces() {
            self.statement();
        }
    }

    /// Reads a statement, and goes on after it whatever is wrong with it.
    #[inline]
    fn statement(&mut self) {
        let (start, mark) = (self.token.span, self.checker.mark());
        if let Err(error) = self.nested(Self::fallible_statement) {
            self.checker.discard(mark);
            self.recover(error);
        }
        self.outline_statement(start, mark);
    }

    pub(super) fn fallible_statement(&mut self) -> Result<()> {
        match self.token.kind {
            TokenKind::OpenBrace => {
                let block = self.scoped_block()?;
                self.checker.push(block);
                Ok(())
            }
            TokenKind::Keyword(Keyword::If) => self.if_statement(),
            TokenKind::Keyword(Keyword::For) => self.scoped(Self::for_loop),
            TokenKind::Keyword(Keyword::While) => self.scoped(Self::while_loop),
            TokenKind::Keyword(Keyword::Do) => self.do_loop(),
            TokenKind::Keyword(Keyword::Switch) => self.switch_statement(),
            TokenKind::Keyword(Keyword::Return) => self.return_statement(),
            TokenKind::Keyword(Keyword::Break) => self.jump(Jump::Break),
            TokenKind::Keyword(Keyword::Continue) => self.jump(Jump::Continue),
            TokenKind::Keyword(Keyword::Discard) => self.jump(Jump::Discard),
            TokenKind::Keyword(Keyword::Demote) => self.jump(Jump::Demote),
            TokenKind::Keyword(Keyword::TerminateInvocation) => {
                self.jump(Jump::TerminateInvocation)
            }
            TokenKind::Keyword(Keyword::IgnoreIntersectionEXT) => {
                self.jump(Jump::IgnoreIntersection)
            }
            TokenKind::Keyword(Keyword::TerminateRayEXT) => self.jump(Jump::TerminateRay),
            TokenKind::Keyword(Keyword::Case | Keyword::Default) => {
                let message = "a label must stand directly in the body of a `switch`";
                Err(error(self.token.span, message))
            }
            TokenKind::OpenBracket => self.statement_with_attributes(),
            TokenKind::Hole => {
                if self.accept_hole_statements() {
                    Ok(())
                } else {
                    self.simple_statement()
                }
            }
            _ => self.simple_statement(),
        }
    }

    /// A declaration, an expression or nothing, with its `;`.
    pub(super) fn simple_statement(&mut self) -> Result<()> {
        if self.accept(TokenKind::Semicolon) {
            return Ok(());
        }
        if self.at_declaration() {
            self.declaration()?;
            if self.primary.is_none() {
                return Ok(());
            }
        }
        let expression = self.full_expression()?;
        self.checker.push(expression);
        self.expect(TokenKind::Semicolon)
    }

    /// `{ ... }`, in the scope that is open.
    pub(super) fn block(&mut self) -> Result<NodeId> {
        let start = self.token.span;
        let mark = self.checker.mark();
        self.expect(TokenKind::OpenBrace)?;
        self.statements();
        self.close_brace(start)?;
        Ok(self.checker.collect(Op::Block, Type::VOID, self.since(start), mark))
    }

    pub(super) fn scoped_block(&mut self) -> Result<NodeId> {
        self.scoped(Self::block)
    }

    /// The body of an `if` or a loop, as a block, in the scope that is open.
    pub(super) fn body(&mut self, construct: Construct) -> Result<NodeId> {
        let start = self.token.span;
        let mark = self.checker.mark();
        self.checker.enter_body(construct);
        let block = if self.at(TokenKind::OpenBrace) {
            self.block()
        } else {
            self.statement();
            Ok(self.checker.collect(Op::Block, Type::VOID, self.since(start), mark))
        };
        self.checker.leave_body(construct);
        block
    }

    pub(super) fn scoped_body(&mut self, construct: Construct) -> Result<NodeId> {
        self.scoped(|this| this.body(construct))
    }

    /// `(header)`. After an error in the header, goes on from the `)` with `None`.
    #[inline]
    pub(super) fn header<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        self.expect(TokenKind::OpenParenthesis)?;
        let level = self.open_parentheses;
        let mark = self.checker.mark();
        let error = match read(self) {
            Ok(header) if self.accept(TokenKind::CloseParenthesis) => return Ok(Some(header)),
            Ok(_) => self.expected("`)`"),
            Err(error) => error,
        };
        self.skip_header(error, level, mark);
        Ok(None)
    }

    #[cold]
    fn skip_header(&mut self, error: Diagnostic, level: i32, mark: usize) {
        self.checker.report(error);
        self.checker.discard(mark);
        self.primary = None;
        self.skip_to_level(TokenKind::OpenBrace, TokenKind::CloseParenthesis, level);
        self.accept(TokenKind::CloseParenthesis);
    }

    pub(super) fn condition(&mut self) -> Result<NodeId> {
        let condition = self.full_expression()?;
        self.checker.check_condition(condition)
    }

    /// An `if` with all its `else if`s, which make one node.
    fn if_statement(&mut self) -> Result<()> {
        let start = self.token.span;
        let mark = self.checker.mark();
        while self.accept_keyword(Keyword::If) {
            let condition = self.header(Self::condition)?.unwrap_or(NodeId::NONE);
            let then = self.scoped_body(Construct::If)?;
            self.checker.push(condition);
            self.checker.push(then);
            if !self.accept_keyword(Keyword::Else) {
                break;
            }
            if !self.at(TokenKind::Keyword(Keyword::If)) {
                let otherwise = self.scoped_body(Construct::If)?;
                self.checker.push(otherwise);
                break;
            }
        }
        let node = self.checker.collect(Op::If, Type::VOID, self.since(start), mark);
        self.checker.push(node);
        Ok(())
    }

    fn jump(&mut self, jump: Jump) -> Result<()> {
        let span = self.token.span;
        self.checker.check_jump(jump, span)?;
        self.advance();
        self.checker.push_statement(Op::Jump(jump), span, &[]);
        self.expect(TokenKind::Semicolon)
    }

    fn return_statement(&mut self) -> Result<()> {
        let start = self.token.span;
        self.advance();
        self.checker.start_return();
        let value =
            if self.at(TokenKind::Semicolon) { None } else { Some(self.full_expression()?) };
        self.checker.finish_return(value, self.since(start))?;
        self.expect(TokenKind::Semicolon)
    }

    fn switch_statement(&mut self) -> Result<()> {
        let start = self.token.span;
        self.advance();
        let selector = self.header(|this| {
            let selector = this.full_expression()?;
            this.checker.check_selector(selector)
        })?;
        self.checker.enter_body(Construct::Switch);
        let body = self.scoped(|this| this.switch_body(selector));
        self.checker.leave_body(Construct::Switch);
        let parts = [selector.unwrap_or(NodeId::NONE), body?];
        self.checker.push_statement(Op::Switch, self.since(start), &parts);
        Ok(())
    }

    fn at_label(&self) -> bool {
        matches!(self.token.kind, TokenKind::Keyword(Keyword::Case | Keyword::Default))
    }

    fn switch_body(&mut self, selector: Option<NodeId>) -> Result<NodeId> {
        let start = self.token.span;
        let mark = self.checker.mark();
        self.expect(TokenKind::OpenBrace)?;
        // A hole may hold labels.
        if !self.at_end_of_braces() && !self.at_label() && !self.at(TokenKind::Hole) {
            let message = "nothing may come before the first label of a `switch`";
            self.checker.report(error(self.token.span, message));
        }
        let mut labels = self.checker.start_switch(selector);
        let mut last_label = None;
        while !self.at_end_of_braces() {
            if !self.at_label() {
                last_label = None;
                self.statement();
                continue;
            }
            last_label = Some(self.token.span);
            if let Err(error) = self.label(&mut labels) {
                self.checker.report(error);
                self.skip_to(&[TokenKind::Colon, TokenKind::Semicolon]);
                self.accept(TokenKind::Colon);
            }
        }
        if let Some(span) = last_label {
            let fault = error(span, "the last label of a `switch` needs a statement");
            self.checker.context.report_forgivable(fault);
        }
        self.close_brace(start)?;
        Ok(self.checker.collect(Op::Block, Type::VOID, self.since(start), mark))
    }

    fn label(&mut self, labels: &mut SwitchLabels) -> Result<()> {
        let start = self.token.span;
        let is_default = self.at(TokenKind::Keyword(Keyword::Default));
        self.advance();
        let value = if is_default { None } else { Some(self.constant_expression()?) };
        let mark = self.checker.mark();
        self.checker.label(labels, value, self.since(start))?;
        self.expect(TokenKind::Colon)?;
        self.outline_statement(start, mark);
        Ok(())
    }
}
