//! Conversions among the scalar types, and how each is encoded.

use std::cmp::Ordering;

use crate::tree::{Scalar, Value};

const HALF_MAX: f64 = 65504.0;
const HALF_FRACTION_BITS: i32 = 10;
const HALF_MIN_EXPONENT: i32 = -14;
const HALF_SIGN: u64 = 0x8000;
const HALF_INFINITY: u64 = 0x7c00;
const HALF_NAN: u64 = 0x7e00;

/// What the constructor of `scalar` makes of `value` (GLSL 4.60, 5.4.1).
///
/// An integer keeps its low bits. A floating-point number that an integer type cannot hold
/// saturates, except that a negative one becomes unsigned by way of the signed type.
#[inline]
pub fn convert(value: Value, scalar: Scalar) -> Value {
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
    match (Value::zero(scalar), value) {
        (Value::Bool(_), _) => Value::Bool(float(value) != 0.0),
        (Value::Int(_), _) => Value::Int((whole() << spare) as i64 >> spare),
        (Value::Uint(_), _) => Value::Uint(whole() << spare >> spare),
        // By way of a double, a 64-bit integer would be rounded twice.
        (_, Value::Int(int)) if scalar == Scalar::Float => Value::Float((int as f32).into()),
        (_, Value::Uint(uint)) if scalar == Scalar::Float => Value::Float((uint as f32).into()),
        (Value::Float(_), _) => Value::Float(round(float(value), scalar)),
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

/// `None` if either is NaN.
#[inline]
pub(super) fn compare(left: Value, right: Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Float(left), Value::Float(right)) => left.partial_cmp(&right),
        _ => Some(integer(left).cmp(&integer(right))),
    }
}

/// The number of type `scalar` that is nearest to `x`, ties to even.
#[inline]
pub(super) fn round(x: f64, scalar: Scalar) -> f64 {
    match scalar {
        Scalar::Float => (x as f32).into(),
        Scalar::Float16 if x.is_finite() => {
            let step = scale(1.0, half_exponent(x) - HALF_FRACTION_BITS);
            let rounded = (x / step).round_ties_even() * step;
            if rounded.abs() > HALF_MAX { f64::INFINITY.copysign(x) } else { rounded }
        }
        _ => x,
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

fn half_exponent(x: f64) -> i32 {
    if x == 0.0 { HALF_MIN_EXPONENT } else { (exponent(x) - 1).max(HALF_MIN_EXPONENT) }
}

/// The bits of `value` in memory, as a `scalar`.
pub(crate) fn encode(value: Value, scalar: Scalar) -> u64 {
    match (convert(value, scalar), scalar) {
        (Value::Float(x), Scalar::Float) => (x as f32).to_bits().into(),
        (Value::Float(x), Scalar::Float16) => {
            encode_half(x.abs()) | if x.is_sign_negative() { HALF_SIGN } else { 0 }
        }
        (value, _) => value.bits() & u64::MAX >> (u64::BITS - scalar.bits()),
    }
}

/// The `scalar` in the low end of `bits`.
pub(crate) fn decode(bits: u64, scalar: Scalar) -> Value {
    match scalar {
        Scalar::Float => Value::Float(f32::from_bits(bits as u32).into()),
        Scalar::Double => Value::Float(f64::from_bits(bits)),
        Scalar::Float16 if bits & HALF_SIGN == 0 => Value::Float(decode_half(bits % HALF_SIGN)),
        Scalar::Float16 => Value::Float(-decode_half(bits % HALF_SIGN)),
        _ => convert(Value::Uint(bits), scalar),
    }
}

/// The leading bit of a normal number's significand carries into the exponent, so subnormal ones
/// need no case.
fn encode_half(magnitude: f64) -> u64 {
    if !magnitude.is_finite() {
        return if magnitude.is_nan() { HALF_NAN } else { HALF_INFINITY };
    }
    let exponent = half_exponent(magnitude);
    let significand = scale(magnitude, HALF_FRACTION_BITS - exponent) as u64;
    (((exponent - HALF_MIN_EXPONENT) as u64) << HALF_FRACTION_BITS) + significand
}

fn decode_half(bits: u64) -> f64 {
    if bits >= HALF_INFINITY {
        return if bits == HALF_INFINITY { f64::INFINITY } else { f64::NAN };
    }
    let steps = (bits >> HALF_FRACTION_BITS).saturating_sub(1);
    let significand = bits - (steps << HALF_FRACTION_BITS);
    scale(significand as f64, steps as i32 + HALF_MIN_EXPONENT - HALF_FRACTION_BITS)
}
