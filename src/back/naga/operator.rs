//! GLSL's operators in terms of naga's, which mix shapes only in products and compare only scalars
//! and vectors.

use naga::{BinaryOperator, Expression, RelationalFunction, UnaryOperator};

use super::builder::{Builder, Typed};
use super::place::Index;
use crate::tree::{BinaryOp, NodeId, Scalar, Type, UnaryOp, Value};

impl Builder<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: Typed) -> Typed {
        let op = match op {
            UnaryOp::Not => return self.not(operand),
            UnaryOp::BitNot => UnaryOperator::BitwiseNot,
            UnaryOp::Negate if operand.ty.is_matrix() => {
                return self.compose_each(operand.ty, operand.ty.columns(), |this, index| {
                    let column = this.part(operand, index);
                    this.unary(op, column)
                });
            }
            UnaryOp::Negate if operand.ty.scalar().is_some_and(Scalar::is_unsigned) => {
                let zero = self.zero(operand.ty);
                return self.binary(BinaryOperator::Subtract, zero, operand, operand.ty);
            }
            UnaryOp::Negate => UnaryOperator::Negate,
            _ => return operand,
        };
        let operand = self.prevent_const_eval(operand);
        self.add(Expression::Unary { op, expr: operand.handle }, operand.ty, &[operand])
    }

    /// `value`, the value of `node`, hidden unless it is a constant whose components `is_harmless`
    /// likes.
    pub(super) fn hide_unless(
        &mut self,
        value: Typed,
        node: NodeId,
        is_harmless: impl Fn(Value) -> bool,
    ) -> Typed {
        let values = self.shader.constant(node);
        if values.is_some_and(|values| values.iter().copied().all(is_harmless)) {
            value
        } else {
            self.prevent_const_eval(value)
        }
    }

    /// The value of `node` as `op` takes it on the right of a `left`.
    pub(super) fn right_operand(&mut self, op: BinaryOp, left: Type, node: NodeId) -> Typed {
        if op.is_shift() {
            let count = self.value_as(node, Scalar::Uint);
            let width = left.scalar().map_or(32, Scalar::bits);
            return self.hide_unless(count, node, |it| it.bits() < width.into());
        }
        let value = self.value(node);
        match op {
            BinaryOp::Divide | BinaryOp::Remainder if left.is_integer() => {
                self.hide_unless(value, node, |it| it.bits() != 0)
            }
            _ => value,
        }
    }

    /// `left op right`, which is of type `ty`.
    pub(super) fn operator(&mut self, op: BinaryOp, left: Typed, right: Typed, ty: Type) -> Typed {
        let operator = match op {
            BinaryOp::Multiply => return self.binary(BinaryOperator::Multiply, left, right, ty),
            BinaryOp::Equal => return self.equal(left, right),
            BinaryOp::NotEqual if left.ty.is_scalar() => return self.not_equal(left, right),
            BinaryOp::NotEqual => {
                let equal = self.equal(left, right);
                return self.not(equal);
            }
            BinaryOp::Divide => BinaryOperator::Divide,
            BinaryOp::Remainder => BinaryOperator::Modulo,
            BinaryOp::Add => BinaryOperator::Add,
            BinaryOp::Subtract => BinaryOperator::Subtract,
            BinaryOp::ShiftLeft => BinaryOperator::ShiftLeft,
            BinaryOp::ShiftRight => BinaryOperator::ShiftRight,
            BinaryOp::Less => BinaryOperator::Less,
            BinaryOp::Greater => BinaryOperator::Greater,
            BinaryOp::LessEqual => BinaryOperator::LessEqual,
            BinaryOp::GreaterEqual => BinaryOperator::GreaterEqual,
            BinaryOp::BitAnd | BinaryOp::And => BinaryOperator::And,
            BinaryOp::BitOr | BinaryOp::Or => BinaryOperator::InclusiveOr,
            BinaryOp::BitXor => BinaryOperator::ExclusiveOr,
            BinaryOp::Xor => BinaryOperator::NotEqual,
        };
        if ty.is_matrix() && left.ty == right.ty && op != BinaryOp::Divide {
            return self.binary(operator, left, right, ty);
        }
        self.by_component(operator, left, right, ty)
    }

    /// `operator` on each pair of components, where a scalar stands for all.
    pub(super) fn by_component(
        &mut self,
        operator: BinaryOperator,
        left: Typed,
        right: Typed,
        ty: Type,
    ) -> Typed {
        let [left, right] = [left, right].map(|operand| self.splat(operand, ty.rows()));
        if !ty.is_matrix() {
            return self.binary(operator, left, right, ty);
        }
        self.compose_each(ty, ty.columns(), |this, index| {
            let [left, right] =
                [left, right].map(|it| if it.ty.is_matrix() { this.part(it, index) } else { it });
            this.binary(operator, left, right, ty.column())
        })
    }

    /// `!=` for each component. naga's SPIR-V writer makes its own false for a NaN.
    pub(super) fn not_equal(&mut self, left: Typed, right: Typed) -> Typed {
        let ty = left.ty.with_scalar(Scalar::Bool);
        if !left.ty.is_float() {
            return self.binary(BinaryOperator::NotEqual, left, right, ty);
        }
        let equal = self.binary(BinaryOperator::Equal, left, right, ty);
        self.not(equal)
    }

    /// `all` or `any`, of a vector or a scalar.
    pub(super) fn reduce(&mut self, fun: RelationalFunction, value: Typed) -> Typed {
        if value.ty.is_scalar() {
            return value;
        }
        self.add(Expression::Relational { fun, argument: value.handle }, Type::BOOL, &[value])
    }

    pub(super) fn equal(&mut self, left: Typed, right: Typed) -> Typed {
        let ty = left.ty;
        let count = self.shader.types.part_count(left.ty);
        let equal_parts = |this: &mut Self, index: Index| {
            let left = this.part_at(left, index);
            let right = this.part_at(right, index);
            this.equal(left, right)
        };
        if ty.is_numeric() && !ty.is_matrix() {
            let each =
                self.binary(BinaryOperator::Equal, left, right, ty.with_scalar(Scalar::Bool));
            self.reduce(RelationalFunction::All, each)
        } else if self.has_failed() {
            self.placeholder(Type::BOOL)
        } else if ty.is_array() {
            let result = self.temporary(Type::BOOL);
            let yes = self.boolean(true);
            self.store(result, yes);
            self.for_each_index(count, |this, index| {
                let equal = equal_parts(this, index);
                this.unless(equal, |this| this.store(result, equal));
            });
            self.load(result)
        } else {
            let first = equal_parts(self, Index::Fixed(0));
            (1..count).fold(first, |so_far, index| {
                let next = equal_parts(self, Index::Fixed(index));
                self.binary(BinaryOperator::LogicalAnd, so_far, next, Type::BOOL)
            })
        }
    }
}
