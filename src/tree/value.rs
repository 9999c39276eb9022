//! Constant values.

use super::evaluate::{convert, float};
use super::{Length, Scalar, Type, TypeKind, Types};

id! {
    /// Where a constant's components start in its shader's pool. Its type says how many there are.
    ConstantId
}

/// One component. An aggregate is its components in order, matrices by columns.
///
/// The number is always one that the component's [`Scalar`] type can hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// A `bool`.
    Bool(bool),
    /// A signed integer of any width.
    Int(i64),
    /// An unsigned integer of any width.
    Uint(u64),
    /// A floating-point number of any width.
    Float(f64),
}

impl Value {
    /// Zero, or `false`.
    pub const fn zero(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Bool => Self::Bool(false),
            _ if scalar.is_float() => Self::Float(0.0),
            _ if scalar.is_signed() => Self::Int(0),
            _ => Self::Uint(0),
        }
    }

    /// `number` as a `scalar`, unless that is an integer type or `bool` and cannot hold it.
    pub fn exactly(number: f64, scalar: Scalar) -> Option<Self> {
        Some(convert(Self::Float(number), scalar))
            .filter(|&value| scalar.is_float() || float(value) == number)
    }

    /// An integer's value. An unsigned one past `i64::MAX` saturates.
    #[inline]
    pub fn integer(self) -> Option<i64> {
        match self {
            Self::Int(value) => Some(value),
            Self::Uint(value) => Some(value.try_into().unwrap_or(i64::MAX)),
            Self::Bool(_) | Self::Float(_) => None,
        }
    }

    /// Whether two constants of one type have the same [`bits`](Self::bits).
    #[inline]
    pub fn are_identical(left: &[Self], right: &[Self]) -> bool {
        left.iter().map(|value| value.bits()).eq(right.iter().map(|value| value.bits()))
    }

    /// The bits of the widest type of its sort. Unlike `==`, they tell -0 from 0, and NaN equals
    /// itself.
    #[inline]
    pub const fn bits(self) -> u64 {
        match self {
            Self::Bool(value) => value as u64,
            Self::Int(value) => value as u64,
            Self::Uint(value) => value,
            Self::Float(value) => value.to_bits(),
        }
    }
}

impl Types {
    /// Appends the components of the zero of `ty`. Returns `None` if that has no constants.
    pub(crate) fn push_zeros(&self, ty: Type, values: &mut Vec<Value>) -> Option<()> {
        match self.kind(ty) {
            TypeKind::Array(element, Length::Fixed(length)) => {
                (0..length).try_for_each(|_| self.push_zeros(element, values))
            }
            TypeKind::Struct(id) => {
                self[id].fields.iter().try_for_each(|field| self.push_zeros(field.ty, values))
            }
            _ => {
                let zero = Value::zero(ty.scalar()?);
                values.resize(values.len() + ty.components() as usize, zero);
                Some(())
            }
        }
    }
}
