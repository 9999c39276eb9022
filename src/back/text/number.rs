//! Digits that read back to the same bits.

use super::{Language, Precedence, Printer};
use crate::tree::{Known, NodeId, Type, Value};

impl<'a, L: Language<'a>> Printer<'a, L> {
    #[inline]
    pub fn number(&mut self, number: impl itoa::Integer + TryInto<u8>) {
        match number.try_into() {
            Ok(digit @ 0..10) => self.out.push_ascii([b'0' + digit]),
            _ => self.digits(number),
        }
    }

    #[inline(never)]
    fn digits(&mut self, number: impl itoa::Integer) {
        self.put_short(itoa::Buffer::new().format(number));
    }

    /// Writes a finite `float` with the fewest digits that tell it from any other.
    #[inline]
    pub fn float_digits(&mut self, value: f64) {
        if is_small_whole_number(value) {
            self.number(value as u8);
            self.put(".0");
        } else {
            self.put(ryu::Buffer::new().format_finite(value as f32));
        }
    }

    /// The same for a `double`.
    pub fn double_digits(&mut self, value: f64) {
        self.put(ryu::Buffer::new().format_finite(value));
    }

    /// Writes a finite `float` for a compiler that reads a `double` and then rounds that.
    #[inline]
    pub fn float_digits_via_double(&mut self, value: f64) {
        let start = self.out.len();
        self.float_digits(value);
        if value == 0.0 || (1e-20..1e20).contains(&value.abs()) {
            return;
        }
        // The shortest digits of the largest `float` are above it, and those of a few tiny ones
        // round to a neighbour when they are rounded twice.
        let read: f64 = self.out[start..].parse().unwrap_or(f64::INFINITY);
        if read.abs() > f32::MAX.into() || f64::from(read as f32) != value {
            self.out.truncate(start);
            self.double_digits(value);
        }
    }

    /// Writes `value` in the base in which the source has the literal `node`.
    fn integer_like_source(&mut self, value: u64, node: NodeId) {
        let is_hexadecimal = value > 9 && {
            let source = self.shader.sources.text(self.shader.span(node));
            source.starts_with("0x") || source.starts_with("0X")
        };
        if is_hexadecimal {
            self.put(&format!("{value:#x}"));
        } else {
            self.number(value);
        }
    }

    /// Writes the constant `node`, in the base of the source if it is an integer.
    #[inline]
    pub fn literal_node(&mut self, node: NodeId, values: &[Value], context: Precedence) {
        match (self.shader.ty(node), values) {
            (Type::INT, &[Value::Int(value @ 0..)]) => self.integer_like_source(value as u64, node),
            (Type::UINT, &[Value::Uint(value)]) => {
                self.integer_like_source(value, node);
                self.put("u");
            }
            (ty, _) => L::constant(self, ty, values, context),
        }
    }

    /// Writes the initialiser `value` of a variable, folded if the variable is a constant.
    pub fn constant_or_value(&mut self, known: Known, value: NodeId) {
        let ty = self.shader.ty(value);
        match known {
            Known::Constant(values) if self.shader.constant(value).is_none() => {
                L::constant(self, ty, self.shader.values(values, ty), Precedence::ASSIGNMENT);
            }
            _ => self.argument(value),
        }
    }

    /// Runs `write`, which writes a number, and adds parentheses if its sign needs them.
    #[inline]
    pub fn signed_literal(&mut self, context: Precedence, write: impl FnOnce(&mut Self)) {
        let start = self.out.len();
        write(self);
        if context == Precedence::POSTFIX && self.out[start..].starts_with('-') {
            self.out.insert_str(start, "(");
            self.put(")");
        }
    }

    /// Calls `write` with the type and the components of each member, element, column or component
    /// of a constant, and puts commas between.
    pub fn constant_parts(
        &mut self,
        ty: Type,
        mut values: &[Value],
        mut write: impl FnMut(&mut Self, Type, &[Value]),
    ) {
        let types = &self.shader.types;
        self.list(0..types.part_count(ty), |this, position| {
            let part = types.part_type(ty, position);
            let count = types.components(part) as usize;
            write(this, part, values.split_off(..count).unwrap_or_default());
        });
    }
}

/// Such numbers are common, and quicker to write as integers. Comparing bits excludes `-0.0`.
fn is_small_whole_number(value: f64) -> bool {
    value.to_bits() == f64::from(value as u8).to_bits()
}
