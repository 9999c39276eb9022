//! Calls of built-in functions: evaluating their arguments, and finding the step that writes them.

use spirv::Op as Opcode;

use super::image::Handle;
use super::lvalue::Lvalue;
use super::module::{Id, NO_ID};
use super::{Emitter, Typed};
use crate::tree::{
    Builtin, BuiltinParameter, Direction, ExtendedStorage, NodeId, Overload, Requirement, Scalar,
    Type,
};

/// `imageAtomicCompSwap` with a scope and semantics has the most.
const MAX_ARGUMENTS: usize = 10;

/// A call whose arguments have been evaluated.
pub(super) struct Call {
    pub overload: Overload,
    pub function: Builtin,
    pub node: NodeId,
    pub result: Type,
    /// The argument that is an image or a sampler.
    pub handle: Handle,
    values: [Typed; MAX_ARGUMENTS],
    value_count: usize,
    ids_by_position: [Id; MAX_ARGUMENTS],
    /// The first argument that is written, or passed by reference.
    first_lvalue: Option<Lvalue>,
    /// Only the extended multiplications have two.
    pub second_lvalue: Option<Lvalue>,
}

impl Call {
    /// The arguments that are passed by value, without the image or sampler.
    pub fn values(&self) -> &[Typed] {
        &self.values[..self.value_count]
    }

    /// The value of each argument. An l-value, an image or a sampler has [`NO_ID`].
    pub fn ids_by_position(&self) -> &[Id] {
        &self.ids_by_position[..self.overload.parameters().len()]
    }

    /// The first argument that is written, or passed by reference.
    pub fn lvalue(&self) -> &Lvalue {
        self.first_lvalue.as_ref().expect("the overload has such a parameter")
    }

    fn add_value(&mut self, position: usize, value: Typed) {
        self.ids_by_position[position] = value.id;
        self.values[self.value_count] = value;
        self.value_count += 1;
    }

    fn add_lvalue(&mut self, lvalue: Lvalue) {
        if self.first_lvalue.is_none() {
            self.first_lvalue = Some(lvalue);
        } else {
            self.second_lvalue = Some(lvalue);
        }
    }
}

fn needs_lvalue(parameter: &BuiltinParameter) -> bool {
    parameter.direction != Direction::In
        || parameter.requirement.is_by_reference()
        || parameter.requirement == Requirement::ImageAtomic
}

impl Emitter<'_> {
    pub(super) fn builtin_call(&mut self, node: NodeId, overload: Overload) -> Id {
        let shader = self.shader;
        let function = overload.function();
        if let Some(id) = self.call_with_own_operands(node, function) {
            return id;
        }
        if let Some(form) = overload.spirv_form() {
            self.require_declared(form, shader.span(node));
            if let Some(opcode) = form.code {
                return self.declared_instruction(node, overload, form, opcode);
            }
        }
        if self.is_for_opengl()
            && let Some(id) = self.counter_function(node, function)
        {
            return id;
        }
        let mut call = Call {
            overload,
            function,
            node,
            result: shader.ty(node),
            handle: Handle::NONE,
            values: [Typed { id: NO_ID, ty: Type::VOID }; MAX_ARGUMENTS],
            value_count: 0,
            ids_by_position: [NO_ID; MAX_ARGUMENTS],
            first_lvalue: None,
            second_lvalue: None,
        };
        self.evaluate_arguments(&mut call);
        self.begin_operation(node);
        self.math_function(&call)
            .or_else(|| self.texture_lookup(&call))
            .or_else(|| self.image_function(&call))
            .or_else(|| self.synchronization_function(&call))
            .or_else(|| self.subgroup_function(&call))
            .or_else(|| self.integer_dot_product(&call))
            .unwrap_or_else(|| self.reject_missing(shader.span(node), function.name()))
    }

    /// Writes the call `node`, if `function` does not simply evaluate its arguments in turn.
    #[inline]
    fn call_with_own_operands(&mut self, node: NodeId, function: Builtin) -> Option<Id> {
        match function {
            Builtin::AbortEXT => Some(self.abort(node)),
            Builtin::Length64 => {
                let [array] = self.shader.operands(node);
                let length = self.runtime_length(array, Type::of(Scalar::Uint64));
                Some(self.convert(length, Scalar::Int64))
            }
            Builtin::EmitMeshTasksEXT => {
                let start = self.push_values(self.shader.children(node));
                let mut operands = self.tables.stack.split_off(start);
                operands.extend(self.find_payload(&[ExtendedStorage::TaskPayload], None));
                self.end_invocation(Opcode::EmitMeshTasksEXT as u32, &operands);
                Some(NO_ID)
            }
            _ => self.cooperative_function(node, function),
        }
    }

    fn evaluate_arguments(&mut self, call: &mut Call) {
        let shader = self.shader;
        let arguments = shader.children(call.node);
        for (position, parameter) in call.overload.parameters().iter().enumerate() {
            let argument = arguments[position];
            let ty = shader.ty(argument);
            if needs_lvalue(parameter) {
                call.add_lvalue(self.lvalue(argument));
            } else if ty.is_opaque() {
                call.handle = self.handle(argument, false);
            } else {
                let id = match parameter.requirement {
                    Requirement::None
                    | Requirement::GatherOffset
                    | Requirement::Exchanged
                    | Requirement::Invocation => self.value(argument),
                    Requirement::TexelOffset if !shader.is_constant_expression(argument) => {
                        self.value(argument)
                    }
                    // Two masks become one constant.
                    Requirement::StorageSemantics => NO_ID,
                    _ => self.require_constant(argument, "this argument"),
                };
                call.add_value(position, Typed { id, ty });
            }
        }
        self.combine_in_this_block(&mut call.handle);
    }
}
