//! Constants, spelled so that they read back to the same bits.

use super::Printer;
use super::extension::Extensions;
use crate::back::text::Precedence;
use crate::tree::{Scalar, Type, Value};

const FLOAT_FROM_BITS: &str = "cf_2float_from_bits";

/// Whether WGSL has constants with these components. It has none for infinities and NaNs.
pub(super) fn are_finite(values: &[Value]) -> bool {
    values.iter().all(|value| !matches!(value, Value::Float(number) if !number.is_finite()))
}

impl Printer<'_> {
    pub(super) fn constant(&mut self, ty: Type, values: &[Value], context: Precedence) {
        let is_like_first = |value: &Value| value.bits() == values[0].bits();
        match ty.scalar() {
            Some(scalar) if ty.is_scalar() => {
                self.signed_literal(context, |this| this.literal(scalar, values[0]));
            }
            Some(scalar) if ty.is_vector() && values.iter().all(is_like_first) => {
                self.constructor_with(ty, |this| this.literal(scalar, values[0]));
            }
            _ if values.iter().all(|value| value.bits() == 0) => self.constructor_with(ty, |_| {}),
            Some(scalar) => self.constructor_with(ty, |this| {
                this.list(values, |this, &value| this.literal(scalar, value));
            }),
            None => self.constructor_with(ty, |this| {
                this.constant_parts(ty, values, |this, part, values| {
                    this.constant(part, values, Precedence::ASSIGNMENT);
                });
            }),
        }
    }

    /// An `int` or a `float` has no suffix. It gets its type from the other operands, or else by
    /// default.
    fn literal(&mut self, scalar: Scalar, value: Value) {
        let name = self.scalar_name(scalar);
        match (value, scalar) {
            (Value::Bool(value), _) => self.put(if value { "true" } else { "false" }),
            (Value::Int(value), Scalar::Int) => self.number(value),
            (Value::Int(i64::MIN), _) => self.put("i64(-9223372036854775807 - 1)"),
            (Value::Int(value), _) => self.call_with(name, |this| this.number(value)),
            (Value::Uint(value), Scalar::Uint | Scalar::Uint64) => {
                self.number(value);
                self.put(if scalar == Scalar::Uint { "u" } else { "lu" });
            }
            (Value::Uint(value), _) => self.call_with(name, |this| this.number(value)),
            (Value::Float(value), Scalar::Float) if !value.is_finite() => self.not_finite(value),
            (Value::Float(value), _) if !value.is_finite() => {
                self.call_with(name, |this| this.not_finite(value));
            }
            (Value::Float(value), Scalar::Float) => self.float_digits_via_double(value),
            (Value::Float(value), _) => {
                self.double_digits(value);
                self.put(if scalar == Scalar::Double { "lf" } else { "h" });
            }
        }
    }

    #[cold]
    fn not_finite(&mut self, value: f64) {
        self.enable(Extensions::FLOAT_FROM_BITS);
        self.put(&format!("{FLOAT_FROM_BITS}({:#x}u)", (value as f32).to_bits()));
    }

    /// A `bitcast` of a constant would be evaluated by the compiler, and rejected.
    pub(super) fn float_from_bits(&mut self) {
        if self.language.extensions.contains(Extensions::FLOAT_FROM_BITS) {
            let rest = "(bits: u32) -> f32 {\n    return bitcast<f32>(bits);\n}\n";
            self.put_all(&["fn ", FLOAT_FROM_BITS, rest]);
        }
    }
}
