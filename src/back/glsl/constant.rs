//! Constants, spelled so that they read back to the same bits.

use super::Printer;
use crate::back::text::Precedence;
use crate::tree::{Scalar, Type, Value};

impl Printer<'_> {
    /// Writes the constant of `ty` whose components are `values`.
    pub(super) fn constant(&mut self, ty: Type, values: &[Value], context: Precedence) {
        match ty.scalar() {
            // Not every extension that has the 8 and 16-bit types has literals for them.
            Some(scalar) if ty.is_scalar() && scalar.bits() >= 32 => {
                self.signed_literal(context, |this| this.literal(scalar, values[0]));
            }
            Some(scalar) => self.constant_constructor(ty, scalar, values),
            None => self.aggregate_constructor(ty, values),
        }
    }

    fn constant_constructor(&mut self, ty: Type, scalar: Scalar, values: &[Value]) {
        let arguments = if is_made_of_one_scalar(ty, values) { &values[..1] } else { values };
        self.type_name(ty);
        self.put("(");
        self.list(arguments, |this, &value| this.literal(scalar, value));
        self.put(")");
    }

    /// Writes a constant array or struct.
    fn aggregate_constructor(&mut self, ty: Type, values: &[Value]) {
        self.type_name(ty);
        self.put("(");
        self.constant_parts(ty, values, |this, part, values| {
            this.constant(part, values, Precedence::ASSIGNMENT);
        });
        self.put(")");
    }

    fn literal(&mut self, scalar: Scalar, value: Value) {
        match (value, scalar) {
            (Value::Bool(value), _) => self.put(if value { "true" } else { "false" }),
            // A minus sign is an operator, and what follows it here would be out of range.
            (Value::Int(-0x8000_0000), Scalar::Int) => self.put("(-2147483647 - 1)"),
            (Value::Int(i64::MIN), _) => self.put("(-9223372036854775807l - 1l)"),
            (Value::Int(value), _) => {
                self.number(value);
                self.put(if scalar == Scalar::Int64 { "l" } else { "" });
            }
            (Value::Uint(value), _) => {
                self.number(value);
                self.put(if scalar == Scalar::Uint64 { "ul" } else { "u" });
            }
            (Value::Float(value), _) if !value.is_finite() => self.not_finite(value, scalar),
            (Value::Float(value), Scalar::Double) => {
                self.double_digits(value);
                self.put("lf");
            }
            (Value::Float(value), _) => self.float_digits(value),
        }
    }

    /// GLSL has no literal for infinity or NaN. Older versions leave the result of a division by
    /// zero unspecified, but have no other way to write them.
    #[cold]
    fn not_finite(&mut self, value: f64, scalar: Scalar) {
        let (bits, quotient) = match value {
            f64::INFINITY => ("uintBitsToFloat(0x7f800000u)", "(1.0 / 0.0)"),
            f64::NEG_INFINITY => ("uintBitsToFloat(0xff800000u)", "(-1.0 / 0.0)"),
            _ => ("uintBitsToFloat(0x7fc00000u)", "(0.0 / 0.0)"),
        };
        let float = if self.language.version.at_least(300, 330) { bits } else { quotient };
        if scalar == Scalar::Double {
            self.put_all(&["double(", float, ")"]);
        } else {
            self.put(float);
        }
    }
}

/// Whether the constructor of `ty` makes all of `values` from the first.
fn is_made_of_one_scalar(ty: Type, values: &[Value]) -> bool {
    // Mesa folds `mat4x2(1.0)` with a 1 in its last column.
    if ty.columns() >= ty.rows() + 2 {
        return false;
    }
    let rows = ty.rows() as usize;
    for (index, value) in values.iter().enumerate() {
        let is_off_diagonal = ty.is_matrix() && index / rows != index % rows;
        let expected = if is_off_diagonal { 0 } else { values[0].bits() };
        if value.bits() != expected {
            return false;
        }
    }
    true
}
