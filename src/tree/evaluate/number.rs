//! Conversions among the scalar types, and how each is encoded.

use super::format::Format;
use crate::tree::{Scalar, Value};

/// What the constructor of `scalar` makes of `value` (GLSL 4.60, 5.4.1).
///
/// An integer keeps its low bits. A floating-point number that an integer type cannot hold
/// saturates, except that a negative one becomes unsigned by way of the signed type.
#[inline(always)]
pub fn convert(value: Value, scalar: Scalar) -> Value {
    match (value, scalar) {
        (Value::Float(x), Scalar::Float) => Value::Float(round(x, scalar)),
        // By way of a double, a 64-bit integer would be rounded twice.
        (Value::Int(x), Scalar::Float) => Value::Float((x as f32).into()),
        (Value::Uint(x), Scalar::Float) => Value::Float((x as f32).into()),
        (Value::Uint(x), Scalar::Int) => Value::Int((x as i32).into()),
        (Value::Uint(x), Scalar::Uint) => Value::Uint((x as u32).into()),
        (Value::Uint(x), Scalar::Bool) => Value::Bool(x != 0),
        (_, Scalar::Bool) => Value::Bool(float(value) != 0.0),
        _ => convert_number(value, scalar),
    }
}

/// The conversions that are too rare, or too long, to stand in line.
fn convert_number(value: Value, scalar: Scalar) -> Value {
    let spare = u64::BITS - scalar.bits();
    let whole = || match value {
        Value::Float(float) => {
            let widest_max = if scalar.is_signed() { i64::MAX as u64 } else { u64::MAX };
            let min = i128::from(i64::MIN >> spare);
            let max = i128::from(widest_max >> spare);
            (float as i128).clamp(min, max) as u64
        }
        _ => value.bits(),
    };
    match Value::zero(scalar) {
        Value::Int(_) => Value::Int((whole() << spare) as i64 >> spare),
        Value::Uint(_) => Value::Uint(whole() << spare >> spare),
        _ => Value::Float(round(float(value), scalar)),
    }
}

/// The number that `value` is, or for a `bool` 0 or 1.
#[inline]
pub fn float(value: Value) -> f64 {
    match value {
        Value::Float(float) => float,
        Value::Int(int) => int as f64,
        _ => value.bits() as f64,
    }
}

#[inline]
pub(super) fn integer(value: Value) -> i128 {
    match value {
        Value::Float(float) => (float as i64).into(),
        Value::Int(int) => int.into(),
        _ => value.bits().into(),
    }
}

/// The number of type `scalar` that is nearest to `x`, ties to even.
#[inline]
pub(super) fn round(x: f64, scalar: Scalar) -> f64 {
    match scalar {
        Scalar::Float => (x as f32).into(),
        _ => Format::of(scalar).map_or(x, |format| format.decode(format.encode(x))),
    }
}

/// `x` times two to the `exponent`, in steps that cannot overflow before the product does.
pub(super) fn scale(x: f64, exponent: i32) -> f64 {
    let power = |exponent: i32| {
        f64::from_bits(((exponent + f64::MAX_EXP - 1) as u64) << (f64::MANTISSA_DIGITS - 1))
    };
    let exponent = exponent.clamp(-3000, 3000);
    x * power(exponent / 3) * power(exponent / 3) * power(exponent - exponent / 3 * 2)
}

/// The exponent that leaves a significand from 0.5 up to 1, or 0 if there is none.
pub(super) fn exponent(x: f64) -> i32 {
    if x.is_normal() {
        (x.abs().to_bits() >> (f64::MANTISSA_DIGITS - 1)) as i32 + f64::MIN_EXP - 1
    } else if x.is_subnormal() {
        exponent(scale(x, 64)) - 64
    } else {
        0
    }
}

/// The bits of `value` in memory, as a `scalar`.
pub(crate) fn encode(value: Value, scalar: Scalar) -> u64 {
    match (convert(value, scalar), Format::of(scalar)) {
        (Value::Float(x), Some(format)) => format.encode(x),
        (Value::Float(x), None) if scalar == Scalar::Float => (x as f32).to_bits().into(),
        (value, _) => value.bits() & u64::MAX >> (u64::BITS - scalar.bits()),
    }
}

/// The `scalar` in the low end of `bits`.
pub(crate) fn decode(bits: u64, scalar: Scalar) -> Value {
    match (scalar, Format::of(scalar)) {
        (_, Some(format)) => Value::Float(format.decode(bits % (1 << scalar.bits()))),
        (Scalar::Float, _) => Value::Float(f32::from_bits(bits as u32).into()),
        (Scalar::Double, _) => Value::Float(f64::from_bits(bits)),
        _ => convert(Value::Uint(bits), scalar),
    }
}
