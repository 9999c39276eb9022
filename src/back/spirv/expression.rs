//! Expressions. Operands are evaluated from left to right, and each is read before the next is
//! evaluated.

use spirv::{Op as Opcode, StorageClass};

use super::access::is_identity;
use super::forward::SlotId;
use super::module::{Id, NO_ID};
use super::variable::Definition;
use super::version::Version;
use super::{Emitter, Typed};
use crate::back::speculation::can_speculate;
use crate::tree::{
    BinaryOp, NodeId, Op, Scalar, Swizzle, Type, UnaryOp, VariableId, Writers, has_side_effects,
    writers,
};

/// The most nodes that are evaluated needlessly to save a branch.
const MAX_SPECULATED_NODES: usize = 12;

/// One way into an `OpPhi`.
struct Incoming {
    value: Id,
    block: Id,
}

impl Emitter<'_> {
    pub(super) fn value(&mut self, node: NodeId) -> Id {
        let shader = self.shader;
        match shader.op(node) {
            Op::Constant(values) => {
                let ty = shader.ty(node);
                let values = shader.values(values, ty);
                if ty.scalar().is_some_and(|scalar| scalar.bits() < 32) {
                    return self.narrow_constant(node, values);
                }
                self.constant(ty, values)
            }
            Op::Symbol(variable) => self.read(variable, node),
            Op::Swizzle(_) | Op::Index | Op::Field(_) => self.selection(node),
            Op::Unary(op) => self.unary(node, op),
            Op::Binary(op) => self.binary(node, op),
            Op::Assign(op) => self.assignment(node, op),
            Op::Ternary => self.ternary(node),
            Op::Length => self.length(node),
            Op::Call(function) => self.call(node, function),
            Op::Callback(function) => self.callback(node, function),
            Op::Builtin(overload) => self.builtin_call(node, overload),
            Op::Construct => self.construct(node),
            Op::Comma | Op::Sequence => {
                let last = self.all_but_last(node);
                self.value(last)
            }
            Op::Text(text) => self.format_string(text),
            Op::CallSubroutine(_) => self.reject(shader.span(node), "Vulkan has no subroutines"),
            Op::Empty
            | Op::Block
            | Op::Declaration(_)
            | Op::If
            | Op::Switch
            | Op::Case
            | Op::Default
            | Op::Loop(_)
            | Op::Return
            | Op::Jump(_)
            | Op::Function(_)
            | Op::Unit => self.reject(shader.span(node), "expected an expression"),
        }
    }

    #[inline]
    pub(super) fn typed(&mut self, node: NodeId) -> Typed {
        Typed { id: self.value(node), ty: self.shader.ty(node) }
    }

    /// Evaluates `nodes` onto the stack. Returns where they start.
    pub(super) fn push_values(&mut self, nodes: &[NodeId]) -> usize {
        let start = self.stack_top();
        for &node in nodes {
            let value = self.value(node);
            self.push(value);
        }
        start
    }

    /// Writes the leading children of a comma or a sequence, and returns the last.
    pub(super) fn all_but_last(&mut self, node: NodeId) -> NodeId {
        let (&last, leading) = self.shader.children(node).split_last().expect("it has a value");
        self.statements(leading);
        last
    }

    fn read(&mut self, variable: VariableId, node: NodeId) -> Id {
        match self.definition(variable, node) {
            Definition::Constant(id) | Definition::Value(id) => id,
            Definition::WideMask(pointer) => {
                let mask = self.emit(Opcode::Load, Type::UVEC4, &[pointer]);
                self.mask_to_64_bits(mask)
            }
            Definition::Memory { pointer, class: StorageClass::Function, .. } => {
                self.load_local(variable, pointer)
            }
            // One input does have a writer: `demote` sets `gl_HelperInvocation`.
            Definition::Memory { class: StorageClass::Input, .. }
                if writers(self.shader, node) == Writers::Nobody =>
            {
                self.load_once(variable.into(), node)
            }
            _ => self.load_node(node),
        }
    }

    fn load_node(&mut self, node: NodeId) -> Id {
        let lvalue = self.lvalue(node);
        self.load(&lvalue)
    }

    fn load_once(&mut self, slot: SlotId, node: NodeId) -> Id {
        if let Some(value) = self.tables.forward.read_only_value(slot) {
            return value;
        }
        let value = self.load_node(node);
        self.tables.forward.remember(slot, value);
        value
    }

    fn selection(&mut self, node: NodeId) -> Id {
        let shader = self.shader;
        if let Some(slot) = self.tables.forward.member_slot(shader, node) {
            return self.load_once(slot, node);
        }
        if self.is_read_through_pointer(node) {
            return self.load_node(node);
        }
        let [base] = shader.operands(node);
        let base = self.typed(base);
        let ty = shader.ty(node);
        match shader.op(node) {
            Op::Swizzle(swizzle) => self.swizzle(base, swizzle),
            Op::Field(index) => self.extract(base.id, ty, index),
            _ => {
                let [_, index] = shader.operands(node);
                self.element(base, index, ty)
            }
        }
    }

    fn element(&mut self, base: Typed, index: NodeId, ty: Type) -> Id {
        // A pass can leave a constant index out of range. The value is then undefined, but the
        // module must be valid, so such an index is treated as a computed one.
        if let Some(index) = self.shader.integer(index)
            && let Ok(index) = u32::try_from(index)
            && self.shader.types.length(base.ty).is_none_or(|length| index < length)
        {
            return self.extract(base.id, ty, index);
        }
        let index = self.value(index);
        if base.ty.stand_in().is_vector() {
            return self.emit(Opcode::VectorExtractDynamic, ty, &[base.id, index]);
        }
        let whole = self.spill(base.id, base.ty);
        let element = self.element_of(&whole, index);
        self.load(&element)
    }

    /// The part at `index` of `composite`. The part's type is `ty`.
    pub(super) fn extract(&mut self, composite: Id, ty: Type, index: u32) -> Id {
        self.emit(Opcode::CompositeExtract, ty, &[composite, index])
    }

    pub(super) fn swizzle(&mut self, vector: Typed, swizzle: Swizzle) -> Id {
        let ty = vector.ty.resized(swizzle.size());
        let component = |position| u32::from(swizzle.get(position));
        if swizzle.size() == 1 {
            self.extract(vector.id, ty, component(0))
        } else if ty == vector.ty && is_identity(swizzle) {
            vector.id
        } else {
            let components = [component(0), component(1), component(2), component(3)];
            self.shuffle(ty, vector.id, vector.id, components)
        }
    }

    /// A vector of type `ty`, with as many of `components` as it has room for. They count through
    /// `first`, and then on through `second`.
    pub(super) fn shuffle(&mut self, ty: Type, first: Id, second: Id, components: [u32; 4]) -> Id {
        let [x, y, z, w] = components;
        let operands = [first, second, x, y, z, w];
        self.emit(Opcode::VectorShuffle, ty, &operands[..2 + ty.rows() as usize])
    }

    fn unary(&mut self, node: NodeId, op: UnaryOp) -> Id {
        let ty = self.shader.ty(node);
        let [operand] = self.shader.operands(node);
        let opcode = match op {
            UnaryOp::Negate if ty.stand_in().is_float() => Opcode::FNegate,
            UnaryOp::Negate => Opcode::SNegate,
            UnaryOp::Not => Opcode::LogicalNot,
            UnaryOp::BitNot => Opcode::Not,
            UnaryOp::Plus => return self.value(operand),
            UnaryOp::PreIncrement | UnaryOp::PostIncrement => {
                return self.step(node, BinaryOp::Add, op.is_postfix());
            }
            UnaryOp::PreDecrement | UnaryOp::PostDecrement => {
                return self.step(node, BinaryOp::Subtract, op.is_postfix());
            }
            UnaryOp::Nonuniform => {
                let value = self.value(operand);
                let copy = self.emit(Opcode::CopyObject, ty, &[value]);
                self.decorate_nonuniform(copy);
                return copy;
            }
        };
        let operand = self.typed(operand);
        self.begin_operation(node);
        self.componentwise(opcode, ty, operand, None)
    }

    /// `++` or `--`.
    fn step(&mut self, node: NodeId, op: BinaryOp, is_postfix: bool) -> Id {
        let ty = self.shader.ty(node);
        let [operand] = self.shader.operands(node);
        let target = self.lvalue(operand);
        let before = Typed { id: self.load(&target), ty };
        let component = ty.stand_in().resized(1);
        let one = Typed { id: self.number(component, 1), ty: component };
        self.begin_operation(node);
        let after = self.apply_operator(op, ty, before, one);
        self.store(&target, after);
        if is_postfix { before.id } else { after }
    }

    fn binary(&mut self, node: NodeId, op: BinaryOp) -> Id {
        let [left, right] = self.shader.operands(node);
        let left = self.typed(left);
        if op.short_circuits() {
            return self.short_circuit(op, left.id, right);
        }
        let right = self.typed(right);
        self.begin_operation(node);
        self.apply_operator(op, self.shader.ty(node), left, right)
    }

    fn assignment(&mut self, node: NodeId, op: Option<BinaryOp>) -> Id {
        let [left, right] = self.shader.operands(node);
        let target = self.lvalue(left);
        let right = self.typed(right);
        let value = match op {
            None => right.id,
            Some(op) => {
                let before = Typed { id: self.load(&target), ty: self.shader.ty(left) };
                self.begin_operation(node);
                self.apply_operator(op, before.ty, before, right)
            }
        };
        self.store(&target, value);
        value
    }

    /// `left && right`, or `left || right`.
    pub(super) fn short_circuit(&mut self, op: BinaryOp, left: Id, right: NodeId) -> Id {
        let is_and = op == BinaryOp::And;
        if self.is_specializing || self.can_speculate(right) {
            let opcode = if is_and { Opcode::LogicalAnd } else { Opcode::LogicalOr };
            let right = self.value(right);
            return self.emit(opcode, Type::BOOL, &[left, right]);
        }
        let left_block = self.flow.block;
        let right_block = self.module.new_id();
        let merge = self.module.new_id();
        if is_and {
            self.branch_if(left, right_block, merge, merge);
        } else {
            self.branch_if(left, merge, right_block, merge);
        }
        let right = self.arm(right_block, right, merge);
        self.begin_block(merge);
        self.emit(Opcode::Phi, Type::BOOL, &[left, left_block, right.value, right.block])
    }

    /// Evaluates `node` from the new block `label` on, and then branches to `merge`.
    fn arm(&mut self, label: Id, node: NodeId, merge: Id) -> Incoming {
        self.begin_block(label);
        let value = self.conditionally(|this| this.value(node));
        let block = self.flow.block;
        self.branch(merge);
        Incoming { value, block }
    }

    fn ternary(&mut self, node: NodeId) -> Id {
        let ty = self.shader.ty(node);
        let [condition, then, otherwise] = self.shader.operands(node);
        let condition = self.typed(condition);
        if self.is_specializing
            || self.can_select(ty) && self.can_speculate(then) && self.can_speculate(otherwise)
        {
            return self.ternary_as_select(node, condition);
        }
        let then_block = self.module.new_id();
        let else_block = self.module.new_id();
        let merge = self.module.new_id();
        self.branch_if(condition.id, then_block, else_block, merge);
        let then = self.arm(then_block, then, merge);
        let otherwise = self.arm(else_block, otherwise, merge);
        self.begin_block(merge);
        self.begin_operation(node);
        if ty == Type::VOID {
            return NO_ID;
        }
        self.compute(Opcode::Phi, ty, &[then.value, then.block, otherwise.value, otherwise.block])
    }

    fn ternary_as_select(&mut self, node: NodeId, condition: Typed) -> Id {
        let ty = self.shader.ty(node);
        let [_, then, otherwise] = self.shader.operands(node);
        let then = self.value(then);
        let otherwise = self.value(otherwise);
        // Before SPIR-V 1.4, each component needs a condition of its own.
        let condition = if self.module.version() >= Version::V1_4 {
            condition.id
        } else {
            self.splat(condition, ty.rows())
        };
        self.begin_operation(node);
        self.compute(Opcode::Select, ty, &[condition, then, otherwise])
    }

    fn can_select(&self, ty: Type) -> bool {
        (ty.is_scalar() || ty.is_vector()) && !self.workarounds.branch_for_select
    }

    /// Whether `expression` is short, is written without a branch, and can do no harm where GLSL
    /// would not evaluate it.
    pub(super) fn can_speculate(&self, expression: NodeId) -> bool {
        let shader = self.shader;
        let is_cheap = |node: NodeId| match (shader.op(node), shader.children(node)) {
            // Comparing arrays can take a loop.
            (Op::Binary(_), &[left, _]) => shader.ty(left).is_numeric(),
            (Op::Ternary, _) => self.can_select(shader.ty(node)),
            (Op::Construct, _) => shader.ty(node).is_numeric(),
            (Op::Builtin(_), _) => false,
            _ => true,
        };
        can_speculate(shader, expression, MAX_SPECULATED_NODES, is_cheap)
    }

    fn length(&mut self, node: NodeId) -> Id {
        let shader = self.shader;
        let [array] = shader.operands(node);
        let length = if let Some((_, length)) = shader.types.element(shader.ty(array))
            && let Some(length) = self.array_length(length)
        {
            self.evaluate_for_effects(array);
            length
        } else if shader.ty(array).is_cooperative_matrix() {
            self.evaluate_for_effects(array);
            self.matrix_length(shader.ty(array))
        } else {
            self.runtime_length(array, Type::UINT)
        };
        self.begin_operation(node);
        self.convert(length, Scalar::Int)
    }

    /// The length of `array`, which ends a block, as a `ty`.
    pub(super) fn runtime_length(&mut self, array: NodeId, ty: Type) -> Typed {
        let shader = self.shader;
        let id = if let Op::Field(member) = shader.op(array) {
            let [block] = shader.operands(array);
            let block = self.block_lvalue(block);
            self.emit(Opcode::ArrayLength, ty, &[block.pointer, member])
        } else {
            self.reject(shader.span(array), "only the host knows the length of this array")
        };
        Typed { id, ty }
    }

    /// Keeps the side effects of `array`, and avoids loading it.
    fn evaluate_for_effects(&mut self, array: NodeId) {
        if !has_side_effects(self.shader, array) {
            return;
        }
        if self.is_read_through_pointer(array) {
            self.lvalue(array);
        } else {
            self.value(array);
        }
    }
}
