//! The value of a number's text.

use crate::diagnostic::{Diagnostic, Span};
use crate::tree::{Scalar, Value, evaluate};

pub(crate) struct Number {
    pub scalar: Scalar,
    pub value: Value,
    pub has_suffix: bool,
    /// Its suffix has letters of both cases, as in `1.5Lf`.
    pub mixes_cases: bool,
    /// It does not fit its type, and has been made the largest value that does.
    pub overflows: bool,
}

/// `None` if `text` is no number.
#[inline]
pub(crate) fn parse(text: &str) -> Option<Number> {
    match plain_decimal(text.as_bytes()) {
        None => parse_any(text),
        plain => plain,
    }
}

#[cold]
pub(crate) fn not_a_number(text: &str, span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("`{text}` is not a number"))
}

/// Most numbers: up to seven digits, perhaps with a point. Both operands of the division are exact,
/// so it rounds once.
#[inline(always)]
fn plain_decimal(text: &[u8]) -> Option<Number> {
    const POWERS: [f32; 8] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];
    if text.len() > POWERS.len() {
        return None;
    }
    let mut digits = 0_u32;
    let mut decimals = None;
    for (at, &byte) in text.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = digits * 10 + u32::from(byte - b'0'),
            b'.' if decimals.is_none() => decimals = Some(text.len() - 1 - at),
            _ => return None,
        }
    }
    let (scalar, value) = match decimals {
        Some(decimals) => (Scalar::Float, Value::Float((digits as f32 / POWERS[decimals]).into())),
        None if matches!(text, [b'0', _, ..]) => return None,
        None => (Scalar::Int, Value::Int(digits.into())),
    };
    Some(Number { scalar, value, has_suffix: false, mixes_cases: false, overflows: false })
}

#[inline(never)]
fn parse_any(text: &str) -> Option<Number> {
    parse_with_plain_suffix(text).or_else(|| {
        let number = parse_with_plain_suffix(&text.to_ascii_lowercase())?;
        Some(Number { mixes_cases: true, ..number })
    })
}

/// A number whose suffix, if it has one, is all in one case.
fn parse_with_plain_suffix(text: &str) -> Option<Number> {
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        bytes if bytes.iter().any(|byte| matches!(byte, b'.' | b'e' | b'E')) => return float(text),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    let length = digits.bytes().take_while(|&byte| char::from(byte).is_digit(radix)).count();
    let (digits, suffix) = digits.split_at(length);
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
    let largest = if scalar.is_signed() { all_ones >> 1 } else { all_ones };
    let value = evaluate::convert(Value::Uint(bits.unwrap_or(largest)), scalar);
    let has_suffix = !suffix.is_empty();
    Some(Number { scalar, value, has_suffix, mixes_cases: false, overflows: bits.is_none() })
}

#[inline]
fn float(text: &str) -> Option<Number> {
    const SMALL: [(&str, Scalar); 5] = [
        ("fe2m1", Scalar::FloatE2M1),
        ("fe2m3", Scalar::FloatE2M3),
        ("fe3m2", Scalar::FloatE3M2),
        ("fue8m0", Scalar::FloatUE8M0),
        ("fmxint8", Scalar::FloatMxInt8),
    ];
    for (suffix, scalar) in SMALL {
        if let Some(digits) = text.strip_suffix(suffix) {
            let value = evaluate::convert(Value::Float(digits.parse().ok()?), scalar);
            return Some(Number {
                scalar,
                value,
                has_suffix: true,
                mixes_cases: false,
                overflows: false,
            });
        }
    }
    let last_digit = text.bytes().rposition(|byte| !byte.is_ascii_alphabetic())?;
    let (digits, suffix) = text.split_at(last_digit + 1);
    let (scalar, value) = match suffix {
        "" | "f" | "F" => (Scalar::Float, Value::Float(digits.parse::<f32>().ok()?.into())),
        "lf" | "LF" => (Scalar::Double, Value::Float(digits.parse().ok()?)),
        "hf" | "HF" => {
            let exact = Value::Float(digits.parse().ok()?);
            (Scalar::Float16, evaluate::convert(exact, Scalar::Float16))
        }
        _ => return None,
    };
    let has_suffix = !suffix.is_empty();
    Some(Number { scalar, value, has_suffix, mixes_cases: false, overflows: false })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_way_agrees_with_the_general_one() {
        for digits in (0..10_000_000).step_by(997) {
            let text = digits.to_string();
            for spelled in (0..=text.len())
                .map(|at| format!("{}.{}", &text[..at], &text[at..]))
                .chain([text.clone()])
            {
                assert_eq!(
                    plain_decimal(spelled.as_bytes()).unwrap().value,
                    parse_any(&spelled).unwrap().value,
                    "{spelled}"
                );
            }
        }
    }
}
