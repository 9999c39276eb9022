//! Expressions. Operands are evaluated from left to right, and each is read before the next is
//! evaluated.

use spirv::{Op as Opcode, StorageClass};

use super::module::{Id, Version};
use super::variable::Binding;
use super::{Emitter, Typed};
use crate::tree::{
    BinaryOp, Length, NodeId, Op, Scalar, Swizzle, Type, UnaryOp, VariableId, Writers,
    has_side_effects, writers,
};

/// The most nodes that are evaluated in vain to save a branch.
const MOST_SPECULATED: usize = 12;

impl Emitter<'_> {
    pub(super) fn value(&mut self, node: NodeId) -> Id {
        match self.shader.op(node) {
            Op::Constant(values) => self
                .constant(self.shader.ty(node), self.shader.values(values, self.shader.ty(node))),
            Op::Symbol(variable) => self.read(variable, node),
            Op::Swizzle(_) | Op::Index | Op::Field(_) => self.selection(node),
            Op::Unary(op) => self.unary(node, op),
            Op::Binary(op) if op.short_circuits() => self.logical(node, op),
            Op::Binary(op) => self.binary(node, op),
            Op::Assign(op) => self.assignment(node, op),
            Op::Ternary => self.ternary(node),
            Op::Length => self.length(node),
            Op::Call(function) => self.call(node, function),
            Op::Builtin(overload) => self.builtin(node, overload),
            Op::Construct => self.construct(node),
            Op::Comma | Op::Sequence => {
                let last = self.all_but_last(node);
                self.value(last)
            }
            Op::Text(text) => self.format_string(text),
            _ => self.refuse(self.shader.span(node), "Vulkan has no subroutines"),
        }
    }

    #[inline]
    pub(super) fn typed(&mut self, node: NodeId) -> Typed {
        Typed { id: self.value(node), ty: self.shader.ty(node) }
    }

    /// Writes the leading children of a comma or a sequence, and gives the last.
    pub(super) fn all_but_last(&mut self, node: NodeId) -> NodeId {
        let (&last, leading) = self.shader.children(node).split_last().expect("it has a value");
        leading.iter().for_each(|&part| self.statement(part));
        last
    }

    fn read(&mut self, variable: VariableId, node: NodeId) -> Id {
        match self.binding(variable, node) {
            Binding::Constant(id) | Binding::Value(id) => id,
            Binding::Mask(pointer) => {
                let mask = self.emit(Opcode::Load, Type::UVEC4, &[pointer]);
                self.mask_to_64_bits(mask)
            }
            Binding::Memory(pointer, StorageClass::Function, _) => {
                self.load_local(variable, pointer)
            }
            // `demote` changes the one input that is left out.
            Binding::Memory(_, StorageClass::Input, _)
                if writers(self.shader, node) == Writers::Nobody =>
            {
                self.load_once(variable.index(), node)
            }
            _ => self.load_node(node),
        }
    }

    fn load_node(&mut self, node: NodeId) -> Id {
        let place = self.place(node);
        self.load(&place)
    }

    fn load_once(&mut self, slot: usize, node: NodeId) -> Id {
        self.tables.forward.constant(slot).unwrap_or_else(|| {
            let value = self.load_node(node);
            self.tables.forward.learn(slot, value)
        })
    }

    fn selection(&mut self, node: NodeId) -> Id {
        let shader = self.shader;
        let [base] = self.shader.operands(node);
        if let Some(slot) = self.tables.forward.member(shader, node) {
            return self.load_once(slot, node);
        }
        if self.is_in_memory(node) {
            return self.load_node(node);
        }
        let base = self.typed(base);
        let ty = shader.ty(node);
        match shader.op(node) {
            Op::Swizzle(swizzle) => self.swizzle(base, swizzle),
            Op::Field(index) => self.extract(base.id, ty, index),
            _ => self.element(base, shader.children(node)[1], ty),
        }
    }

    fn element(&mut self, base: Typed, index: NodeId, ty: Type) -> Id {
        let length = self.shader.types.length(base.ty);
        // A pass can leave a constant index out of range. The value is then undefined, but the
        // module must be valid.
        let constant = self.shader.integer(index).and_then(|index| u32::try_from(index).ok());
        if let Some(index) = constant.filter(|&index| Some(index) < length) {
            return self.extract(base.id, ty, index);
        }
        let index = self.value(index);
        if base.ty.is_vector() {
            return self.emit(Opcode::VectorExtractDynamic, ty, &[base.id, index]);
        }
        let whole = self.spill(base.id, base.ty);
        let element = self.element_of(&whole, index);
        self.load(&element)
    }

    #[inline]
    pub(super) fn extract(&mut self, composite: Id, ty: Type, index: u32) -> Id {
        self.emit(Opcode::CompositeExtract, ty, &[composite, index])
    }

    pub(super) fn swizzle(&mut self, vector: Typed, swizzle: Swizzle) -> Id {
        let size = swizzle.size();
        let ty = vector.ty.resized(swizzle.size());
        let [x, y, z, w] = [0, 1, 2, 3].map(|position| swizzle.get(position).into());
        if size == 1 {
            self.extract(vector.id, ty, x)
        } else if ty == vector.ty && swizzle.iter().eq(0..size as u8) {
            vector.id
        } else {
            self.emit(
                Opcode::VectorShuffle,
                ty,
                &[vector.id, vector.id, x, y, z, w][..2 + size as usize],
            )
        }
    }

    fn unary(&mut self, node: NodeId, op: UnaryOp) -> Id {
        let ty = self.shader.ty(node);
        let [operand] = self.shader.operands(node);
        if let Some(step) = op.step() {
            return self.step(node, step, op.is_postfix());
        }
        let operand = self.typed(operand);
        let opcode = match op {
            UnaryOp::Negate if ty.is_float() => Opcode::FNegate,
            UnaryOp::Negate => Opcode::SNegate,
            UnaryOp::Not => Opcode::LogicalNot,
            UnaryOp::BitNot => Opcode::Not,
            UnaryOp::Nonuniform => {
                let copy = self.emit(Opcode::CopyObject, ty, &[operand.id]);
                self.decorate_nonuniform(copy);
                return copy;
            }
            _ => return operand.id,
        };
        self.mark_as(node);
        self.componentwise(opcode, ty, [operand])
    }

    fn step(&mut self, node: NodeId, op: BinaryOp, is_postfix: bool) -> Id {
        let ty = self.shader.ty(node);
        let place = self.place(self.shader.children(node)[0]);
        let before = Typed { id: self.load(&place), ty };
        let one = self.number(ty.resized(1), 1);
        self.mark_as(node);
        let after = self.operate(op, ty, before, Typed { id: one, ty: ty.resized(1) });
        self.store(&place, after);
        if is_postfix { before.id } else { after }
    }

    fn binary(&mut self, node: NodeId, op: BinaryOp) -> Id {
        let [left, right] = self.shader.operands(node);
        let left = self.typed(left);
        let right = self.typed(right);
        self.mark_as(node);
        self.operate(op, self.shader.ty(node), left, right)
    }

    fn assignment(&mut self, node: NodeId, op: Option<BinaryOp>) -> Id {
        let [target, value] = self.shader.operands(node);
        let place = self.place(target);
        let mut value = self.typed(value);
        if let Some(op) = op {
            let before = Typed { id: self.load(&place), ty: self.shader.ty(target) };
            self.mark_as(node);
            value.id = self.operate(op, before.ty, before, value);
        }
        self.store(&place, value.id);
        value.id
    }

    fn logical(&mut self, node: NodeId, op: BinaryOp) -> Id {
        let [left, right] = self.shader.operands(node);
        let left = self.value(left);
        self.short_circuit(left, op == BinaryOp::And, right)
    }

    /// `left && right`, or `left || right`.
    pub(super) fn short_circuit(&mut self, left: Id, is_and: bool, right: NodeId) -> Id {
        if self.is_specializing || self.is_harmless(right) {
            let right = self.value(right);
            return self.emit(
                if is_and { Opcode::LogicalAnd } else { Opcode::LogicalOr },
                Type::BOOL,
                &[left, right],
            );
        }
        let before = self.flow.block;
        let more = self.module.id();
        let merge = self.module.id();
        let (then, otherwise) = if is_and { (more, merge) } else { (merge, more) };
        self.fork(left, then, otherwise, merge);
        let [right, after] = self.arm(more, right, merge);
        self.begin(merge);
        self.emit(Opcode::Phi, Type::BOOL, &[left, before, right, after])
    }

    /// Evaluates `node` from the block `label` on. Gives its value, and the block that leads to
    /// `merge`.
    fn arm(&mut self, label: Id, node: NodeId, merge: Id) -> [Id; 2] {
        self.begin(label);
        let incoming = [self.conditionally(|this| this.value(node)), self.flow.block];
        self.branch(merge);
        incoming
    }

    fn ternary(&mut self, node: NodeId) -> Id {
        let ty = self.shader.ty(node);
        let [condition, then, otherwise] = self.shader.operands(node);
        let condition = self.typed(condition);
        if self.is_specializing
            || self.can_select(ty) && self.is_harmless(then) && self.is_harmless(otherwise)
        {
            let arms = [self.value(then), self.value(otherwise)];
            let condition = if self.module.version >= Version::V1_4 {
                condition.id
            } else {
                self.widen(condition, ty.rows())
            };
            self.mark_as(node);
            return self.compute(Opcode::Select, ty, &[condition, arms[0], arms[1]]);
        }
        let [first, second, merge] = [(); 3].map(|()| self.module.id());
        self.fork(condition.id, first, second, merge);
        let incoming = [self.arm(first, then, merge), self.arm(second, otherwise, merge)];
        self.begin(merge);
        self.mark_as(node);
        if ty == Type::VOID { 0 } else { self.compute(Opcode::Phi, ty, incoming.as_flattened()) }
    }

    fn can_select(&self, ty: Type) -> bool {
        (ty.is_scalar() || ty.is_vector()) && !self.workarounds.branch_for_select
    }

    /// Whether `node` is short, takes no branch, and can do no harm where GLSL would not evaluate
    /// it.
    pub(super) fn is_harmless(&self, node: NodeId) -> bool {
        let shader = self.shader;
        let is_harmless = |part: NodeId| match (shader.op(part), shader.children(part)) {
            (Op::Constant(_) | Op::Swizzle(_), _) => true,
            (Op::Symbol(_) | Op::Field(_), _) => writers(shader, part) < Writers::Aliases,
            (Op::Index, &[base, index]) => {
                shader.constant(index).is_some()
                    && shader.types.block(shader.ty(base)).is_none()
                    && matches!(shader.types.element(shader.ty(base)), Some((_, Length::Fixed(_))))
            }
            (Op::Unary(op), _) => op.step().is_none(),
            (Op::Binary(BinaryOp::Divide | BinaryOp::Remainder), _) => shader.ty(part).is_float(),
            (Op::Binary(_), &[left, _]) => shader.ty(left).is_numeric(),
            (Op::Ternary, _) => self.can_select(shader.ty(part)),
            (Op::Construct, _) => shader.ty(part).is_numeric(),
            _ => false,
        };
        shader
            .descendants(node)
            .enumerate()
            .all(|(count, part)| count < MOST_SPECULATED && is_harmless(part))
    }

    fn length(&mut self, node: NodeId) -> Id {
        let shader = self.shader;
        let [array] = self.shader.operands(node);
        let length = shader
            .types
            .element(shader.ty(array))
            .and_then(|(_, length)| self.array_length(length));
        let length = match (length, shader.op(array)) {
            (Some(length), _) => {
                if has_side_effects(shader, array) {
                    _ = if self.is_in_memory(array) {
                        self.place(array).pointer
                    } else {
                        self.value(array)
                    };
                }
                length
            }
            (None, Op::Field(member)) => {
                let block = self.block_place(shader.children(array)[0]);
                Typed {
                    id: self.emit(Opcode::ArrayLength, Type::UINT, &[block.pointer, member]),
                    ty: Type::UINT,
                }
            }
            (None, _) => {
                return self
                    .refuse(shader.span(node), "only the host knows the length of this array");
            }
        };
        self.mark_as(node);
        self.convert(length, Scalar::Int)
    }
}
