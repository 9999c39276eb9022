//! What GLSL does to a whole struct or array, and SPIR-V only to its parts: comparing, and copying
//! between layouts.
//!
//! A long array gets a loop, so that the output grows in step with the source.

use spirv::{Op as Opcode, StorageClass};

use super::lvalue::Lvalue;
use super::module::{Id, NO_ID};
use super::operator::binary_opcode;
use super::version::Version;
use super::{Emitter, Typed};
use crate::tree::{BinaryOp, Holds, Length, Scalar, Type};

const MAX_UNROLLED: u32 = 16;

/// How to go over the parts of a value.
enum Iteration {
    /// One by one, for this many parts.
    Unrolled(u32),
    /// In a loop, for as many parts as this `uint` says.
    Loop(Id),
}

impl Emitter<'_> {
    fn iteration(&mut self, ty: Type) -> Iteration {
        if self.has_failed() {
            return Iteration::Unrolled(0);
        }
        match self.shader.types.element(ty) {
            None => Iteration::Unrolled(self.shader.types.fields(ty).len() as u32),
            Some((_, Length::Fixed(count))) if count <= MAX_UNROLLED => Iteration::Unrolled(count),
            Some((_, length)) => Iteration::Loop(match self.array_length(length) {
                Some(count) => self.convert(count, Scalar::Uint),
                None => self.reject(self.span, "an array without a size cannot be copied"),
            }),
        }
    }

    fn part_of(&mut self, whole: &Lvalue, index: u32) -> Lvalue {
        if whole.ty.is_struct() {
            return self.member_of(whole, index);
        }
        let index = self.int(index);
        self.element_of(whole, index)
    }

    /// Whether `OpCopyLogical` converts between the representation of `lvalue` and the plain one.
    fn can_copy_logically(&self, lvalue: &Lvalue) -> bool {
        let obstacles = Holds::BOOL | Holds::UNSIZED | Holds::SPECIALIZED;
        self.module.version() >= Version::V1_4
            && lvalue.class != StorageClass::PhysicalStorageBuffer
            && !self.shader.types.holds(lvalue.ty).intersects(obstacles)
    }

    fn copy_in_loop(&mut self, source: &Lvalue, target: &Lvalue, count: Id) {
        self.counted_loop(count, &mut |this, index| {
            let source = this.element_of(source, index);
            let target = this.element_of(target, index);
            let value = this.load(&source);
            this.store(&target, value);
        });
    }

    /// The plain value of a struct or array in a buffer.
    pub(super) fn load_aggregate(&mut self, source: &Lvalue) -> Id {
        if self.can_copy_logically(source) {
            let value = self.load_raw(source);
            return self.emit(Opcode::CopyLogical, source.ty, &[value]);
        }
        match self.iteration(source.ty) {
            Iteration::Unrolled(count) => {
                let start = self.stack_top();
                for index in 0..count {
                    let part = self.part_of(source, index);
                    let value = self.load(&part);
                    self.push(value);
                }
                self.composite(source.ty, start)
            }
            Iteration::Loop(count) => {
                let copy = self.temporary(source.ty);
                self.copy_in_loop(source, &copy, count);
                self.load(&copy)
            }
        }
    }

    /// Stores a plain value to a struct or array in a buffer.
    pub(super) fn store_aggregate(&mut self, target: &Lvalue, value: Id) {
        if self.can_copy_logically(target) {
            let ty = self.type_in(target.ty, target.representation);
            let value = self.module.value(Opcode::CopyLogical, ty, &[value]);
            self.store_raw(target, value);
            return;
        }
        match self.iteration(target.ty) {
            Iteration::Unrolled(count) => {
                for index in 0..count {
                    let part = self.part_of(target, index);
                    let value = self.extract(value, part.ty, index);
                    self.store(&part, value);
                }
            }
            Iteration::Loop(count) => {
                let source = self.spill(value, target.ty);
                self.copy_in_loop(&source, target, count);
            }
        }
    }

    /// `left == right` or `left != right`, where both are of any one type `ty`.
    pub(super) fn compare(&mut self, op: BinaryOp, ty: Type, left: Id, right: Id) -> Id {
        if ty.is_scalar() {
            return self.emit(binary_opcode(op, ty), Type::BOOL, &[left, right]);
        }
        if ty.stand_in().is_vector() {
            let answer_type = ty.with_scalar(Scalar::Bool);
            let answers = self.emit(binary_opcode(op, ty), answer_type, &[left, right]);
            let reduction = if op == BinaryOp::Equal { Opcode::All } else { Opcode::Any };
            return self.emit(reduction, Type::BOOL, &[answers]);
        }
        if ty.is_reference() {
            let left = self.cast_address(Typed { id: left, ty }, Type::UVEC2);
            let right = self.cast_address(Typed { id: right, ty }, Type::UVEC2);
            return self.compare(op, Type::UVEC2, left, right);
        }
        match self.iteration(ty) {
            Iteration::Unrolled(count) => self.compare_unrolled(op, ty, left, right, count),
            Iteration::Loop(count) => self.compare_in_loop(op, ty, left, right, count),
        }
    }

    fn compare_unrolled(&mut self, op: BinaryOp, ty: Type, left: Id, right: Id, count: u32) -> Id {
        let mut result = NO_ID;
        for index in 0..count {
            let part_type = self.shader.types.part_type(ty, index);
            let left = self.extract(left, part_type, index);
            let right = self.extract(right, part_type, index);
            let answer = self.compare(op, part_type, left, right);
            result = if index == 0 { answer } else { self.join_answers(op, result, answer) };
        }
        result
    }

    fn compare_in_loop(&mut self, op: BinaryOp, ty: Type, left: Id, right: Id, count: Id) -> Id {
        let left_array = self.spill(left, ty);
        let right_array = self.spill(right, ty);
        let result = self.temporary(Type::BOOL);
        let if_no_elements = self.boolean(op == BinaryOp::Equal);
        self.store(&result, if_no_elements);
        self.counted_loop(count, &mut |this, index| {
            let left_element = this.element_of(&left_array, index);
            let left = this.load(&left_element);
            let right_element = this.element_of(&right_array, index);
            let right = this.load(&right_element);
            let answer = this.compare(op, left_element.ty, left, right);
            let so_far = this.load(&result);
            let joined = this.join_answers(op, answer, so_far);
            this.store(&result, joined);
        });
        self.load(&result)
    }

    /// Two values are equal if all their parts are, and unequal if any part is.
    fn join_answers(&mut self, op: BinaryOp, first: Id, second: Id) -> Id {
        let opcode = if op == BinaryOp::Equal { Opcode::LogicalAnd } else { Opcode::LogicalOr };
        self.emit(opcode, Type::BOOL, &[first, second])
    }
}
