//! Constructors that make or take long vectors (`GL_EXT_long_vector`).

use spirv::{Capability, Op as Opcode};

use super::module::Id;
use super::{Emitter, Typed};
use crate::tree::{Length, NodeId, Type};

impl Emitter<'_> {
    /// The long vector of type `ty` that has the scalar `value` in each component.
    pub(super) fn splat_long(&mut self, value: Id, ty: Type) -> Id {
        let &[Length::Fixed(length)] = self.shader.types.parameters(ty) else {
            self.module.require(Capability::ReplicatedCompositesEXT);
            return self.emit(Opcode::CompositeConstructReplicateEXT, ty, &[value]);
        };
        let start = self.stack_top();
        self.tables.stack.resize(start + length as usize, value);
        self.composite(ty, start)
    }

    /// The value of type `ty` that is made of `arguments`, whose values are on the stack from
    /// `start` on.
    pub(super) fn construct_long(&mut self, ty: Type, arguments: &[NodeId], start: usize) -> Id {
        let shader = self.shader;
        let component = ty.stand_in().resized(1);
        let first = Typed { id: self.tables.stack[start], ty: shader.ty(arguments[0]) };
        if arguments.len() == 1 && first.ty.is_scalar() {
            let value = self.convert_to(first, component);
            return self.splat_long(value, ty);
        }
        if arguments.len() == 1
            && first.ty.component().is_some_and(|it| ty.with_scalar(it) == first.ty)
        {
            return self.convert_to(first, ty);
        }
        let parts = self.stack_top();
        let scalar = component.scalar().expect("the tree is well typed");
        let mut missing = shader.types.components(ty) as u32;
        for (position, &argument) in arguments.iter().enumerate() {
            let value = Typed { id: self.tables.stack[start + position], ty: shader.ty(argument) };
            let count = missing.min(shader.types.components(value.ty).max(1) as u32);
            self.push_scalars(value, count, scalar);
            missing -= count;
        }
        if ty.is_scalar() {
            self.tables.stack[parts]
        } else if ty.is_matrix() {
            self.matrix_of_scalars(ty, parts)
        } else {
            self.composite(ty, parts)
        }
    }
}
