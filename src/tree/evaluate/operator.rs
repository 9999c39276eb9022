//! The unary and binary operators (GLSL 4.60, 5.9).

use super::componentwise::Rule::{self, Floats, Integers};
use super::componentwise::{Scope, for_either};
use super::{Evaluation, Operand};
use crate::tree::{BinaryOp, Type, UnaryOp, Value};

pub(super) const DIVISION_BY_ZERO: &str = "division by zero";

pub(super) fn unary(op: UnaryOp, is_float: bool) -> Option<Rule> {
    Some(match op {
        UnaryOp::Negate => for_either!(is_float, |_, [x, ..]| -x),
        UnaryOp::Not => Integers(|_, [x, ..]| x ^ 1),
        UnaryOp::BitNot => Integers(|_, [x, ..]| !x),
        UnaryOp::Plus
        | UnaryOp::Nonuniform
        | UnaryOp::PreIncrement
        | UnaryOp::PreDecrement
        | UnaryOp::PostIncrement
        | UnaryOp::PostDecrement => return None,
    })
}

pub(super) fn binary(op: BinaryOp, left: Type, right: Type, is_float: bool) -> Option<Rule> {
    match op {
        BinaryOp::Equal | BinaryOp::NotEqual if !left.is_scalar() => None,
        BinaryOp::Multiply if is_product(left, right) => None,
        _ if op.is_ordering() || op.is_equality() => comparison(op, is_float),
        _ if is_float => float_arithmetic(op),
        _ => integer_arithmetic(op),
    }
}

/// Whether `*` is that of linear algebra.
fn is_product(left: Type, right: Type) -> bool {
    left.is_matrix() && !right.is_scalar() || right.is_matrix() && !left.is_scalar()
}

/// A NaN is unequal to everything, and neither less nor greater.
pub(super) fn comparison(op: BinaryOp, is_float: bool) -> Option<Rule> {
    Some(match op {
        BinaryOp::Less => for_either!(is_float, |_, [x, y, _]| (x < y).into()),
        BinaryOp::Greater => for_either!(is_float, |_, [x, y, _]| (x > y).into()),
        BinaryOp::LessEqual => for_either!(is_float, |_, [x, y, _]| (x <= y).into()),
        BinaryOp::GreaterEqual => for_either!(is_float, |_, [x, y, _]| (x >= y).into()),
        BinaryOp::Equal => for_either!(is_float, |_, [x, y, _]| (x == y).into()),
        BinaryOp::NotEqual => for_either!(is_float, |_, [x, y, _]| (x != y).into()),
        _ => return None,
    })
}

pub(super) fn float_arithmetic(op: BinaryOp) -> Option<Rule> {
    Some(Floats(match op {
        BinaryOp::Add => |_, [x, y, _]| x + y,
        BinaryOp::Subtract => |_, [x, y, _]| x - y,
        BinaryOp::Multiply => |_, [x, y, _]| x * y,
        BinaryOp::Divide => |scope, [x, y, _]| {
            scope.undefined_if(y == 0.0, DIVISION_BY_ZERO);
            x / y
        },
        _ => return None,
    }))
}

fn integer_arithmetic(op: BinaryOp) -> Option<Rule> {
    Some(Integers(match op {
        BinaryOp::Add => |_, [x, y, _]| x + y,
        BinaryOp::Subtract => |_, [x, y, _]| x - y,
        BinaryOp::Multiply => |_, [x, y, _]| x.wrapping_mul(y),
        // Division by zero sets every bit, as Direct3D requires of a GPU.
        BinaryOp::Divide => |scope, [x, y, _]| {
            scope.undefined_if(y == 0, DIVISION_BY_ZERO);
            x.checked_div(y).unwrap_or(-1)
        },
        BinaryOp::Remainder => |scope, [x, y, _]| {
            scope.undefined_if(y == 0, DIVISION_BY_ZERO);
            scope.undefined_if(x < 0 || y < 0, "a negative operand of `%`");
            x.checked_rem(y).unwrap_or(-1)
        },
        BinaryOp::ShiftLeft => |scope, [x, count, _]| x << shift(scope, count),
        BinaryOp::ShiftRight => |scope, [x, count, _]| x >> shift(scope, count),
        BinaryOp::BitAnd | BinaryOp::And => |_, [x, y, _]| x & y,
        BinaryOp::BitXor | BinaryOp::Xor => |_, [x, y, _]| x ^ y,
        BinaryOp::BitOr | BinaryOp::Or => |_, [x, y, _]| x | y,
        _ => return None,
    }))
}

/// By how many bits a shift of `count` moves.
fn shift(scope: &mut Scope, count: i128) -> i128 {
    let width = i128::from(scope.scalar.bits());
    scope.undefined_if(!(0..width).contains(&count), "a shift out of range");
    count & (width - 1)
}

impl Evaluation<'_> {
    /// The operators that take their operands whole.
    pub(super) fn binary(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Option<()> {
        match op {
            BinaryOp::Equal => self.push(Value::Bool(left.values == right.values)),
            BinaryOp::NotEqual => self.push(Value::Bool(left.values != right.values)),
            BinaryOp::Multiply if is_product(left.ty, right.ty) => self.product(left, right),
            _ => None,
        }
    }
}
