//! Loading from a place, and storing to one.

use spirv::{MemoryAccess, Op as Opcode};

use super::module::Id;
use super::place::Place;
use super::types::Form;
use super::{Emitter, Typed};
use crate::tree::{Scalar, Swizzle};

impl Emitter<'_> {
    pub(super) fn load(&mut self, place: &Place) -> Id {
        let is_laid_out = matches!(place.form, Form::Memory(_));
        if is_laid_out && (place.ty.is_array() || place.ty.is_struct()) {
            return self.load_aggregate(place);
        }
        let mut id = match place.whole_local() {
            Some(local) => self.load_local(local, place.pointer),
            None => self.load_as_is(place),
        };
        if is_laid_out && place.ty.is_bool() {
            id = self.convert(Typed { id, ty: place.ty.with_scalar(Scalar::Uint) }, Scalar::Bool);
        }
        place.swizzle.map_or(id, |swizzle| self.swizzle(Typed { id, ty: place.ty }, swizzle))
    }

    /// All that the pointer points to, in its own form.
    pub(super) fn load_as_is(&mut self, place: &Place) -> Id {
        let ty = self.type_in(place.ty, place.form);
        match place.alignment {
            0 => self.module.value(Opcode::Load, ty, &[place.pointer]),
            alignment => self.module.value(
                Opcode::Load,
                ty,
                &[place.pointer, MemoryAccess::ALIGNED.bits(), alignment],
            ),
        }
    }

    pub(super) fn store(&mut self, place: &Place, value: Id) {
        match (place.swizzle, place.form) {
            (Some(swizzle), _) => self.store_components(place, swizzle, value),
            (_, Form::Memory(_)) if place.ty.is_array() || place.ty.is_struct() => {
                self.store_aggregate(place, value)
            }
            (_, Form::Memory(_)) if place.ty.is_bool() => {
                let value = self.convert(Typed { id: value, ty: place.ty }, Scalar::Uint);
                self.store_as_is(place, value);
            }
            _ => match place.whole_local() {
                Some(local) => self.store_local(local, place.pointer, value),
                None => self.store_as_is(place, value),
            },
        }
    }

    /// Notes that `place` has been written through its pointer.
    #[inline]
    pub(super) fn disturb(&mut self, place: &Place) {
        if let Some((local, _)) = place.local {
            self.tables.forward.keep_memory(local);
            self.tables.forward.forget(local);
        }
    }

    pub(super) fn store_as_is(&mut self, place: &Place, value: Id) {
        self.disturb(place);
        match place.alignment {
            0 => self.module.body.push(Opcode::Store, [place.pointer, value]),
            alignment => {
                self.module.body.push(
                    Opcode::Store,
                    [place.pointer, value, MemoryAccess::ALIGNED.bits(), alignment],
                );
            }
        }
    }

    fn store_components(&mut self, place: &Place, swizzle: Swizzle, value: Id) {
        let rows = place.ty.rows();
        let is_whole = swizzle.size() == place.ty.rows();
        let whole = Place { swizzle: None, ..*place };
        if is_whole && swizzle.iter().eq(0..rows as u8) {
            return self.store(&whole, value);
        }
        if is_whole || place.is_private() {
            let old = if is_whole { value } else { self.load(&whole) };
            let source = |row: u32| {
                swizzle
                    .iter()
                    .position(|it| u32::from(it) == row)
                    .map_or(row, |at| rows + at as u32)
            };
            let [x, y, z, w] = [0, 1, 2, 3].map(source);
            let merged = match swizzle.size() {
                1 => self.emit(
                    Opcode::CompositeInsert,
                    place.ty,
                    &[value, old, swizzle.get(0).into()],
                ),
                _ => self.emit(
                    Opcode::VectorShuffle,
                    place.ty,
                    &[old, value, x, y, z, w][..2 + rows as usize],
                ),
            };
            return self.store(&whole, merged);
        }
        // Another invocation may be writing the other components.
        for (component, position) in swizzle.iter().zip(0..) {
            let index = self.int(component.into());
            let part = self.extract(value, place.ty.resized(1), position);
            let target = self.element_of(place, index);
            self.store(&target, part);
        }
    }
}
