//! The functions that see a number's bits (GLSL 4.60, 8.3, 8.4 and 8.8).

use super::Evaluation;
use super::number::{decode, encode, float, round};
use crate::tree::{Builtin, Scalar, Value};

/// How a packed word holds a component.
#[derive(Clone, Copy)]
pub(super) enum Packing {
    /// As the bits of this type.
    Bits(Scalar),
    /// As a fraction of this integer type's greatest value.
    Normalized(Scalar),
}

impl Packing {
    fn scalar(self) -> Scalar {
        let (Self::Bits(scalar) | Self::Normalized(scalar)) = self;
        scalar
    }

    /// The least fraction, and what 1 is stored as.
    fn range(self) -> (f64, f64) {
        let bits = self.scalar().bits();
        let greatest = |bits: u32| ((1_u64 << bits) - 1) as f64;
        if self.scalar().is_signed() { (-1.0, greatest(bits - 1)) } else { (0.0, greatest(bits)) }
    }

    fn pack(self, value: Value) -> u64 {
        match self {
            Self::Bits(scalar) => encode(value, scalar),
            Self::Normalized(scalar) => {
                let (least, one) = self.range();
                // The specification's product is a `float`. In double precision, 0.9 would be
                // packed one step lower.
                let scaled = round(float(value).clamp(least, 1.0) * one, Scalar::Float);
                encode(Value::Float(scaled.round_ties_even()), scalar)
            }
        }
    }

    fn unpack(self, bits: u64) -> Value {
        match self {
            Self::Bits(scalar) => decode(bits, scalar),
            Self::Normalized(scalar) => {
                let (least, one) = self.range();
                Value::Float((float(decode(bits, scalar)) / one).max(least))
            }
        }
    }
}

impl Evaluation<'_> {
    /// Reads the operand's bits as the result's type. The first component is in the lowest bits.
    pub(super) fn reinterpret(&mut self) -> Option<()> {
        let from = self.operands.first()?.ty.scalar()?;
        let to = self.result.scalar()?;
        if from.bits() < to.bits() {
            self.pack(Packing::Bits(from))
        } else if from.bits() > to.bits() {
            self.unpack(Packing::Bits(to))
        } else {
            self.each(&|this, [x]| this.decoded(encode(x, from), to))
        }
    }

    fn decoded(&mut self, bits: u64, scalar: Scalar) -> Value {
        let value = decode(bits, scalar);
        self.undefined_if(float(value).is_nan(), "the bits of a NaN");
        value
    }

    pub(super) fn pack(&mut self, packing: Packing) -> Option<()> {
        let mut word: u64 = 0;
        for &part in self.operands.first()?.values.iter().rev() {
            word = word.unbounded_shl(packing.scalar().bits()) | packing.pack(part);
        }
        let value = self.decoded(word, self.result.scalar()?);
        self.push(value)
    }

    pub(super) fn unpack(&mut self, packing: Packing) -> Option<()> {
        let packed = self.operands.first()?;
        let word = encode(packed.at(0)?, packed.ty.scalar()?);
        self.matrix(|_, row| {
            Some(packing.unpack(word.unbounded_shr(row * packing.scalar().bits())))
        })
    }

    pub(super) fn integer_function(&mut self, function: Builtin) -> Option<()> {
        let width = self.width()?;
        let unsigned = |x: i128| x as u64 & u64::MAX >> (u64::BITS - width);
        match function {
            Builtin::BitCount => self.integers(&|_, [x]| unsigned(x).count_ones().into()),
            Builtin::FindLSB => {
                self.integers(&|_, [x]| if x == 0 { -1 } else { x.trailing_zeros().into() })
            }
            Builtin::FindMSB => {
                self.integers(&|_, [x]| x.max(!x).checked_ilog2().map_or(-1, i128::from))
            }
            Builtin::BitfieldReverse => {
                self.integers(&|_, [x]| (unsigned(x).reverse_bits() >> (64 - width)).into())
            }
            Builtin::BitfieldExtract => {
                let is_signed = self.result.scalar()?.is_signed();
                self.integers(&|this, [x, offset, bits]| {
                    let (offset, mask) = this.bit_field(offset, bits, width);
                    let field = x >> offset & mask;
                    if is_signed && field > mask / 2 { field | !mask } else { field }
                })
            }
            Builtin::BitfieldInsert => self.integers(&|this, [base, insert, offset, bits]| {
                let (offset, mask) = this.bit_field(offset, bits, width);
                base & !(mask << offset) | (insert & mask) << offset
            }),
            Builtin::UaddCarry => {
                self.integers(&|_, [x, y]| x + y)?;
                self.integers(&|_, [x, y]| (x + y) >> width)
            }
            Builtin::UsubBorrow => {
                self.integers(&|_, [x, y]| x - y)?;
                self.integers(&|_, [x, y]| (x < y).into())
            }
            Builtin::UmulExtended | Builtin::ImulExtended => {
                self.result = self.operands.first()?.ty;
                self.integers(&|_, [x, y]| x.wrapping_mul(y) >> width)?;
                self.integers(&|_, [x, y]| x.wrapping_mul(y))
            }
            _ => None,
        }
    }

    /// The functions of `GL_INTEL_shader_integer_functions2`.
    pub(super) fn vendor_integer_function(&mut self, function: Builtin) -> Option<()> {
        let width = self.width()?;
        let is_signed = self.result.scalar()?.is_signed();
        let least: i128 = if is_signed { -1 << (width - 1) } else { 0 };
        let greatest = least + (1 << width) - 1;
        match function {
            Builtin::CountLeadingZeros => {
                self.integers(&|_, [x]| (x as u32).leading_zeros().into())
            }
            Builtin::CountTrailingZeros => {
                self.integers(&|_, [x]| (x as u32).trailing_zeros().into())
            }
            Builtin::AbsoluteDifference => self.integers(&|_, [x, y]| (x - y).abs()),
            Builtin::AddSaturate => self.integers(&|_, [x, y]| (x + y).clamp(least, greatest)),
            Builtin::SubtractSaturate => self.integers(&|_, [x, y]| (x - y).clamp(least, greatest)),
            Builtin::Average => self.integers(&|_, [x, y]| (x + y) >> 1),
            Builtin::AverageRounded => self.integers(&|_, [x, y]| (x + y + 1) >> 1),
            Builtin::Multiply32x16 if is_signed => {
                self.integers(&|_, [x, y]| x * i128::from(y as i16))
            }
            Builtin::Multiply32x16 => self.integers(&|_, [x, y]| x * i128::from(y as u16)),
            _ => None,
        }
    }

    /// The offset of a field, and the mask of its bits from there.
    fn bit_field(&mut self, offset: i128, bits: i128, width: u32) -> (i128, i128) {
        let width = i128::from(width);
        self.undefined_if(
            offset < 0 || bits < 0 || offset + bits > width,
            "a bit field out of range",
        );
        (offset & (width - 1), (1 << bits.clamp(0, width)) - 1)
    }
}
