//! Statements. Each is pushed on the stack, as any number of nodes.

use super::{Parser, forbid};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Feature, Stage};
use crate::front::token::TokenKind;
use crate::tree::{Jump, Keyword, NodeId, Op, Type};

/// What surrounds the statement that is being read.
#[derive(Default)]
pub(super) struct Jumps {
    pub loops: u32,
    pub switches: u32,
    /// The bodies of `if`s, loops and `switch`es.
    pub branches: u32,
    /// Whether the function has had a `return`.
    pub has_returned: bool,
}

impl Parser<'_> {
    #[inline]
    pub(super) fn push_statement(&mut self, op: Op, start: Span, children: &[NodeId]) {
        let node = self.shader.add_node(op, Type::VOID, self.since(start), children);
        self.buffers.stack.push(node);
    }

    /// Reads a statement, and goes on after it whatever is wrong with it.
    #[inline]
    pub(super) fn statement(&mut self) {
        let mark = self.buffers.stack.len();
        if let Err(error) = self.nested(Self::fallible_statement) {
            self.buffers.stack.truncate(mark);
            self.recover(error);
        }
    }

    fn fallible_statement(&mut self) -> Result<()> {
        match self.token.kind {
            TokenKind::OpenBrace => {
                let block = self.scoped(Self::block)?;
                self.buffers.stack.push(block);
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
            TokenKind::Keyword(Keyword::Case | Keyword::Default) => Err(Diagnostic::error(
                self.token.span,
                "a label must stand directly in the body of a `switch`",
            )),
            TokenKind::OpenBracket => {
                self.attributes().and_then(|()| self.nested(Self::fallible_statement))
            }
            TokenKind::Hole => {
                if self.hole_statements() {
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
        if self.accept(TokenKind::Semicolon) || self.at_declaration() && self.declaration()? {
            return Ok(());
        }
        let expression = self.full_expression()?;
        self.buffers.stack.push(expression);
        self.expect(TokenKind::Semicolon)
    }

    /// Skips `[[unroll]]` and its like, which are only hints.
    fn attributes(&mut self) -> Result<()> {
        if self.peek().kind != TokenKind::OpenBracket {
            return Err(self.expected("a statement"));
        }
        self.require(Feature::Attributes, self.token.span)?;
        self.skip_until(|this| this.at(TokenKind::CloseBracket) || this.at(TokenKind::Semicolon));
        self.expect(TokenKind::CloseBracket)?;
        self.expect(TokenKind::CloseBracket)
    }

    /// `{ ... }`, in the scope that is open.
    pub(super) fn block(&mut self) -> Result<NodeId> {
        let start = self.token.span;
        let mark = self.buffers.stack.len();
        self.expect(TokenKind::OpenBrace)?;
        while !self.at(TokenKind::CloseBrace) && !self.at(TokenKind::End) {
            self.statement();
        }
        self.close_brace(start)?;
        Ok(self.collect(Op::Block, Type::VOID, self.since(start), mark))
    }

    #[inline]
    pub(super) fn close_brace(&mut self, open: Span) -> Result<()> {
        self.expect(TokenKind::CloseBrace).map_err(|error| error.with_label(open, "to close this"))
    }

    /// The body of an `if` or a loop, as a block, in the scope that is open.
    pub(super) fn body(&mut self) -> Result<NodeId> {
        let start = self.token.span;
        let mark = self.buffers.stack.len();
        self.jumps.branches += 1;
        let block = if self.at(TokenKind::OpenBrace) {
            self.block()
        } else {
            self.statement();
            Ok(self.collect(Op::Block, Type::VOID, self.since(start), mark))
        };
        self.jumps.branches -= 1;
        block
    }

    /// `(header)`. After an error in the header, goes on from the `)` with `None`.
    #[inline]
    pub(super) fn header<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        self.expect(TokenKind::OpenParenthesis)?;
        let level = self.open_parentheses;
        let mark = self.buffers.stack.len();
        match read(self)
            .and_then(|header| self.expect(TokenKind::CloseParenthesis).map(|()| header))
        {
            Ok(header) => return Ok(Some(header)),
            Err(error) => self.report(error),
        }
        self.buffers.stack.truncate(mark);
        self.primary = None;
        self.skip_until(|this| {
            this.at(TokenKind::OpenBrace)
                || this.at(TokenKind::CloseParenthesis) && this.open_parentheses <= level
        });
        self.accept(TokenKind::CloseParenthesis);
        Ok(None)
    }

    pub(super) fn condition(&mut self) -> Result<NodeId> {
        self.full_expression().and_then(|condition| self.check_condition(condition))
    }

    fn if_statement(&mut self) -> Result<()> {
        let start = self.token.span;
        let mark = self.buffers.stack.len();
        while self.accept_keyword(Keyword::If) {
            let condition = self.header(Self::condition)?.unwrap_or(NodeId::NONE);
            let then = self.scoped(Self::body)?;
            self.buffers.stack.extend([condition, then]);
            if !self.accept_keyword(Keyword::Else) {
                break;
            }
            if !self.at(TokenKind::Keyword(Keyword::If)) {
                let otherwise = self.scoped(Self::body)?;
                self.buffers.stack.push(otherwise);
                break;
            }
        }
        let node = self.collect(Op::If, Type::VOID, self.since(start), mark);
        self.buffers.stack.push(node);
        Ok(())
    }

    fn jump(&mut self, jump: Jump) -> Result<()> {
        let span = self.token.span;
        match jump {
            _ if self.is_snippet() => {}
            Jump::Break => forbid(
                self.jumps.loops + self.jumps.switches == 0,
                span,
                "`break` must be in a loop or a `switch`",
            )?,
            Jump::Continue => forbid(self.jumps.loops == 0, span, "`continue` must be in a loop")?,
            _ => forbid(
                self.dialect().stage != Stage::Fragment,
                span,
                "only a fragment shader can discard",
            )?,
        }
        self.advance();
        self.push_statement(Op::Jump(jump), span, &[]);
        self.expect(TokenKind::Semicolon)
    }

    fn return_statement(&mut self) -> Result<()> {
        let span = self.token.span;
        self.advance();
        self.jumps.has_returned = true;
        let wanted = self.function.map(|function| self.shader[function].result);
        if self.at(TokenKind::Semicolon) {
            forbid(
                wanted.is_some_and(|it| it != Type::VOID),
                span,
                "this function must return a value",
            )?;
            self.push_statement(Op::Return, span, &[]);
        } else {
            let mut value = self.full_expression()?;
            if let Some(wanted) = wanted {
                forbid(
                    wanted == Type::VOID,
                    self.shader.span(value),
                    "a `void` function cannot return a value",
                )?;
                if self.shader.ty(value) != wanted
                    && self.has(Feature::ImplicitConversions)
                    && self.converts(self.shader.ty(value), wanted)
                {
                    self.tolerate(Feature::ConvertedReturn, self.shader.span(value))?;
                }
                value = self.convert_or_fail(value, wanted, "the returned value")?;
            }
            self.push_statement(Op::Return, span, &[value]);
        }
        self.expect(TokenKind::Semicolon)
    }
}
