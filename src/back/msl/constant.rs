//! Constants, and those outside functions that the host can set.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Printer;
use crate::back::text::{Precedence, Usage};
use crate::diagnostic::Span;
use crate::tree::{Known, LayoutKey, NodeId, Op, Scalar, Shader, Storage, Type, Value, VariableId};

/// The constants whose values take a call, once a function constant is set. At program scope that
/// would need a global constructor, which Metal refuses.
pub(super) fn computed_constants(shader: &Shader) -> BTreeSet<VariableId> {
    let mut computed = BTreeSet::new();
    for (id, declaration) in shader.globals() {
        let is_computed = |node| match (shader.op(node), shader.children(node)) {
            (Op::Builtin(_) | Op::Call(_), _) => true,
            (Op::Symbol(other), _) => computed.contains(&other),
            // These may be calls of `all`, or of a matrix's operators.
            (Op::Binary(_) | Op::Index, operands) => {
                operands.iter().any(|&operand| !shader.ty(operand).is_scalar())
            }
            _ => false,
        };
        if matches!(shader[id].known, Known::Specialized(_))
            && shader.descendants(declaration).any(is_computed)
        {
            computed.insert(id);
        }
    }
    computed
}

impl Printer<'_> {
    pub(super) fn constant(&mut self, ty: Type, values: &[Value], context: Precedence) {
        let is_like_first = |value: &Value| value.bits() == values[0].bits();
        match ty.scalar() {
            Some(scalar) if ty.is_scalar() => {
                self.signed_literal(context, |this| this.literal(scalar, values[0]));
            }
            Some(scalar) if ty.is_vector() => self.constructor_with(ty, |this| {
                let values = if values.iter().all(is_like_first) { &values[..1] } else { values };
                this.list(values, |this, &value| this.literal(scalar, value));
            }),
            Some(_) => self.constructor_with(ty, |this| this.parts_of_constant(ty, values)),
            None => {
                self.type_name(ty);
                self.put("{");
                if values.iter().any(|value| value.bits() != 0) {
                    self.parts_of_constant(ty, values);
                }
                self.put("}");
            }
        }
    }

    fn parts_of_constant(&mut self, ty: Type, values: &[Value]) {
        let mut position = 0;
        self.constant_parts(ty, values, |this, part, values| {
            this.constant(part, values, Precedence::ASSIGNMENT);
            this.padding_value(ty, position);
            position += 1;
        });
    }

    fn literal(&mut self, scalar: Scalar, value: Value) {
        let name = self.scalar_name(scalar);
        match (value, scalar) {
            (Value::Bool(value), _) => self.put(if value { "true" } else { "false" }),
            // A minus sign is an operator, and what follows it here would be out of range.
            (Value::Int(-0x8000_0000), Scalar::Int) => self.put("(-2147483647 - 1)"),
            (Value::Int(i64::MIN), _) => self.put("(-9223372036854775807l - 1l)"),
            (Value::Int(value), Scalar::Int | Scalar::Int64) => {
                self.number(value);
                self.put(if scalar == Scalar::Int { "" } else { "l" });
            }
            (Value::Uint(value), Scalar::Uint | Scalar::Uint64) => {
                self.number(value);
                self.put(if scalar == Scalar::Uint { "u" } else { "ul" });
            }
            (Value::Int(value), _) => self.call_with(name, |this| this.number(value)),
            (Value::Uint(value), _) => self.call_with(name, |this| this.number(value)),
            (Value::Float(value), _) if !value.is_finite() => self.call_with(name, |this| {
                this.put(if value < 0.0 { "-" } else { "" });
                this.put(if value.is_nan() { "NAN" } else { "INFINITY" });
            }),
            (Value::Float(value), _) => {
                self.float_digits(value);
                self.put(if scalar == Scalar::Float16 { "h" } else { "f" });
            }
        }
    }

    /// Whether the global `id` is a constant of MSL's, and not a local of the entry point.
    pub(super) fn is_at_program_scope(&self, id: VariableId) -> bool {
        self.shader[id].known != Known::Nothing && !self.language.computed.contains(&id)
    }

    /// Declares the constants outside functions that the text names.
    pub(super) fn constants(&mut self) -> Range<usize> {
        let declarations = self.globals_backwards(|this, id, declaration| {
            let is_constant =
                this.shader[id].storage == Storage::Global && this.is_at_program_scope(id);
            if is_constant && this.language.usages.has(id, Usage::NAMED) {
                this.global_constant(id, declaration);
            }
        });
        self.section(|this| {
            this.work_group_constants();
            this.put(&declarations);
        })
    }

    fn global_constant(&mut self, id: VariableId, declaration: NodeId) {
        let variable = &self.shader[id];
        let number = variable.layout.get(LayoutKey::ConstantId);
        if let Some(number) = number {
            self.function_constant(variable.ty, number);
        }
        self.put("constant ");
        self.type_name(variable.ty);
        self.put(" ");
        self.symbol(self.symbols.variable(id));
        self.put(" = ");
        if let Some(number) = number {
            self.given_or(number);
        }
        if let &[value] = self.shader.children(declaration) {
            self.constant_or_value(variable.known, value);
        }
        self.put(";\n");
    }

    fn function_constant(&mut self, ty: Type, number: u32) {
        if number > u16::MAX.into() {
            self.refuse(Span::NONE, "function constant with a number above 65535");
        }
        self.put("constant ");
        self.type_name(ty);
        self.put(&format!(" cf_2given_{number} [[function_constant({number})]];\n"));
    }

    /// Writes what comes before the default of a function constant.
    fn given_or(&mut self, number: u32) {
        self.put(&format!(
            "is_function_constant_defined(cf_2given_{number}) ? cf_2given_{number} : "
        ));
    }

    /// The user's specialisation constant that has this `constant_id`.
    fn constant_with_id(&self, number: u32) -> Option<VariableId> {
        let mut globals = self.shader.globals().map(|(id, _)| id);
        globals.find(|&id| self.shader[id].layout.get(LayoutKey::ConstantId) == Some(number))
    }

    /// Writes the size of the work group along `axis`, as a `uint`.
    pub(super) fn work_group_axis(&mut self, axis: usize) {
        let properties = &self.shader.properties;
        let Some(number) = properties.work_group_ids()[axis] else {
            self.number(properties.work_group_size()[axis]);
            return self.put("u");
        };
        match self.constant_with_id(number) {
            Some(constant) => {
                self.language.usages.name(constant);
                self.call_with("uint", |this| this.symbol(this.symbols.variable(constant)));
            }
            None => self.put(&format!("cf_2size_{number}")),
        }
    }

    fn work_group_constants(&mut self) {
        let numbers = self.shader.properties.work_group_ids();
        for (axis, size) in self.shader.properties.work_group_size().into_iter().enumerate() {
            if let Some(number) = numbers[axis]
                && !numbers[..axis].contains(&Some(number))
                && self.constant_with_id(number).is_none()
            {
                self.function_constant(Type::UINT, number);
                self.put(&format!("constant uint cf_2size_{number} = "));
                self.given_or(number);
                self.put(&format!("{size}u;\n"));
            }
        }
    }
}
