//! Expressions, evaluated from left to right. What has side effects becomes statements.

use naga::{BinaryOperator, Expression};

use super::builder::{Builder, Typed};
use super::place::Reference;
use crate::tree::{BinaryOp, Length, NodeId, Op, Scalar, Type, UnaryOp};

impl Builder<'_> {
    pub(super) fn value(&mut self, node: NodeId) -> Typed {
        self.at(self.shader.span(node), |this| this.operation(node))
    }

    fn operation(&mut self, node: NodeId) -> Typed {
        let shader = self.shader;
        let ty = self.shader.ty(node);
        match (shader.op(node), shader.children(node)) {
            (Op::Constant(id), _) => self.constant(ty, shader.values(id, ty)),
            (Op::Symbol(_) | Op::Index | Op::Field(_) | Op::Swizzle(_), _) => {
                let reference = self.reference(node);
                self.read(reference)
            }
            (Op::Unary(op), &[operand]) => self.unary_operation(op, operand),
            (Op::Binary(op), &[left, right]) if op.short_circuits() => {
                self.short_circuit(op, left, right)
            }
            (Op::Binary(op), &[left, right]) => {
                let left = self.value(left);
                let right = self.right_operand(op, left.ty, right);
                self.operator(op, left, right, ty)
            }
            (Op::Assign(op), &[target, value]) => self.assign(op, target, value),
            (Op::Ternary, _) => self.ternary(node),
            (Op::Length, &[array]) => self.length(array),
            (Op::Construct, arguments) => self.construct(ty, arguments),
            (Op::Comma | Op::Sequence, &[ref before @ .., last]) => {
                before.iter().for_each(|&statement| self.statement(statement));
                self.value(last)
            }
            (Op::Call(callee), _) => {
                self.call(node, callee).unwrap_or_else(|| self.placeholder(ty))
            }
            (Op::Builtin(_), _) => self.builtin(node).unwrap_or_else(|| self.placeholder(ty)),
            _ => self.refuse_value("subroutines", ty),
        }
    }

    fn unary_operation(&mut self, op: UnaryOp, operand: NodeId) -> Typed {
        let Some(step) = op.step() else {
            let operand = self.value(operand);
            return self.unary(op, operand);
        };
        let target = self.reference(operand);
        let old = self.read(target);
        let one = self.number(old.ty.resized(1), 1.0);
        let new = self.operator(step, old, one, old.ty);
        self.write(operand, target, new);
        if op.is_postfix() { old } else { new }
    }

    fn assign(&mut self, op: Option<BinaryOp>, target: NodeId, value: NodeId) -> Typed {
        let variable = self.shader.symbol(target);
        let ty = self.shader.ty(target);
        if let (None, Some(variable)) = (op, variable) {
            let value = self.value(value);
            self.set(variable, value);
            return value;
        }
        // The reference of a whole variable may be its value, which the right operand can still
        // change.
        let place = variable.is_none().then(|| self.reference(target));
        let right = match op {
            None => self.value(value),
            Some(op) => self.right_operand(op, ty, value),
        };
        let reference = place.unwrap_or_else(|| self.reference(target));
        let value = match op {
            None => right,
            Some(op) => {
                let old = self.read(reference);
                self.operator(op, old, right, ty)
            }
        };
        self.write(target, reference, value);
        value
    }

    fn write(&mut self, target: NodeId, reference: Reference, value: Typed) {
        match (reference, self.shader.symbol(target)) {
            (Reference::Place(place), _) => self.store(place, value),
            (Reference::Value(_), Some(variable)) => self.set(variable, value),
            (Reference::Value(_), None) => self.refuse("way to write to this"),
        }
    }

    /// Whether `node` is cheap, and harmless to evaluate where the source would skip it.
    fn is_speculable(&self, node: NodeId) -> bool {
        const MOST_NODES: usize = 24;
        let shader = self.shader;
        shader.descendants(node).enumerate().all(|(count, part)| {
            count < MOST_NODES
                && match shader.op(part) {
                    Op::Constant(_)
                    | Op::Symbol(_)
                    | Op::Field(_)
                    | Op::Swizzle(_)
                    | Op::Construct
                    | Op::Ternary => true,
                    Op::Index => shader.constant(shader.children(part)[1]).is_some(),
                    Op::Unary(op) => op.step().is_none(),
                    Op::Binary(op) => {
                        !matches!(op, BinaryOp::Divide | BinaryOp::Remainder)
                            || shader.ty(part).is_float()
                    }
                    Op::Builtin(overload) => overload.function().is_constant(),
                    _ => false,
                }
        })
    }

    fn short_circuit(&mut self, op: BinaryOp, left: NodeId, right: NodeId) -> Typed {
        let left = self.value(left);
        if self.is_speculable(right) {
            let op = if op == BinaryOp::And {
                BinaryOperator::LogicalAnd
            } else {
                BinaryOperator::LogicalOr
            };
            let right = self.value(right);
            return self.binary(op, left, right, Type::BOOL);
        }
        let result = self.temporary(Type::BOOL);
        self.store(result, left);
        let decide = |this: &mut Self| {
            let right = this.value(right);
            this.store(result, right);
        };
        if op == BinaryOp::And {
            self.when(left, decide)
        } else {
            self.unless(left, decide)
        }
        self.load(result)
    }

    fn ternary(&mut self, node: NodeId) -> Typed {
        let [condition, then, otherwise] = self.shader.operands(node);
        let ty = self.shader.ty(node);
        if ty.is_numeric()
            && !ty.is_matrix()
            && self.is_speculable(then)
            && self.is_speculable(otherwise)
        {
            let [condition, then, otherwise] =
                [self.value(condition), self.value(then), self.value(otherwise)];
            return self.select(condition, then, otherwise);
        }
        let result = self.temporary(ty);
        self.branches(&self.ternary_arms(node), Some(result));
        self.load(result)
    }

    /// `a ? b : c ? d : e` as the children of an `if`.
    pub(super) fn ternary_arms(&self, mut node: NodeId) -> Vec<NodeId> {
        let mut parts = Vec::new();
        while let (Op::Ternary, &[condition, then, otherwise]) =
            (self.shader.op(node), self.shader.children(node))
        {
            parts.extend([condition, then]);
            node = otherwise;
        }
        parts.push(node);
        parts
    }

    fn length(&mut self, array: NodeId) -> Typed {
        let length = self
            .shader
            .types
            .element(self.shader.ty(array))
            .map_or(Length::Unsized, |(_, length)| length);
        if let Some(length) = length.get() {
            self.statement(array);
            return self.number(Type::INT, length.into());
        } else if self.is_array_of_buffers(array) {
            return self.refuse_value("way to ask for the length of a binding array", Type::INT);
        }
        let pointer = self.place(array).pointer;
        let length = self.add_pinned(Expression::ArrayLength(pointer), Type::UINT);
        self.convert(length, Scalar::Int)
    }
}
