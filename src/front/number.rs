//! The value of a number's text.

use crate::tree::{Scalar, Value, evaluate};

pub(super) struct Number {
    pub scalar: Scalar,
    pub value: Value,
    pub has_suffix: bool,
    /// It does not fit its type, and has been made the largest value that does.
    pub overflows: bool,
}

/// `None` if `text` is no number.
#[inline]
pub(super) fn parse(text: &str) -> Option<Number> {
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        bytes if bytes.iter().any(|byte| matches!(byte, b'.' | b'e' | b'E')) => return float(text),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    let (digits, suffix) = digits.split_at(digits.bytes().take_while(|&it| char::from(it).is_digit(radix)).count());
    let scalar = match suffix {
        _ if digits.is_empty() => return None,
        "" => Scalar::Int,
        "u" | "U" => Scalar::Uint,
        "l" | "L" => Scalar::Int64,
        "ul" | "UL" => Scalar::Uint64,
        "s" | "S" => Scalar::Int16,
        "us" | "US" => Scalar::Uint16,
        _ => return None,
    };
    // A literal gives a bit pattern, so a signed one may use the sign bit (ESSL 3.00, 4.1.3).
    let all_ones = u64::MAX >> (64 - scalar.bits());
    let bits = u64::from_str_radix(digits, radix).ok().filter(|&bits| bits <= all_ones);
    let value = evaluate::convert(Value::Uint(bits.unwrap_or(all_ones >> u32::from(scalar.is_signed()))), scalar);
    Some(Number { scalar, value, has_suffix: !suffix.is_empty(), overflows: bits.is_none() })
}

#[inline]
fn float(text: &str) -> Option<Number> {
    let (digits, suffix) = text.split_at(text.bytes().rposition(|byte| !byte.is_ascii_alphabetic())? + 1);
    let (scalar, value) = match suffix {
        "" | "f" | "F" => (Scalar::Float, Value::Float(digits.parse::<f32>().ok()?.into())),
        "lf" | "LF" => (Scalar::Double, Value::Float(digits.parse().ok()?)),
        "hf" | "HF" => (Scalar::Float16, evaluate::convert(Value::Float(digits.parse().ok()?), Scalar::Float16)),
        _ => return None,
    };
    Some(Number { scalar, value, has_suffix: !suffix.is_empty(), overflows: false })
}
