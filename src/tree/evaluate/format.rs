//! The floating-point formats that are narrower than `float`.

use super::number::{exponent, scale};
use crate::tree::Scalar;

/// What the highest bit patterns of a format mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Top {
    /// As in IEEE 754, the highest exponent has the infinities and the NaNs.
    Infinities,
    /// The highest pattern is NaN, and too large a number becomes that.
    Nan,
    /// All are numbers, and too large a number becomes the largest.
    Numbers,
}

#[derive(Clone, Copy)]
pub(super) enum Format {
    /// A sign, a biased exponent and a fraction, with subnormal numbers.
    Binary { exponent_bits: u32, fraction_bits: u32, top: Top },
    /// Eight bits of exponent alone. The highest pattern is NaN.
    PowerOfTwo,
    /// A signed byte that counts sixty-fourths.
    FixedPoint,
}

const POWER_BIAS: i32 = 127;
const POWER_NAN: u64 = 0xff;
const FIXED_POINT_ONE: f64 = 64.0;

impl Format {
    pub fn of(scalar: Scalar) -> Option<Self> {
        let binary =
            |exponent_bits, fraction_bits, top| Self::Binary { exponent_bits, fraction_bits, top };
        Some(match scalar {
            Scalar::Float16 => binary(5, 10, Top::Infinities),
            Scalar::BFloat16 => binary(8, 7, Top::Infinities),
            Scalar::FloatE5M2 => binary(5, 2, Top::Infinities),
            Scalar::FloatE4M3 => binary(4, 3, Top::Nan),
            Scalar::FloatE3M2 => binary(3, 2, Top::Numbers),
            Scalar::FloatE2M3 => binary(2, 3, Top::Numbers),
            Scalar::FloatE2M1 => binary(2, 1, Top::Numbers),
            Scalar::FloatUE8M0 => Self::PowerOfTwo,
            Scalar::FloatMxInt8 => Self::FixedPoint,
            _ => return None,
        })
    }

    /// The bits of the number that is nearest to `x`, ties to even. A power of two is rounded down.
    pub fn encode(self, x: f64) -> u64 {
        match self {
            Self::Binary { exponent_bits, fraction_bits, top } => {
                let sign = u64::from(x.is_sign_negative()) << (exponent_bits + fraction_bits);
                sign | encode_magnitude(x.abs(), exponent_bits, fraction_bits, top)
            }
            Self::PowerOfTwo if x.is_nan() => POWER_NAN,
            Self::PowerOfTwo => {
                let power = x.clamp(scale(1.0, -POWER_BIAS), scale(1.0, POWER_BIAS));
                (exponent(power) - 1 + POWER_BIAS) as u64
            }
            Self::FixedPoint => {
                let steps = (x * FIXED_POINT_ONE).round_ties_even().clamp(-127.0, 127.0);
                u64::from(steps as i8 as u8)
            }
        }
    }

    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::Binary { exponent_bits, fraction_bits, top } => {
                let sign = 1 << (exponent_bits + fraction_bits);
                let magnitude = decode_magnitude(bits % sign, exponent_bits, fraction_bits, top);
                if bits & sign == 0 { magnitude } else { -magnitude }
            }
            Self::PowerOfTwo if bits == POWER_NAN => f64::NAN,
            Self::PowerOfTwo => scale(1.0, bits as i32 - POWER_BIAS),
            Self::FixedPoint => f64::from(bits as i8) / FIXED_POINT_ONE,
        }
    }
}

/// The exponent of the smallest normal number.
fn min_exponent(exponent_bits: u32) -> i32 {
    2 - (1 << (exponent_bits - 1))
}

/// The bits that too large a number gets.
fn overflow(exponent_bits: u32, fraction_bits: u32, top: Top) -> u64 {
    let all_ones = (1 << (exponent_bits + fraction_bits)) - 1;
    if top == Top::Infinities { all_ones >> fraction_bits << fraction_bits } else { all_ones }
}

/// The leading bit of a normal number's significand carries into the exponent, so subnormal ones
/// need no case.
fn encode_magnitude(x: f64, exponent_bits: u32, fraction_bits: u32, top: Top) -> u64 {
    let overflow = overflow(exponent_bits, fraction_bits, top);
    if !x.is_finite() {
        let quiet_bit = u64::from(x.is_nan()) << (fraction_bits - 1);
        return overflow | quiet_bit;
    }
    let lowest = min_exponent(exponent_bits);
    let exponent = if x == 0.0 { lowest } else { (exponent(x) - 1).max(lowest) };
    let significand = scale(x, fraction_bits as i32 - exponent).round_ties_even() as u64;
    ((((exponent - lowest) as u64) << fraction_bits) + significand).min(overflow)
}

fn decode_magnitude(bits: u64, exponent_bits: u32, fraction_bits: u32, top: Top) -> f64 {
    let overflow = overflow(exponent_bits, fraction_bits, top);
    match top {
        Top::Infinities if bits == overflow => f64::INFINITY,
        Top::Infinities | Top::Nan if bits >= overflow => f64::NAN,
        _ => {
            let steps = (bits >> fraction_bits).saturating_sub(1);
            let significand = bits - (steps << fraction_bits);
            let exponent = steps as i32 + min_exponent(exponent_bits) - fraction_bits as i32;
            scale(significand as f64, exponent)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_number_keeps_its_bits() {
        for scalar in Scalar::ALL {
            let Some(format) = Format::of(scalar) else { continue };
            for bits in 0..1 << scalar.bits() {
                let number = format.decode(bits);
                // Conversions never give -2, so that the range is symmetric.
                let is_unused = scalar == Scalar::FloatMxInt8 && bits == 0x80;
                if !number.is_nan() && !is_unused {
                    assert_eq!(format.encode(number), bits, "{scalar:?} {number}");
                }
            }
        }
    }

    #[test]
    fn the_largest_numbers_are_those_of_the_specifications() {
        let largest = [
            (Scalar::Float16, 0x7bff, 65504.0),
            (Scalar::BFloat16, 0x7f7f, 3.389_531_389_251_535_5e38),
            (Scalar::FloatE5M2, 0x7b, 57344.0),
            (Scalar::FloatE4M3, 0x7e, 448.0),
            (Scalar::FloatE3M2, 0x1f, 28.0),
            (Scalar::FloatE2M3, 0x1f, 7.5),
            (Scalar::FloatE2M1, 0x7, 6.0),
            (Scalar::FloatUE8M0, 0xfe, 2_f64.powi(127)),
            (Scalar::FloatMxInt8, 0x7f, 1.984375),
        ];
        for (scalar, bits, number) in largest {
            assert_eq!(Format::of(scalar).unwrap().decode(bits), number, "{scalar:?}");
        }
    }
}
