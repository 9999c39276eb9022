//! Calls and their arguments.

use super::resolution::Callee;
use super::{Parser, forbid};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::front::log::already_reported;
use crate::front::token::TokenKind;
use crate::tree::{Direction, FunctionId, Name, NodeId, Op, Qualifiers, Type};

impl Parser<'_> {
    /// Reads `(arguments)` onto the stack, and returns where they start.
    pub(super) fn arguments(&mut self) -> Result<usize> {
        let mark = self.buffers.stack.len();
        self.expect(TokenKind::OpenParenthesis)?;
        if self.at_void_list() {
            self.advance();
        }
        if !self.at(TokenKind::CloseParenthesis) {
            loop {
                let argument = self.nested(Self::assignment)?;
                self.buffers.stack.push(argument);
                if !self.accept(TokenKind::Comma) {
                    break;
                }
            }
        }
        self.expect(TokenKind::CloseParenthesis)?;
        Ok(mark)
    }

    /// Whether the tokens ahead are `void)`.
    #[inline]
    pub(super) fn at_void_list(&mut self) -> bool {
        self.at(TokenKind::Type)
            && self.type_keyword() == Type::VOID
            && self.peek().kind == TokenKind::CloseParenthesis
    }

    pub(super) fn argument_types(
        &self,
        mark: usize,
    ) -> impl ExactSizeIterator<Item = Type> + Clone {
        self.buffers.stack[mark..].iter().map(|&argument| self.shader.ty(argument))
    }

    /// A call of `name`, which the user may have declared.
    pub(super) fn call(&mut self, name: Name, at: Span, is_declared: bool) -> Result<NodeId> {
        let mark = self.arguments()?;
        let callee = match self.exact_callee(name, is_declared, mark) {
            Some(callee) => Ok(callee),
            None if self.any_invalid(&self.buffers.stack[mark..]) => {
                return Ok(self.call_on_invalid(name, at, is_declared, mark));
            }
            None => self.inexact_callee(name, at, is_declared, mark),
        };
        let call = callee.and_then(|callee| self.finish_call(callee, self.since(at), mark));
        Ok(self.or_invalid_call(call, mark))
    }

    /// With an invalid argument, all that can be checked is whether the function exists.
    #[cold]
    fn call_on_invalid(&mut self, name: Name, at: Span, is_declared: bool, mark: usize) -> NodeId {
        let is_builtin = name.word().is_some_and(|word| word.overloads().next().is_some());
        if !is_declared && !is_builtin {
            let error = self.undeclared(name, at, "is not a declared function");
            self.report(error);
        }
        self.invalid_call(already_reported(), mark)
    }

    /// Converts and checks the arguments above `mark`, and makes the call.
    #[inline]
    fn finish_call(&mut self, callee: Callee, span: Span, mark: usize) -> Result<NodeId> {
        let mut converts_output = false;
        for position in 0..self.buffers.stack.len() - mark {
            let argument = self.buffers.stack[mark + position];
            let (wanted, direction) = match callee {
                Callee::User(function) => self.check_user_argument(function, position, argument)?,
                Callee::Builtin(overload) => {
                    self.check_builtin_argument(overload, position, argument)?
                }
            };
            if direction != Direction::In {
                self.write_to(argument)?;
            }
            if direction == Direction::Out {
                converts_output |= self.shader.ty(argument) != wanted;
            } else {
                self.buffers.stack[mark + position] = self.convert(argument, wanted)?;
            }
        }
        if converts_output {
            self.call_through_adapter(callee, span, mark)
        } else {
            self.plain_call(callee, span, mark)
        }
    }

    /// Makes the call of the arguments above `mark`, which have the types of the parameters.
    #[inline]
    pub(super) fn plain_call(&mut self, callee: Callee, span: Span, mark: usize) -> Result<NodeId> {
        match callee {
            Callee::User(function) => self.user_call(function, span, mark),
            Callee::Builtin(overload) => self.builtin_call(overload, span, mark),
        }
    }

    fn check_user_argument(
        &mut self,
        function: FunctionId,
        position: usize,
        argument: NodeId,
    ) -> Result<(Type, Direction)> {
        let parameter = &self.shader[self.shader[function].parameters[position]];
        if parameter.ty.is_opaque() {
            let dropped =
                self.memory_qualifiers(argument) - parameter.qualifiers - Qualifiers::RESTRICT;
            if let Some(keyword) = dropped.keywords().next() {
                return Err(Diagnostic::error(
                    self.shader.span(argument),
                    format!("the parameter for this image must be `{keyword}` too"),
                ));
            }
        }
        Ok((parameter.ty, parameter.storage.direction()))
    }

    fn user_call(&mut self, function: FunctionId, span: Span, mark: usize) -> Result<NodeId> {
        forbid(self.shader[function].is_main() && self.is_es(), span, "`main` cannot be called")?;
        self.calls_ahead |= self.shader[function].definition.is_none();
        Ok(self.collect(Op::Call(function), self.shader[function].result, span, mark))
    }

    /// A call of `function` itself, whatever other overloads its name has.
    pub(super) fn direct_call(&mut self, function: FunctionId, at: Span) -> Result<NodeId> {
        let mark = self.arguments()?;
        let callee = Callee::User(function);
        if self.any_invalid(&self.buffers.stack[mark..]) {
            return Err(already_reported());
        }
        if self.ranks(callee, mark).is_none() {
            return Err(self.no_overload(
                self.shader[function].name,
                at,
                mark,
                "cannot be called with",
                &[callee],
            ));
        }
        self.finish_call(callee, self.since(at), mark)
    }

    pub(super) fn subroutine_call(
        &mut self,
        prototype: FunctionId,
        uniform: NodeId,
    ) -> Result<NodeId> {
        let call = self.direct_call(prototype, self.shader.span(uniform))?;
        let mark = self.buffers.stack.len();
        let span = self.shader.span(call);
        forbid(
            self.shader.op(call) != Op::Call(prototype),
            span,
            "a subroutine's `out` argument must have the parameter's type",
        )?;
        self.buffers.stack.push(uniform);
        self.buffers.stack.extend_from_slice(self.shader.children(call));
        Ok(self.collect(Op::CallSubroutine(prototype), self.shader.ty(call), span, mark))
    }
}
