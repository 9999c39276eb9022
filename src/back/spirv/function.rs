//! Functions and their calls.
//!
//! An `in` parameter is a value. An `out` or `inout` one points to memory that nothing else reaches
//! during the call, because GLSL copies arguments and SPIR-V does not. An opaque one points to its
//! uniform, and a ray query or hit object to its variable, which is always `Private`.

use spirv::{Decoration, FunctionControl, Op as Opcode, StorageClass};

use super::lvalue::Lvalue;
use super::module::{Decorated, Id, NO_ID};
use super::statement::Flow;
use super::types::Representation;
use super::variable::Definition;
use super::{Emitter, refill};
use crate::tree::{
    Direction, FunctionId, HintKind, Holds, NodeId, Shader, Type, VariableId, has_side_effects,
};

const MAX_PARAMETERS: usize = 255;

/// Looking for aliases takes quadratic time, so a call with more arguments copies them all.
const MAX_ARGUMENTS_CHECKED_FOR_ALIASES: usize = 32;

#[derive(Debug, Default)]
pub(super) struct Table {
    /// By function. One that has not been called has [`NO_ID`].
    ids: Vec<Id>,
    /// The functions that are called, but not yet written.
    pending: Vec<FunctionId>,
}

impl Table {
    pub fn reset(&mut self, shader: &Shader) {
        refill(&mut self.ids, shader.function_ids().len(), NO_ID);
        self.pending.clear();
    }
}

/// An `out` or `inout` argument of the call that is being written.
struct OutArgument {
    target: Lvalue,
    /// What the callee writes, unless it writes `target` itself.
    temporary: Option<Lvalue>,
}

