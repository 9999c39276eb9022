//! What GLSL does to a whole struct or array, and SPIR-V only to its parts: comparing, and copying
//! between layouts.
//!
//! A long array gets a loop, so that the output grows in step with the source.

use spirv::{Op as Opcode, StorageClass};

use super::module::{Id, Version};
use super::operator::opcode;
use super::place::Place;
use super::{Emitter, Typed};
use crate::tree::{BinaryOp, Holds, Length, Scalar, Type};

const MOST_UNROLLED: u32 = 16;

/// How to go over the parts of a value.
enum Parts {
    /// One by one.
    Unrolled(u32),
    /// In a loop, up to this id.
    Counted(Id),
}

impl Emitter<'_> {
    fn parts(&mut self, ty: Type) -> Parts {
        match self.shader.types.element(ty) {
            _ if self.has_failed() => Parts::Unrolled(0),
            None => Parts::Unrolled(self.shader.types.fields(ty).len() as u32),
            Some((_, Length::Fixed(length @ ..=MOST_UNROLLED))) => Parts::Unrolled(length),
            Some((_, length)) => Parts::Counted(match self.array_length(length) {
                Some(length) => self.convert(length, Scalar::Uint),
                None => self.refuse(self.span, "an array without a size cannot be copied"),
            }),
        }
    }

    fn part_of(&mut self, whole: &Place, index: u32) -> Place {
        if whole.ty.is_struct() {
            return self.member_of(whole, index);
        }
        let index = self.int(index);
        self.element_of(whole, index)
    }

    /// Whether one instruction turns a value in the form of `place` into a plain one, and back.
    fn copies_logically(&self, place: &Place) -> bool {
        self.module.version >= Version::V1_4
            && place.class != StorageClass::PhysicalStorageBuffer
            && !self
                .shader
                .types
                .holds(place.ty)
                .intersects(Holds::BOOL | Holds::UNSIZED | Holds::SPECIALIZED)
    }

    fn copy_elements(&mut self, source: &Place, target: &Place, count: Id) {
        self.count_up(count, |this, index| {
            let source = this.element_of(source, index);
            let target = this.element_of(target, index);
            let value = this.load(&source);
            this.store(&target, value);
        });
    }

    /// The plain value of a struct or array in a buffer.
    pub(super) fn load_aggregate(&mut self, place: &Place) -> Id {
        if self.copies_logically(place) {
            let value = self.load_as_is(place);
            return self.emit(Opcode::CopyLogical, place.ty, &[value]);
        }
        match self.parts(place.ty) {
            Parts::Unrolled(count) => {
                let start = self.tables.stack.len();
                for index in 0..count {
                    let part = self.part_of(place, index);
                    let value = self.load(&part);
                    self.push(value);
                }
                self.composite(place.ty, start)
            }
            Parts::Counted(count) => {
                let copy = self.temporary(place.ty);
                self.copy_elements(place, &copy, count);
                self.load(&copy)
            }
        }
    }

    pub(super) fn store_aggregate(&mut self, place: &Place, value: Id) {
        if self.copies_logically(place) {
            let ty = self.type_in(place.ty, place.form);
            let value = self.module.value(Opcode::CopyLogical, ty, &[value]);
            return self.store_as_is(place, value);
        }
        match self.parts(place.ty) {
            Parts::Unrolled(count) => {
                for index in 0..count {
                    let target = self.part_of(place, index);
                    let part = self.extract(value, target.ty, index);
                    self.store(&target, part);
                }
            }
            Parts::Counted(count) => {
                let source = self.spill(value, place.ty);
                self.copy_elements(&source, place, count);
            }
        }
    }

    /// `left == right` or `left != right`, of any type.
    pub(super) fn compare(&mut self, op: BinaryOp, left: Typed, right: Id) -> Id {
        let ty = left.ty;
        let (across, join) = if op == BinaryOp::Equal {
            (Opcode::All, Opcode::LogicalAnd)
        } else {
            (Opcode::Any, Opcode::LogicalOr)
        };
        if ty.is_scalar() || ty.is_vector() {
            let each = self.emit(opcode(op, ty), Type::BOOL.resized(ty.rows()), &[left.id, right]);
            return if ty.is_scalar() { each } else { self.emit(across, Type::BOOL, &[each]) };
        }
        if ty.is_reference() {
            let [left, right] =
                [left.id, right].map(|id| self.cast_address(Typed { id, ty }, Type::UVEC2));
            return self.compare(op, Typed { id: left, ty: Type::UVEC2 }, right);
        }
        let count = match self.parts(ty) {
            Parts::Unrolled(count) => count,
            Parts::Counted(count) => return self.compare_in_loop(op, join, left, right, count),
        };
        let answers = (0..count).fold(None, |so_far, index| {
            let ty = self.shader.types.part_type(ty, index);
            let [left, right] = [left.id, right].map(|whole| self.extract(whole, ty, index));
            let answer = self.compare(op, Typed { id: left, ty }, right);
            Some(so_far.map_or(answer, |so_far| self.emit(join, Type::BOOL, &[so_far, answer])))
        });
        answers.unwrap_or(0)
    }

    fn compare_in_loop(
        &mut self,
        op: BinaryOp,
        join: Opcode,
        left: Typed,
        right: Id,
        count: Id,
    ) -> Id {
        let arrays = [left.id, right].map(|array| self.spill(array, left.ty));
        let result = self.temporary(Type::BOOL);
        let neutral = self.number(Type::BOOL, (op == BinaryOp::Equal).into());
        self.store(&result, neutral);
        self.count_up(count, |this, index| {
            let [left, right] = arrays.map(|array| {
                let element = this.element_of(&array, index);
                Typed { id: this.load(&element), ty: element.ty }
            });
            let answers = [this.compare(op, left, right.id), this.load(&result)];
            let joined = this.emit(join, Type::BOOL, &answers);
            this.store(&result, joined);
        });
        self.load(&result)
    }
}
