//! Calls. The arguments of each are above a mark on the stack.

use super::resolution::Callee;
use super::{Checker, Identifier, already_reported, forbid};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::tree::{Direction, FunctionId, NodeId, Op, Qualifiers, Type};

impl Checker<'_> {
    pub(super) fn argument_types(
        &self,
        mark: usize,
    ) -> impl ExactSizeIterator<Item = Type> + Clone {
        self.stack[mark..].iter().map(|&argument| self.shader.ty(argument))
    }

    /// A call of the overload of `function` that fits the arguments. `is_declared` if the source
    /// has declared a function of that name.
    pub fn call(
        &mut self,
        function: Identifier,
        is_declared: bool,
        span: Span,
        mark: usize,
    ) -> Result<NodeId> {
        if let Some(callee) = self.exact_callee(function.name, is_declared, mark) {
            return self.finish_call(callee, true, span, mark);
        }
        let callee = self.inexact_callee(function, is_declared, mark)?;
        self.finish_call(callee, false, span, mark)
    }

    /// A call of `function` itself, whatever other overloads its name has. `at` is where it is
    /// named.
    pub fn direct_call(
        &mut self,
        function: FunctionId,
        at: Span,
        span: Span,
        mark: usize,
    ) -> Result<NodeId> {
        let callee = Callee::User(function);
        if self.any_invalid(&self.stack[mark..]) {
            return Err(already_reported());
        }
        if self.ranks(callee, mark).is_none() {
            let function = Identifier { name: self.shader[function].name, span: at };
            return Err(self.no_overload(function, mark, "cannot be called with", &[callee]));
        }
        self.finish_call(callee, false, span, mark)
    }

    /// A call through the subroutine uniform `uniform`, whose type is `prototype`.
    #[cold]
    pub fn subroutine_call(
        &mut self,
        prototype: FunctionId,
        uniform: NodeId,
        span: Span,
        mark: usize,
    ) -> Result<NodeId> {
        let call = self.direct_call(prototype, self.shader.span(uniform), span, mark)?;
        let needs_adapter = self.shader.op(call) != Op::Call(prototype);
        forbid(
            needs_adapter,
            span,
            "a subroutine's `out` argument must have the parameter's type",
        )?;
        self.stack.push(uniform);
        self.stack.extend_from_slice(self.shader.children(call));
        Ok(self.collect(Op::CallSubroutine(prototype), self.shader.ty(call), span, mark))
    }

    /// An instruction can take an input or a uniform by reference.
    fn is_pointer_to_read_only(&self, callee: Callee, argument: NodeId) -> bool {
        matches!(callee, Callee::User(function) if self.shader.is_instruction(function))
            && self.shader.root_variable(argument).is_some_and(|root| {
                self.shader[root].storage.is_interface() && self.shader[root].is_read_only()
            })
    }

    /// Converts and checks the arguments, and makes the call. It `is_exact` if they have the
    /// declared types of the parameters.
    #[inline]
    fn finish_call(
        &mut self,
        callee: Callee,
        is_exact: bool,
        span: Span,
        mark: usize,
    ) -> Result<NodeId> {
        let mut converts_output = false;
        for position in 0..self.stack.len() - mark {
            let argument = self.stack[mark + position];
            let (wanted, direction) = match callee {
                Callee::User(function) => self.check_user_argument(function, position, argument)?,
                Callee::Builtin(overload) => {
                    self.check_builtin_argument(overload, position, argument)?
                }
            };
            let wanted = if is_exact { wanted } else { self.parameter(callee, position, mark).0 };
            if direction != Direction::In && !self.is_pointer_to_read_only(callee, argument) {
                self.write_to(argument)?;
            }
            if direction == Direction::Out {
                converts_output |= self.shader.ty(argument) != wanted;
            } else {
                self.stack[mark + position] = self.convert(argument, wanted)?;
            }
        }
        if !is_exact && let Callee::Builtin(overload) = callee {
            self.check_generic_call(overload, span, mark)?;
        }
        if converts_output {
            self.call_through_adapter(callee, span, mark)
        } else {
            self.plain_call(callee, span, mark)
        }
    }

    /// Makes the call of arguments that have the types of the parameters.
    #[inline]
    pub(super) fn plain_call(&mut self, callee: Callee, span: Span, mark: usize) -> Result<NodeId> {
        match callee {
            Callee::User(function) => self.user_call(function, span, mark),
            Callee::Builtin(overload) => self.builtin_call(overload, span, mark),
        }
    }

    /// Returns the type and the direction of the parameter.
    fn check_user_argument(
        &self,
        function: FunctionId,
        position: usize,
        argument: NodeId,
    ) -> Result<(Type, Direction)> {
        let parameter = &self.shader[self.shader[function].parameters[position]];
        if parameter.qualifiers.contains(Qualifiers::LITERAL) {
            let is_literal = parameter.ty.is_scalar() && self.shader.constant(argument).is_some();
            forbid(!is_literal, self.shader.span(argument), "this must be a constant scalar")?;
        }
        if parameter.ty.is_opaque() {
            let harmless = Qualifiers::RESTRICT | Qualifiers::NONPRIVATE;
            let dropped = self.memory_qualifiers(argument) - parameter.qualifiers - harmless;
            if let Some(keyword) = dropped.keywords().next() {
                let message = format!("the parameter for this image must be `{keyword}` too");
                return Err(Diagnostic::error(self.shader.span(argument), message));
            }
        }
        Ok((parameter.ty, parameter.storage.direction()))
    }

    fn user_call(&mut self, function: FunctionId, span: Span, mark: usize) -> Result<NodeId> {
        forbid(self.shader[function].is_main() && self.is_es(), span, "`main` cannot be called")?;
        self.calls_ahead |=
            self.shader[function].definition.is_none() && !self.shader.is_instruction(function);
        Ok(self.collect(Op::Call(function), self.shader[function].result, span, mark))
    }
}