impl Emitter<'_> {
    /// Writes `main` and all that it calls. Returns the id of `main`.
    pub(super) fn reachable_functions(&mut self, main: FunctionId) -> Id {
        let main = self.function_id(main);
        while let Some(function) = self.tables.functions.pending.pop()
            && !self.has_failed()
        {
            self.function(function);
        }
        main
    }

    /// The id of `function`, which will be written if it has not been yet.
    fn function_id(&mut self, function: FunctionId) -> Id {
        let Table { ids, pending } = &mut self.tables.functions;
        let id = &mut ids[function.index()];
        if *id == NO_ID {
            *id = self.module.new_id();
            pending.push(function);
        }
        *id
    }

    fn function(&mut self, function: FunctionId) {
        let shader = self.shader;
        let entry = &shader[function];
        let id = self.function_id(function);
        let Some(body) = shader.body(function) else { return };
        self.span = entry.span;
        self.signature(function, id);
        self.name(id, |naming, out| naming.function(shader, function, out));
        self.decorate_precision(Decorated::Whole(id), entry.precision);

        let label = self.module.new_id();
        self.module.functions.push(Opcode::Label, &[label]);
        self.flow = Flow::at_start_of(function, label);
        self.debug_function(id, function);
        for &parameter in &entry.parameters {
            match self.tables.definitions[parameter.index()] {
                Definition::Value(value) => self.initialize_local(parameter, Some(value)),
                Definition::Memory { pointer, .. } => self.debug_local(pointer, parameter),
                _ => {}
            }
        }
        if entry.is_main() {
            self.initialize_globals();
        }

        self.statements(shader.children(body));
        if self.flow.is_reachable() {
            self.implicit_return(entry.result);
        }
        self.module.body.push(Opcode::FunctionEnd, &[]);
        self.finish_function();
        self.check_limits();
        self.module.local_variable_count = 0;
    }

    fn implicit_return(&mut self, result: Type) {
        if result == Type::VOID {
            self.terminate(Opcode::Return, &[]);
        } else {
            let undefined = self.emit(Opcode::Undef, result, &[]);
            self.terminate(Opcode::ReturnValue, &[undefined]);
        }
    }

    /// Writes `OpFunction` and the parameters.
    fn signature(&mut self, function: FunctionId, id: Id) {
        let mut control = FunctionControl::NONE;
        let has_hint = |kind| self.shader.function_has_hint(function, kind);
        control.set(FunctionControl::INLINE, has_hint(HintKind::Inline));
        control.set(FunctionControl::DONT_INLINE, has_hint(HintKind::DontInline));
        let function = &self.shader[function];
        if function.parameters.len() > MAX_PARAMETERS {
            let message = format!("in SPIR-V, a function has at most {MAX_PARAMETERS} parameters");
            self.reject(function.span, &message);
        }
        let start = self.stack_top();
        let result_type = self.ty(function.result);
        self.push(result_type);
        let parameter_types = self.stack_top();
        for &parameter in &function.parameters {
            let ty = self.shader[parameter].ty;
            let ty = match self.pointer_class(parameter) {
                Some(class) => self.pointer_type(class, ty, Representation::Plain),
                None => self.ty(ty),
            };
            self.push(ty);
        }
        let ty = self.module.shared_type(Opcode::TypeFunction, &self.tables.stack[start..]);
        self.module.functions.push(Opcode::Function, &[result_type, id, control.bits(), ty]);
        for (position, &parameter) in function.parameters.iter().enumerate() {
            self.parameter(parameter, self.tables.stack[parameter_types + position]);
        }
        self.pop_from(start);
    }

    fn parameter(&mut self, parameter: VariableId, ty: Id) {
        let id = self.module.new_id();
        self.module.functions.push(Opcode::FunctionParameter, &[ty, id]);
        if let Some(class) = self.pointer_class(parameter) {
            self.describe_pointer(id, parameter);
            self.define(parameter, Definition::plain_memory(id, class));
            return;
        }
        let entry = &self.shader[parameter];
        self.decorate_precision(Decorated::Whole(id), entry.precision);
        if self.shader.types.innermost(entry.ty).is_reference() {
            self.module.decorate(id, Decoration::Aliased, &[]);
        }
        self.define(parameter, Definition::Value(id));
    }

    /// The storage class that `parameter` points into, unless it is passed by value.
    fn pointer_class(&self, parameter: VariableId) -> Option<StorageClass> {
        let entry = &self.shader[parameter];
        let holds = self.shader.types.holds(entry.ty);
        if holds.contains(Holds::OPAQUE) {
            Some(StorageClass::UniformConstant)
        } else if holds.contains(Holds::OBJECT) {
            Some(StorageClass::Private)
        } else if entry.storage.direction() != Direction::In {
            Some(StorageClass::Function)
        } else {
            None
        }
    }

    /// The id of `function`, which `node` calls or passes on.
    pub(super) fn callee(&mut self, node: NodeId, function: FunctionId) -> Id {
        let shader = self.shader;
        if shader.body(function).is_none() {
            let name = &shader[shader[function].name];
            let message = format!("`{name}` is called, but never defined");
            return self.reject(shader.span(node), &message);
        }
        self.function_id(function)
    }

    pub(super) fn call(&mut self, node: NodeId, function: FunctionId) -> Id {
        let shader = self.shader;
        if let Some(instruction) = shader.instruction(function) {
            return self.intrinsic_call(node, function, instruction);
        }
        let start = self.stack_top();
        let callee = self.callee(node, function);
        self.push(callee);

        let mut out_arguments = Vec::new();
        let parameters = &shader[function].parameters;
        for (&argument, &parameter) in shader.children(node).iter().zip(parameters) {
            let operand = match self.pointer_class(parameter) {
                None => self.value(argument),
                Some(StorageClass::Function) => {
                    let out = self.out_argument(node, argument, parameter);
                    let pointer = out.temporary.unwrap_or(out.target).pointer;
                    out_arguments.push(out);
                    pointer
                }
                Some(_) => self.opaque_argument(argument),
            };
            self.push(operand);
        }

        let ty = self.ty(shader.ty(node));
        let result = self.emit_stack(Opcode::FunctionCall, ty, start);
        for OutArgument { target, temporary } in &out_arguments {
            match temporary {
                Some(temporary) => {
                    let value = self.load(temporary);
                    self.store(target, value);
                }
                None => self.invalidate(target),
            }
        }
        result
    }

    fn opaque_argument(&mut self, argument: NodeId) -> Id {
        let lvalue = self.lvalue(argument);
        if lvalue.representation != Representation::Plain || self.is_in_heap(argument) {
            return self.reject(
                self.shader.span(argument),
                "in SPIR-V, a function cannot take an image with a format, or a part of a \
                 descriptor heap",
            );
        }
        lvalue.pointer
    }

    fn out_argument(
        &mut self,
        call: NodeId,
        argument: NodeId,
        parameter: VariableId,
    ) -> OutArgument {
        let target = self.lvalue(argument);
        if target.class == StorageClass::Function
            && can_pass_directly(self.shader, call, argument, parameter)
        {
            return OutArgument { target, temporary: None };
        }
        let entry = &self.shader[parameter];
        let temporary = self.temporary(entry.ty);
        self.decorate_precision(Decorated::Whole(temporary.pointer), entry.precision);
        if entry.storage.direction() == Direction::InOut {
            let value = self.load(&target);
            self.store(&temporary, value);
        }
        OutArgument { target, temporary: Some(temporary) }
    }
}

/// Whether `argument` is a whole variable with the precision of `parameter`, which no other
/// argument of `call` can write.
fn can_pass_directly(
    shader: &Shader,
    call: NodeId,
    argument: NodeId,
    parameter: VariableId,
) -> bool {
    let Some(variable) = shader.symbol(argument) else { return false };
    let arguments = shader.children(call);
    if arguments.len() > MAX_ARGUMENTS_CHECKED_FOR_ALIASES
        || shader[variable].precision != shader[parameter].precision
    {
        return false;
    }
    for (position, &other) in arguments.iter().enumerate() {
        if other == argument {
            continue;
        }
        let is_written = shader.direction(call, position) != Direction::In;
        let is_alias = is_written && shader.root_variable(other) == Some(variable);
        if is_alias || has_side_effects(shader, other) {
            return false;
        }
    }
    true
}
