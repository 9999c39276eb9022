//! Loops, and the form that ESSL 1.00's Appendix A demands of them.

use super::{Parser, forbid};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::front::token::TokenKind;
use crate::tree::{
    Keyword, LoopKind, NodeId, Op, StaticUse, Storage, Type, VariableId, counted_loop,
};

impl Parser<'_> {
    /// Whether loops and indices are held to Appendix A.
    #[inline]
    pub(super) fn follows_appendix_a(&self) -> bool {
        self.dialect().is_webgl() && self.dialect().version.number == 100
    }

    /// Whether `node` is made of constants and loop indices alone.
    pub(super) fn is_loop_constant(&self, node: NodeId) -> bool {
        self.shader.descendants(node).all(|part| match self.shader.op(part) {
            Op::Symbol(variable) => {
                self.shader.constant(part).is_some()
                    || self.buffers.loop_indices.contains(&variable)
            }
            Op::Call(_) => false,
            _ => true,
        })
    }

    fn loop_body(&mut self) -> Result<NodeId> {
        self.jumps.loops += 1;
        let body = self.body();
        self.jumps.loops -= 1;
        body
    }

    /// Reads the body of a counted loop, and marks `index` unless that writes it.
    fn counted_body(&mut self, index: VariableId) -> Result<NodeId> {
        self.shader[index].static_use -= StaticUse::WRITTEN;
        let body = self.loop_body();
        let uses = &mut self.shader[index].static_use;
        uses.set(StaticUse::LOOP_INDEX, !uses.contains(StaticUse::WRITTEN));
        *uses |= StaticUse::WRITTEN;
        body
    }

    /// A loop's test. If it declares a variable, the declaration is pushed and the test assigns to
    /// it.
    fn loop_condition(&mut self) -> Result<NodeId> {
        let test = if self.at_declaration() { self.condition_declaration()? } else { None };
        match test {
            Some(test) => self.check_condition(test),
            None => self.condition(),
        }
    }

    /// Pushes a loop. The declarations above `mark` go into a block with it.
    fn push_loop(&mut self, kind: LoopKind, start: Span, mark: usize, parts: [NodeId; 4]) {
        self.push_statement(Op::Loop(kind), start, &parts);
        if self.buffers.stack.len() > mark + 1 {
            let block = self.collect(Op::Block, Type::VOID, self.since(start), mark);
            self.buffers.stack.push(block);
        }
    }

    fn loop_keyword(&mut self, kind: LoopKind) -> Span {
        let message = "in WebGL's ESSL 1.00, only `for` loops are allowed";
        self.report_failure(forbid(
            kind != LoopKind::For && self.follows_appendix_a(),
            self.token.span,
            message,
        ));
        self.advance();
        self.previous
    }

    pub(super) fn while_loop(&mut self) -> Result<()> {
        let start = self.loop_keyword(LoopKind::While);
        let mark = self.buffers.stack.len();
        let condition = self.header(Self::loop_condition)?.unwrap_or(NodeId::NONE);
        let body = self.loop_body()?;
        self.push_loop(LoopKind::While, start, mark, [NodeId::NONE, condition, NodeId::NONE, body]);
        Ok(())
    }

    pub(super) fn do_loop(&mut self) -> Result<()> {
        let start = self.loop_keyword(LoopKind::DoWhile);
        let mark = self.buffers.stack.len();
        let body = self.scoped(Self::loop_body)?;
        if !self.accept_keyword(Keyword::While) {
            return Err(self.expected("`while`"));
        }
        let condition = self.header(Self::condition)?.unwrap_or(NodeId::NONE);
        self.push_loop(
            LoopKind::DoWhile,
            start,
            mark,
            [NodeId::NONE, condition, NodeId::NONE, body],
        );
        self.expect(TokenKind::Semicolon)
    }

    pub(super) fn for_loop(&mut self) -> Result<()> {
        let start = self.loop_keyword(LoopKind::For);
        let mark = self.buffers.stack.len();
        let errors = self.preprocessor.log.errors;
        let first_variable = self.shader.variable_ids().len();
        let header = self.header(|this| this.for_header(mark))?;
        let header = header.filter(|_| self.preprocessor.log.errors == errors);
        let outer_indices = self.buffers.loop_indices.len();
        let counted = header
            .filter(|_| self.dialect().version.number == 100)
            .map(|it| counted_loop(self.shader, it));
        match counted.filter(|_| self.follows_appendix_a()) {
            Some(Ok(counted)) => self.buffers.loop_indices.push(counted.index),
            Some(Err((part, fault))) => {
                let error = Diagnostic::error(
                    part.present().map_or(start, |part| self.shader.span(part)),
                    fault,
                );
                self.report(error.with_note("WebGL holds ESSL 1.00 to its Appendix A"));
            }
            None => {}
        }
        if self.preprocessor.log.errors > errors && self.follows_appendix_a() {
            self.assume_loop_index(first_variable);
        }
        let body = match counted {
            Some(Ok(counted)) => self.counted_body(counted.index),
            _ => self.loop_body(),
        };
        self.buffers.loop_indices.truncate(outer_indices);
        let [first, condition, step] = header.unwrap_or([NodeId::NONE; 3]);
        self.push_loop(LoopKind::For, start, mark, [first, condition, step, body?]);
        Ok(())
    }

    /// Lets the body of a rejected loop use the variable that its header declares as an index.
    #[cold]
    fn assume_loop_index(&mut self, first_variable: usize) {
        let added = first_variable..self.shader.variable_ids().len();
        let index = added
            .map(|at| VariableId(at as u32))
            .find(|&id| self.shader[id].storage == Storage::Local);
        self.buffers.loop_indices.extend(index);
    }

    /// Goes on after a part of a `for` header that was rejected, if it was read up to its `;`.
    #[cold]
    fn reject_header_part(&mut self, error: Diagnostic) -> Result<NodeId> {
        if !self.at(TokenKind::Semicolon) {
            return Err(error);
        }
        self.report(error);
        Ok(NodeId::NONE)
    }

    fn for_header(&mut self, mark: usize) -> Result<[NodeId; 3]> {
        if let Err(error) = self.simple_statement() {
            self.reject_header_part(error)?;
            self.advance();
        }
        let started = self.buffers.stack.len();
        let condition = if self.at(TokenKind::Semicolon) {
            NodeId::NONE
        } else {
            self.loop_condition().or_else(|error| self.reject_header_part(error))?
        };
        self.expect(TokenKind::Semicolon)?;
        let step = if self.at(TokenKind::CloseParenthesis) {
            NodeId::NONE
        } else {
            self.full_expression()?
        };
        let is_plain = started == mark + 1 && self.buffers.stack.len() == started;
        Ok([self.buffers.stack.pop_if(|_| is_plain).unwrap_or(NodeId::NONE), condition, step])
    }
}
