//! What each operator and built-in function computes.

use super::{Op, Scalar, Type, Types, Value};

/// A value that an operation takes.
#[derive(Clone, Copy, Debug)]
pub struct Operand<'a> {
    /// Its type.
    pub ty: Type,
    /// Its components.
    pub values: &'a [Value],
}

/// Whether the specification defines a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It does.
    Defined,
    /// It does not, for this reason.
    Undefined(&'static str),
}

/// Appends to `out` the components of what `op` makes of `operands`, if it can be computed here.
pub fn operation(_types: &Types, op: Op, _result: Type, operands: &[Operand], out: &mut Vec<Value>) -> Option<Outcome> {
    out.extend_from_slice(operands.last().filter(|_| op == Op::Comma)?.values);
    Some(Outcome::Defined)
}

/// What the constructor of `scalar` makes of `value`.
pub fn convert(value: Value, scalar: Scalar) -> Value {
    let (integer, float) = match value {
        Value::Float(float) => (float as i64, float),
        _ => (value.bits() as i64, value.bits() as i64 as f64),
    };
    match Value::zero(scalar) {
        Value::Bool(_) => Value::Bool(float != 0.0),
        Value::Int(_) => Value::Int(integer),
        Value::Uint(_) => Value::Uint(integer as u64),
        Value::Float(_) => Value::Float(float),
    }
}
