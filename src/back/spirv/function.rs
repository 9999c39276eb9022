//! Functions and their calls.
//!
//! An `in` parameter is a value. An `out` or `inout` one points to memory that nothing else reaches
//! during the call, because GLSL copies arguments and SPIR-V does not. An opaque one points to its
//! uniform.

use spirv::{Decoration, FunctionControl, Op as Opcode, StorageClass};

use super::module::Id;
use super::place::Place;
use super::types::Form;
use super::variable::Binding;
use super::{Emitter, refill};
use crate::tree::{
    Direction, Function, FunctionId, Holds, NodeId, Shader, Storage, Type, VariableId,
    has_side_effects,
};

const MOST_PARAMETERS: usize = 255;

#[derive(Debug, Default)]
pub(super) struct Table {
    /// By function, for those that are called.
    ids: Vec<Id>,
    /// Those that are called, but not yet written.
    pending: Vec<FunctionId>,
}

impl Table {
    pub fn reset(&mut self, shader: &Shader) {
        refill(&mut self.ids, shader.function_ids().len(), 0);
        self.pending.clear();
    }
}

impl Emitter<'_> {
    /// Writes `main` and all that it reaches, and gives the id of `main`.
    pub(super) fn functions(&mut self, main: FunctionId) -> Id {
        let main = self.function_id(main);
        while let Some(function) =
            self.tables.functions.pending.pop().filter(|_| !self.has_failed())
        {
            self.function(function);
        }
        main
    }

    fn function_id(&mut self, function: FunctionId) -> Id {
        let Table { ids, pending } = &mut self.tables.functions;
        if ids[function.index()] == 0 {
            ids[function.index()] = self.module.id();
            pending.push(function);
        }
        ids[function.index()]
    }

    fn function(&mut self, function: FunctionId) {
        let shader = self.shader;
        let id = self.function_id(function);
        let (entry, Some(body)) = (&shader[function], shader.body(function)) else { return };
        self.span = entry.span;
        self.signature(entry, id);
        self.name(id, |naming, out| naming.function(shader, function, out));
        self.decorate_precision((id, None), entry.precision);

        let label = self.module.id();
        self.module.functions.push(Opcode::Label, [label]);
        self.flow.enter_function(function, label);
        self.debug_function(id, function);
        for &parameter in &entry.parameters {
            match self.tables.bindings[parameter.index()] {
                Binding::Value(value) => self.start_variable(parameter, Some(value), false),
                Binding::Memory(pointer, ..) => self.debug_local(pointer, parameter),
                _ => {}
            }
        }
        if entry.is_main() {
            self.initialize_globals();
        }
        self.statements(body);
        if self.flow.is_open() {
            let undefined =
                (entry.result != Type::VOID).then(|| self.emit(Opcode::Undef, entry.result, &[]));
            self.leave(undefined);
        }
        self.module.body.push(Opcode::FunctionEnd, []);
        self.tables.forward.rewind(0);
        self.finish_function();
        self.check_limits();
        self.module.local_variables = 0;
    }

    /// Writes `OpFunction` and the parameters.
    fn signature(&mut self, entry: &Function, id: Id) {
        let shader = self.shader;
        let start = self.tables.stack.len();
        if entry.parameters.len() > MOST_PARAMETERS {
            self.refuse(
                entry.span,
                format!("in SPIR-V, a function has at most {MOST_PARAMETERS} parameters"),
            );
        }
        let result = self.ty(entry.result);
        self.push(result);
        for &parameter in &entry.parameters {
            let ty = match self.passing(parameter) {
                Some(class) => self.pointer_type(class, shader[parameter].ty, Form::Plain),
                None => self.ty(shader[parameter].ty),
            };
            self.push(ty);
        }
        let ty = self.module.shared_type(Opcode::TypeFunction, &self.tables.stack[start..]);
        self.module
            .functions
            .push(Opcode::Function, [result, id, FunctionControl::NONE.bits(), ty]);
        for (&parameter, position) in entry.parameters.iter().zip(start + 1..) {
            let id = self.module.id();
            self.module
                .functions
                .push(Opcode::FunctionParameter, [self.tables.stack[position], id]);
            if let Some(class) = self.passing(parameter) {
                self.describe_pointer(id, parameter);
                self.bind(parameter, Binding::Memory(id, class, Form::Plain));
                continue;
            }
            self.decorate_precision((id, None), shader[parameter].precision);
            if shader.types.innermost(shader[parameter].ty).is_reference() {
                self.module.decorate(id, Decoration::Aliased, &[]);
            }
            self.bind(parameter, Binding::Value(id));
        }
        self.tables.stack.truncate(start);
    }

    /// What `parameter` points into, unless it is a value.
    fn passing(&self, parameter: VariableId) -> Option<StorageClass> {
        let entry = &self.shader[parameter];
        if self.shader.types.holds(entry.ty).contains(Holds::OPAQUE) {
            return Some(StorageClass::UniformConstant);
        }
        (entry.storage != Storage::Parameter(Direction::In)).then_some(StorageClass::Function)
    }

    pub(super) fn call(&mut self, node: NodeId, function: FunctionId) -> Id {
        let shader = self.shader;
        let start = self.tables.stack.len();
        if shader.body(function).is_none() {
            let name = &shader[shader[function].name];
            return self
                .refuse(shader.span(node), format!("`{name}` is called, but never defined"));
        }
        let callee = self.function_id(function);
        let mut copies = Vec::new();
        self.push(callee);
        for (&argument, &parameter) in
            shader.children(node).iter().zip(&shader[function].parameters)
        {
            let id = match self.passing(parameter) {
                None => self.value(argument),
                Some(StorageClass::Function) => {
                    self.written_argument(node, argument, parameter, &mut copies)
                }
                Some(_) => self.opaque_argument(argument),
            };
            self.push(id);
        }

        let ty = self.ty(shader.ty(node));
        let result = self.emit_stack(Opcode::FunctionCall, ty, start);
        for (temporary, target) in &copies {
            match temporary {
                Some(temporary) => {
                    let value = self.load(temporary);
                    self.store(target, value);
                }
                None => self.disturb(target),
            }
        }
        result
    }

    fn opaque_argument(&mut self, argument: NodeId) -> Id {
        let place = self.place(argument);
        if place.form != Form::Plain || self.is_in_heap(argument) {
            let message = "in SPIR-V, a function cannot take an image with a format, or a part of a descriptor heap";
            return self.refuse(self.shader.span(argument), message);
        }
        place.pointer
    }

    /// The pointer to pass. `copies` gets the target, with the temporary if one stands in for it.
    fn written_argument(
        &mut self,
        call: NodeId,
        argument: NodeId,
        parameter: VariableId,
        copies: &mut Vec<(Option<Place>, Place)>,
    ) -> Id {
        let entry = &self.shader[parameter];
        let target = self.place(argument);
        if target.class == StorageClass::Function && self.is_alone(call, argument, parameter) {
            copies.push((None, target));
            return target.pointer;
        }
        let temporary = self.temporary(entry.ty);
        self.decorate_precision((temporary.pointer, None), entry.precision);
        if entry.storage == Storage::Parameter(Direction::InOut) {
            let value = self.load(&target);
            self.store(&temporary, value);
        }
        copies.push((Some(temporary), target));
        temporary.pointer
    }

    /// Whether `argument` is a whole variable that no other argument of `call` can write.
    fn is_alone(&self, call: NodeId, argument: NodeId, parameter: VariableId) -> bool {
        // Each argument is held against all others.
        const MOST_ARGUMENTS: usize = 32;
        let shader = self.shader;
        let Some(variable) = shader.symbol(argument) else { return false };
        let may_write = |(position, &other): (usize, &NodeId)| {
            let is_written = shader.direction(call, position) != Direction::In;
            other != argument
                && (is_written && shader.root_variable(other) == Some(variable)
                    || has_side_effects(shader, other))
        };
        shader.children(call).len() <= MOST_ARGUMENTS
            && shader[variable].precision == shader[parameter].precision
            && !shader.children(call).iter().enumerate().any(may_write)
    }
}
