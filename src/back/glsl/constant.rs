//! Constants, spelled so that they read back to the same bits.

use super::Printer;
use super::expression::Precedence;
use crate::tree::{Scalar, Type, Value};

impl Printer<'_> {
    /// Writes the constant of `ty` whose components are `values`.
    pub(super) fn constant(&mut self, ty: Type, values: &[Value], context: Precedence) {
        match ty.scalar() {
            // Not every extension that has the 8 and 16-bit types has literals for them.
            Some(scalar) if ty.is_scalar() && scalar.bits() >= 32 => {
                self.scalar_constant(scalar, values[0], context);
            }
            Some(scalar) => self.numeric_constructor(ty, scalar, values),
            None => self.aggregate_constructor(ty, values),
        }
    }

    fn scalar_constant(&mut self, scalar: Scalar, value: Value, context: Precedence) {
        let start = self.out.len();
        self.literal(scalar, value);
        if context == Precedence::POSTFIX && self.out.as_bytes()[start] == b'-' {
            self.out.insert(start, '(');
            self.put(")");
        }
    }

    fn numeric_constructor(&mut self, ty: Type, scalar: Scalar, values: &[Value]) {
        let arguments = if is_made_of_one_scalar(ty, values) { &values[..1] } else { values };
        self.type_name(ty);
        self.put("(");
        self.list(arguments, |this, &value| this.literal(scalar, value));
        self.put(")");
    }

    /// Writes a constant array or struct.
    fn aggregate_constructor(&mut self, ty: Type, values: &[Value]) {
        let types = &self.shader.types;
        let mut rest = values;
        let mut write_part = |this: &mut Self, part: Type| {
            let count = types.components(part) as usize;
            let values = rest.split_off(..count).unwrap_or_default();
            this.constant(part, values, Precedence::ASSIGNMENT);
        };
        self.type_name(ty);
        self.put("(");
        if let Some((element, length)) = types.as_array(ty) {
            self.list(0..length.get().unwrap_or(0), |this, _| write_part(this, element));
        } else {
            self.list(types.fields(ty), |this, field| write_part(this, field.ty));
        }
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
                self.put(ryu::Buffer::new().format_finite(value));
                self.put("lf");
            }
            (Value::Float(value), _) if is_small_whole_number(value) => {
                self.number(value as u8);
                self.put(".0");
            }
            (Value::Float(value), _) => self.put(ryu::Buffer::new().format_finite(value as f32)),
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
        let float = if self.version.at_least(300, 330) { bits } else { quotient };
        if scalar == Scalar::Double {
            self.put_all(&["double(", float, ")"]);
        } else {
            self.put(float);
        }
    }
}

/// Such numbers are common, and quicker to write as integers. Comparing bits excludes `-0.0`.
fn is_small_whole_number(value: f64) -> bool {
    value.to_bits() == f64::from(value as u8).to_bits()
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
