//! Loops. Each makes a node of a start, a condition, a step and a body, some of them absent.

use super::Parser;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::front::check::Construct;
use crate::front::token::TokenKind;
use crate::tree::{Keyword, LoopKind, NodeId};

impl Parser<'_> {
    fn loop_keyword(&mut self, kind: LoopKind) -> Span {
        self.checker.check_loop_kind(kind, self.token.span);
        self.advance();
        self.previous
    }

    /// A loop's test. If it declares a variable, the declaration is pushed and the test assigns to
    /// it.
    fn loop_condition(&mut self) -> Result<NodeId> {
        if self.at_declaration()
            && let Some(test) = self.condition_declaration()?
        {
            return self.checker.check_condition(test);
        }
        self.condition()
    }

    pub(super) fn while_loop(&mut self) -> Result<()> {
        let start = self.loop_keyword(LoopKind::While);
        let mark = self.checker.mark();
        let condition = self.header(Self::loop_condition)?.unwrap_or(NodeId::NONE);
        let body = self.body(Construct::Loop)?;
        let parts = [NodeId::NONE, condition, NodeId::NONE, body];
        self.checker.push_loop(LoopKind::While, parts, self.since(start), mark);
        Ok(())
    }

    pub(super) fn do_loop(&mut self) -> Result<()> {
        let start = self.loop_keyword(LoopKind::DoWhile);
        let mark = self.checker.mark();
        let body = self.scoped_body(Construct::Loop)?;
        if !self.accept_keyword(Keyword::While) {
            return Err(self.expected("`while`"));
        }
        let condition = self.header(Self::condition)?.unwrap_or(NodeId::NONE);
        let parts = [NodeId::NONE, condition, NodeId::NONE, body];
        self.checker.push_loop(LoopKind::DoWhile, parts, self.since(start), mark);
        self.expect(TokenKind::Semicolon)
    }

    pub(super) fn for_loop(&mut self) -> Result<()> {
        let start = self.loop_keyword(LoopKind::For);
        let mark = self.checker.mark();
        let before = self.checker.checkpoint();
        let header = self.header(Self::for_header)?;
        let open = self.checker.enter_for(header, start, before);
        let body = self.body(Construct::Loop);
        self.checker.leave_for(open);
        let [first, condition, step] = header.unwrap_or([NodeId::NONE; 3]);
        let parts = [first, condition, step, body?];
        self.checker.push_loop(LoopKind::For, parts, self.since(start), mark);
        Ok(())
    }

    /// The start, the condition and the step. If the header has several declarations, they are
    /// all left on the stack, and the start is absent.
    fn for_header(&mut self) -> Result<[NodeId; 3]> {
        let mark = self.checker.mark();
        if let Err(error) = self.simple_statement() {
            self.reject_header_part(error)?;
            self.advance();
        }
        let has_one_start = self.checker.mark() == mark + 1;
        let mut condition = NodeId::NONE;
        if !self.at(TokenKind::Semicolon) {
            match self.loop_condition() {
                Ok(test) => condition = test,
                Err(error) => self.reject_header_part(error)?,
            }
        }
        self.expect(TokenKind::Semicolon)?;
        let step = if self.at(TokenKind::CloseParenthesis) {
            NodeId::NONE
        } else {
            self.full_expression()?
        };
        let is_start_alone = has_one_start && self.checker.mark() == mark + 1;
        let first = if is_start_alone { self.checker.pop() } else { None };
        Ok([first.unwrap_or(NodeId::NONE), condition, step])
    }

    /// Goes on after a part of a `for` header that was rejected, if it was read up to its `;`.
    #[cold]
    fn reject_header_part(&mut self, error: Diagnostic) -> Result<()> {
        if !self.at(TokenKind::Semicolon) {
            return Err(error);
        }
        self.checker.report(error);
        Ok(())
    }
}
