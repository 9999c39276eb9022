//! Loading from an l-value, and storing to one.

use spirv::Op as Opcode;

use super::lvalue::Lvalue;
use super::module::Id;
use super::types::Representation;
use super::{Emitter, Typed};
use crate::tree::{Direction, Scalar, Swizzle};

impl Emitter<'_> {
    /// The value of `source`, in the plain representation.
    pub(super) fn load(&mut self, source: &Lvalue) -> Id {
        let ty = source.ty;
        let is_in_buffer = matches!(source.representation, Representation::Buffer(_));
        if is_in_buffer && (ty.is_array() || ty.is_struct()) {
            return self.load_aggregate(source);
        }
        let mut id = match source.whole_local() {
            Some(local) => self.load_local(local, source.pointer),
            None => self.load_raw(source),
        };
        if is_in_buffer && ty.stand_in().is_bool() {
            id = self.convert(Typed { id, ty: ty.with_scalar(Scalar::Uint) }, Scalar::Bool);
        }
        match source.swizzle {
            Some(swizzle) => self.swizzle(Typed { id, ty }, swizzle),
            None => id,
        }
    }

    /// All that the pointer points to, in the representation that it has there.
    pub(super) fn load_raw(&mut self, source: &Lvalue) -> Id {
        let ty = self.type_in(source.ty, source.representation);
        let memory = self.memory_operands(source, Direction::In);
        let id = self.module.new_id();
        self.module.body.push_joined(Opcode::Load, &[ty, id, source.pointer], memory.words());
        id
    }

    /// Stores `value`, which is in the plain representation.
    pub(super) fn store(&mut self, target: &Lvalue, value: Id) {
        let ty = target.ty;
        let is_in_buffer = matches!(target.representation, Representation::Buffer(_));
        if let Some(swizzle) = target.swizzle {
            self.store_swizzled(target, swizzle, value);
        } else if is_in_buffer && (ty.is_array() || ty.is_struct()) {
            self.store_aggregate(target, value);
        } else if is_in_buffer && ty.stand_in().is_bool() {
            let value = self.convert(Typed { id: value, ty }, Scalar::Uint);
            self.store_raw(target, value);
        } else if let Some(local) = target.whole_local() {
            self.store_local(local, target.pointer, value);
        } else {
            self.store_raw(target, value);
        }
    }

    /// Stores `value`, which is in the representation of `target`.
    pub(super) fn store_raw(&mut self, target: &Lvalue, value: Id) {
        self.invalidate(target);
        let memory = self.memory_operands(target, Direction::Out);
        self.module.body.push_joined(Opcode::Store, &[target.pointer, value], memory.words());
    }

    /// Notes that `target` has been written through its pointer.
    pub(super) fn invalidate(&mut self, target: &Lvalue) {
        if let Some(local) = target.local {
            self.tables.forward.keep_memory(local);
            self.tables.forward.forget(local);
        }
    }

    fn store_swizzled(&mut self, target: &Lvalue, swizzle: Swizzle, value: Id) {
        let vector = target.without_swizzle();
        if swizzle.size() == vector.ty.rows() {
            let reordered = if is_identity(swizzle) {
                value
            } else {
                self.replace_components(Typed { id: value, ty: vector.ty }, swizzle, value)
            };
            self.store(&vector, reordered);
        } else if vector.is_private() {
            let old = Typed { id: self.load(&vector), ty: vector.ty };
            let merged = self.replace_components(old, swizzle, value);
            self.store(&vector, merged);
        } else {
            // Another invocation may be writing the other components.
            for position in 0..swizzle.size() {
                let index = self.int(swizzle.get(position).into());
                let part = self.extract(value, vector.ty.resized(1), position);
                let component = self.element_of(&vector, index);
                self.store(&component, part);
            }
        }
    }

    /// `old`, with the components that `swizzle` selects taken from `new`.
    fn replace_components(&mut self, old: Typed, swizzle: Swizzle, new: Id) -> Id {
        if swizzle.size() == 1 {
            let component = swizzle.get(0).into();
            return self.emit(Opcode::CompositeInsert, old.ty, &[new, old.id, component]);
        }
        let mut sources = [0, 1, 2, 3];
        for position in 0..swizzle.size() {
            sources[usize::from(swizzle.get(position))] = old.ty.rows() + position;
        }
        self.shuffle(old.ty, old.id, new, sources)
    }
}

/// Whether `swizzle` selects the leading components in order.
pub(super) fn is_identity(swizzle: Swizzle) -> bool {
    (0..swizzle.size()).all(|position| u32::from(swizzle.get(position)) == position)
}
