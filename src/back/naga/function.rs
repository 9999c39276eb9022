//! Functions and their calls. An `out` argument is a pointer to a fresh local, since GLSL's
//! arguments never alias.

use naga::{AddressSpace, Expression, FunctionArgument, FunctionResult, Statement, TypeInner};

use super::builder::{Body, Builder, Typed, naga_span};
use super::survey::Usage;
use super::variable::Slot;
use crate::diagnostic::Diagnostic;
use crate::tree::{Direction, FunctionId, NodeId, Storage, Type, VariableId};

impl Builder<'_> {
    pub(super) fn function(&mut self, id: FunctionId) {
        let function = &self.shader[id];
        let Some(body) = self.shader.body(id) else { return };
        self.span = function.span;
        self.start_function(self.name(function.name, function.namespace), Some(function.result));
        if function.result != Type::VOID {
            self.body.function.result =
                Some(FunctionResult { ty: self.ty(function.result), binding: None });
        }
        function.parameters.iter().for_each(|&parameter| self.parameter(parameter));
        self.statement(body);
        let finished = self.finish_function();
        self.functions[id.index()] =
            Some(self.module.functions.append(finished, naga_span(function.span)));
    }

    fn parameter(&mut self, id: VariableId) {
        let parameter = &self.shader[id];
        let is_value = parameter.storage == Storage::Parameter(Direction::In);
        let mut ty = self.at(parameter.span, |this| this.ty(parameter.ty));
        if !is_value {
            ty = self.intern(None, TypeInner::Pointer { base: ty, space: AddressSpace::Function });
        }
        let argument = self.add_argument(
            FunctionArgument { name: self.variable_name(id), ty, binding: None },
            parameter.ty,
        );
        match is_value {
            true if self.survey.usage(id).contains(Usage::WRITTEN) => self.set(id, argument),
            true => self.slots[id.index()] = Slot::Value(argument.handle),
            false => self.slots[id.index()] = Slot::Pointer(argument.handle),
        }
    }

    pub(super) fn add_argument(&mut self, argument: FunctionArgument, ty: Type) -> Typed {
        self.body.function.arguments.push(argument);
        self.add_result(
            Expression::FunctionArgument(self.body.function.arguments.len() as u32 - 1),
            ty,
        )
    }

    /// Ends the function with a `return` if it needs one.
    pub(super) fn finish_function(&mut self) -> naga::Function {
        if self.body.function.result.is_some() && !self.has_left() {
            self.leave();
        }
        self.flush();
        let Body { function, block, .. } = std::mem::take(&mut self.body);
        naga::Function { body: block, ..function }
    }

    /// Returns the outputs from the entry point, and zero from any other function.
    pub(super) fn leave(&mut self) {
        let value = match self.body.result {
            None => self.entry_result(),
            Some(Type::VOID) => None,
            Some(ty) => Some(self.zero(ty).handle),
        };
        self.push(Statement::Return { value });
    }

    pub(super) fn call(&mut self, node: NodeId, callee: FunctionId) -> Option<Typed> {
        let shader = self.shader;
        let mut arguments = Vec::with_capacity(shader.children(node).len());
        let mut copies = Vec::new();
        for (position, &argument) in shader.children(node).iter().enumerate() {
            let direction = shader.direction(node, position);
            if direction == Direction::In {
                arguments.push(self.value(argument).handle);
                continue;
            }
            let place = self.place(argument);
            let copy = self.temporary(shader.ty(argument));
            if direction == Direction::InOut {
                let value = self.load(place);
                self.store(copy, value);
            }
            arguments.push(copy.pointer);
            copies.push((place, copy));
        }
        let Some(function) = self.functions[callee.index()] else {
            let message =
                format!("`{}` is called, but never defined", &shader[shader[callee].name]);
            self.fail(Diagnostic::error(self.span, message));
            return None;
        };
        let ty = shader.ty(node);
        let result =
            (ty != Type::VOID).then(|| self.add_result(Expression::CallResult(function), ty));
        self.push(Statement::Call {
            function,
            arguments,
            result: result.map(|result| result.handle),
        });
        for (place, copy) in copies {
            let value = self.load(copy);
            self.store(place, value);
        }
        if self.survey.discards[callee.index()] {
            self.leave_loops_if_discarded();
        }
        result
    }
}
