//! The unary and binary operators (GLSL 4.60, 5.9).

use std::cmp::Ordering;

use super::number::compare;
use super::{Evaluation, Operand};
use crate::tree::{BinaryOp, UnaryOp, Value};

pub(super) const DIVISION_BY_ZERO: &str = "division by zero";

impl Evaluation<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp) -> Option<()> {
        match op {
            UnaryOp::Plus | UnaryOp::Nonuniform => self.copy(self.operands.first()?.values),
            UnaryOp::Negate if self.result.is_float() => self.floats(&|_, [x]| -x),
            UnaryOp::Negate => self.integers(&|_, [x]| -x),
            UnaryOp::Not => self.integers(&|_, [x]| x ^ 1),
            UnaryOp::BitNot => self.integers(&|_, [x]| !x),
            UnaryOp::PreIncrement
            | UnaryOp::PreDecrement
            | UnaryOp::PostIncrement
            | UnaryOp::PostDecrement => None,
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Option<()> {
        let is_product =
            |matrix: Operand, other: Operand| matrix.ty.is_matrix() && !other.ty.is_scalar();
        match op {
            BinaryOp::Equal => self.push(Value::Bool(left.values == right.values)),
            BinaryOp::NotEqual => self.push(Value::Bool(left.values != right.values)),
            _ if op.is_ordering() => self.comparison(op),
            BinaryOp::Multiply if is_product(left, right) || is_product(right, left) => {
                self.product(left, right)
            }
            _ if self.result.is_float() => self.float_arithmetic(op),
            _ => self.integer_arithmetic(op),
        }
    }

    /// Compares component by component. A NaN is unequal to everything, and neither less nor
    /// greater.
    pub(super) fn comparison(&mut self, op: BinaryOp) -> Option<()> {
        let holds = match op {
            BinaryOp::Less => Ordering::is_lt,
            BinaryOp::Greater => Ordering::is_gt,
            BinaryOp::LessEqual => Ordering::is_le,
            BinaryOp::GreaterEqual => Ordering::is_ge,
            BinaryOp::Equal => Ordering::is_eq,
            BinaryOp::NotEqual => Ordering::is_ne,
            _ => return None,
        };
        self.each(&|_, [x, y]| match compare(x, y) {
            Some(ordering) => Value::Bool(holds(ordering)),
            None => Value::Bool(op == BinaryOp::NotEqual),
        })
    }

    fn float_arithmetic(&mut self, op: BinaryOp) -> Option<()> {
        match op {
            BinaryOp::Add => self.floats(&|_, [x, y]| x + y),
            BinaryOp::Subtract => self.floats(&|_, [x, y]| x - y),
            BinaryOp::Multiply => self.floats(&|_, [x, y]| x * y),
            BinaryOp::Divide => self.floats(&|this, [x, y]| {
                this.undefined_if(y == 0.0, DIVISION_BY_ZERO);
                x / y
            }),
            _ => None,
        }
    }

    fn integer_arithmetic(&mut self, op: BinaryOp) -> Option<()> {
        let width = i128::from(self.width()?);
        match op {
            BinaryOp::Add => self.integers(&|_, [x, y]| x + y),
            BinaryOp::Subtract => self.integers(&|_, [x, y]| x - y),
            BinaryOp::Multiply => self.integers(&|_, [x, y]| x.wrapping_mul(y)),
            // Division by zero sets every bit, as Direct3D requires of a GPU.
            BinaryOp::Divide => self.integers(&|this, [x, y]| {
                this.undefined_if(y == 0, DIVISION_BY_ZERO);
                x.checked_div(y).unwrap_or(-1)
            }),
            BinaryOp::Remainder => self.integers(&|this, [x, y]| {
                this.undefined_if(y == 0, DIVISION_BY_ZERO);
                this.undefined_if(x < 0 || y < 0, "a negative operand of `%`");
                x.checked_rem(y).unwrap_or(-1)
            }),
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => self.integers(&|this, [x, count]| {
                this.undefined_if(!(0..width).contains(&count), "a shift out of range");
                let count = count & (width - 1);
                if op == BinaryOp::ShiftLeft { x << count } else { x >> count }
            }),
            BinaryOp::BitAnd | BinaryOp::And => self.integers(&|_, [x, y]| x & y),
            BinaryOp::BitXor | BinaryOp::Xor => self.integers(&|_, [x, y]| x ^ y),
            BinaryOp::BitOr | BinaryOp::Or => self.integers(&|_, [x, y]| x | y),
            _ => None,
        }
    }
}
