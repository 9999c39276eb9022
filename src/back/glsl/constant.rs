//! Constants, spelled so that they read back to the same bits.

use super::Printer;
use super::expression::Level;
use crate::tree::{Scalar, Type, TypeKind, Value};

impl Printer<'_> {
    /// Writes the constant of `ty` whose components are `values`.
    pub(super) fn constant(&mut self, ty: Type, values: &[Value], level: Level) {
        let types = &self.shader.types;
        // Literals of the 8 and 16-bit types exist only with some of the extensions that have the
        // types.
        if let Some(scalar) = ty.scalar().filter(|scalar| ty.is_scalar() && scalar.bits() >= 32) {
            let start = self.out.len();
            self.literal(scalar, values[0]);
            if level == Level::POSTFIX && self.out.as_bytes()[start] == b'-' {
                self.out.insert(start, '(');
                self.put(")");
            }
            return;
        }
        self.type_name(ty);
        self.put("(");
        let mut rest = values;
        let part = |this: &mut Self, ty: Type| {
            let values = rest.split_off(..types.components(ty) as usize).unwrap_or_default();
            this.constant(ty, values, Level::ASSIGNMENT);
        };
        match (ty.scalar(), types.kind(ty)) {
            (Some(scalar), _) => {
                let count = if is_made_of_one_scalar(ty, values) { 1 } else { values.len() };
                self.list(&values[..count], |this, &value| this.literal(scalar, value));
            }
            (_, TypeKind::Array(element, length)) => {
                self.list((0..length.get().unwrap_or(0)).map(|_| element), part)
            }
            _ => self.list(types.fields(ty).iter().map(|field| field.ty), part),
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
            (Value::Float(value), _) if value.to_bits() == f64::from(value as u8).to_bits() => {
                self.number(value as u8);
                self.put(".0");
            }
            (Value::Float(value), _) => self.put(ryu::Buffer::new().format_finite(value as f32)),
        }
    }

    /// GLSL has no literal for these. Older versions leave the quotient unspecified, but have no
    /// other way to say it.
    #[cold]
    fn not_finite(&mut self, value: f64, scalar: Scalar) {
        let (bits, quotient) = match value {
            f64::INFINITY => ("0x7f800000u", "(1.0 / 0.0)"),
            f64::NEG_INFINITY => ("0xff800000u", "(-1.0 / 0.0)"),
            _ => ("0x7fc00000u", "(0.0 / 0.0)"),
        };
        let (open, close) = if scalar == Scalar::Double { ("double(", ")") } else { ("", "") };
        match self.version.at_least(300, 330) {
            true => self.out.extend([open, "uintBitsToFloat(", bits, ")", close]),
            false => self.out.extend([open, quotient, close]),
        }
    }
}

/// Whether the constructor of `ty` makes all of `values` from the first.
fn is_made_of_one_scalar(ty: Type, values: &[Value]) -> bool {
    let rows = ty.rows() as usize;
    let made = |index: usize| {
        if ty.is_matrix() && index / rows != index % rows { 0 } else { values[0].bits() }
    };
    // Mesa folds `mat4x2(1.0)` with a 1 in its last column.
    ty.columns() < ty.rows() + 2
        && values.iter().enumerate().all(|(index, value)| value.bits() == made(index))
}
