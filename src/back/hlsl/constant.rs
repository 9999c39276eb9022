//! Constants, spelled so that they read back to the same bits.

use super::Printer;
use super::types::padding_words;
use crate::back::text::Precedence;
use crate::tree::{Scalar, Type, Value};

impl Printer<'_> {
    /// An array or a struct is written as an initialiser list.
    pub(super) fn constant(&mut self, ty: Type, values: &[Value], context: Precedence) {
        let is_like_first = |value: &Value| value.bits() == values[0].bits();
        match ty.scalar() {
            Some(scalar) if ty.is_scalar() => {
                self.signed_literal(context, |this| this.literal(scalar, values[0]));
            }
            Some(scalar) if values.iter().all(is_like_first) => {
                self.cast(ty, context, |this| this.literal(scalar, values[0]));
            }
            Some(scalar) => self.constructor_with(ty, |this| {
                this.list(values, |this, &value| this.literal(scalar, value));
            }),
            None => {
                let mut position = 0;
                self.put("{");
                self.constant_parts(ty, values, |this, part, values| {
                    this.constant(part, values, Precedence::ASSIGNMENT);
                    this.padding_values(ty, position);
                    position += 1;
                });
                self.put("}");
            }
        }
    }

    /// Writes a zero for each word of padding after the member of `ty` at `position`.
    pub(super) fn padding_values(&mut self, ty: Type, position: usize) {
        for _ in 0..self.shader.types.fields(ty).get(position).map_or(0, padding_words) {
            self.put(", 0u");
        }
    }

    /// A `float` has a suffix, since DXC may otherwise compute with it as a `double`.
    fn literal(&mut self, scalar: Scalar, value: Value) {
        let name = self.scalar_name(scalar);
        match (value, scalar) {
            (Value::Bool(value), _) => self.put(if value { "true" } else { "false" }),
            (Value::Int(-0x8000_0000), Scalar::Int) => self.put("int(0x80000000u)"),
            (Value::Int(value), Scalar::Int) => self.number(value),
            (Value::Int(value), Scalar::Int64) => {
                self.put(&format!("int64_t({:#x}ull)", value as u64))
            }
            (Value::Int(value), _) => self.call_with(name, |this| this.number(value)),
            (Value::Uint(value), Scalar::Uint | Scalar::Uint64) => {
                self.number(value);
                self.put(if scalar == Scalar::Uint { "u" } else { "ull" });
            }
            (Value::Uint(value), _) => self.call_with(name, |this| this.number(value)),
            (Value::Float(value), _) if !value.is_finite() => {
                self.put(&format!("{name}(asfloat({:#x}u))", (value as f32).to_bits()));
            }
            (Value::Float(value), Scalar::Float) => {
                self.float_digits_via_double(value);
                self.put("f");
            }
            (Value::Float(value), _) => {
                self.double_digits(value);
                self.put(if scalar == Scalar::Double { "l" } else { "h" });
            }
        }
    }
}
