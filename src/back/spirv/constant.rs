//! Constants, specialisation constants, and what can be computed from those before the shader runs.

use spirv::{Decoration, Op as Opcode};

use super::module::Id;
use super::variable::Definition;
use super::version::Version;
use super::{Emitter, Typed};
use crate::tree::evaluate::{convert, encode};
use crate::tree::{
    BinaryOp, Holds, Known, Length, NodeId, Op, Scalar, Type, UnaryOp, Value, has_side_effects,
};

/// A literal number (2.2.1).
pub(super) struct Literal {
    /// The low word comes first.
    words: [u32; 2],
    word_count: usize,
}

impl Literal {
    pub fn new(value: Value, scalar: Scalar) -> Self {
        let bits = if scalar.is_float() { encode(value, scalar) } else { value.bits() };
        let word_count = scalar.bits().div_ceil(32) as usize;
        Self { words: [bits as u32, (bits >> 32) as u32], word_count }
    }

    pub fn words(&self) -> &[u32] {
        &self.words[..self.word_count]
    }
}

/// Operations on specialisation constants exist only for integers and `bool`.
fn is_integer_or_bool(ty: Type) -> bool {
    ty.is_numeric() && !ty.is_float()
}

impl Emitter<'_> {
    /// The constant of `ty` that has these components.
    pub(super) fn constant(&mut self, ty: Type, values: &[Value]) -> Id {
        if ty.is_scalar()
            && let Some(scalar) = ty.scalar()
        {
            return self.scalar_constant(values[0], scalar);
        }
        if !ty.is_numeric() && values.iter().all(|value| value.bits() == 0) {
            return self.null(ty);
        }
        let types = &self.shader.types;
        let start = self.stack_top();
        let mut rest = values;
        if let Some((element, _)) = types.element(ty) {
            while !rest.is_empty() {
                rest = self.push_leading_constant(element, rest);
            }
        } else {
            for field in types.fields(ty) {
                rest = self.push_leading_constant(field.ty, rest);
            }
        }
        self.composite(ty, start)
    }

    /// The constant of `ty` whose bits are all zero.
    pub(super) fn null(&mut self, ty: Type) -> Id {
        let ty = self.ty(ty);
        self.module.constant(Opcode::ConstantNull, ty, &[])
    }

    /// Pushes the constant of `ty` that `values` start with, and returns the remaining values.
    #[inline]
    fn push_leading_constant<'v>(&mut self, ty: Type, values: &'v [Value]) -> &'v [Value] {
        let (own, rest) = values.split_at(self.shader.types.components(ty) as usize);
        let id = self.constant(ty, own);
        self.push(id);
        rest
    }

    fn scalar_constant(&mut self, value: Value, scalar: Scalar) -> Id {
        let ty = self.ty(Type::of(scalar));
        match value {
            Value::Bool(true) => self.module.constant(Opcode::ConstantTrue, ty, &[]),
            Value::Bool(false) => self.module.constant(Opcode::ConstantFalse, ty, &[]),
            _ => self.module.constant(Opcode::Constant, ty, Literal::new(value, scalar).words()),
        }
    }

    /// A scalar or vector with `number` in each component.
    pub(super) fn number(&mut self, ty: Type, number: i64) -> Id {
        if ty.is_long_vector() {
            let component = self.number(ty.stand_in().resized(1), number);
            return self.splat_long(component, ty);
        }
        let value = convert(Value::Int(number), ty.scalar().unwrap_or(Scalar::Int));
        self.constant(ty, &[value; 4][..ty.rows() as usize])
    }

    pub(super) fn boolean(&mut self, value: bool) -> Id {
        self.scalar_constant(Value::Bool(value), Scalar::Bool)
    }

    pub(super) fn int(&mut self, number: u32) -> Id {
        let ty = self.ty(Type::INT);
        self.module.constant(Opcode::Constant, ty, &[number])
    }

    pub(super) fn uint(&mut self, number: u32) -> Id {
        let ty = self.ty(Type::UINT);
        self.module.constant(Opcode::Constant, ty, &[number])
    }

    /// A constant that the host can set through `spec_id`.
    pub(super) fn specialization_constant(
        &mut self,
        default: Value,
        scalar: Scalar,
        spec_id: u32,
    ) -> Id {
        let ty = self.ty(Type::of(scalar));
        let literal = Literal::new(default, scalar);
        let id = match default {
            Value::Bool(true) => self.module.global(Opcode::SpecConstantTrue, ty, &[]),
            Value::Bool(false) => self.module.global(Opcode::SpecConstantFalse, ty, &[]),
            _ => self.module.global(Opcode::SpecConstant, ty, literal.words()),
        };
        self.module.decorate(id, Decoration::SpecId, &[spec_id]);
        id
    }

    /// The constant for an array's length, if it has one.
    pub(super) fn array_length(&mut self, length: Length) -> Option<Typed> {
        match length {
            Length::Fixed(length) => Some(Typed { id: self.uint(length), ty: Type::UINT }),
            Length::Specialized(size, _) => {
                let id = self.require_constant(size, "an array's size");
                Some(Typed { id, ty: self.shader.ty(size) })
            }
            Length::Unsized => None,
        }
    }

    /// The value of `node`, where SPIR-V accepts only a constant. An error calls it `what`.
    pub(super) fn require_constant(&mut self, node: NodeId, what: &str) -> Id {
        if let Some(id) = self.try_specialize(node) {
            return id;
        }
        self.declare_detached_constants();
        if let Some(id) = self.try_specialize(node) {
            return id;
        }
        self.reject_with_note(
            self.shader.span(node),
            &format!("SPIR-V cannot compute {what} in this way"),
            "only integer and `bool` operators can be applied to specialisation constants there",
        )
    }

    /// The value of `node` as a constant or a specialisation constant, if SPIR-V can express that.
    pub(super) fn try_specialize(&mut self, node: NodeId) -> Option<Id> {
        if !self.can_specialize(node) {
            return None;
        }
        let was_specializing = std::mem::replace(&mut self.is_specializing, true);
        let id = self.value(node);
        self.is_specializing = was_specializing;
        Some(id)
    }

    /// Whether `node` needs only the operations that `OpSpecConstantOp` has for shaders.
    fn can_specialize(&self, node: NodeId) -> bool {
        let shader = self.shader;
        if shader.constant(node).is_some() {
            return true;
        }
        let ty = shader.ty(node);
        let operands = shader.children(node);
        let is_allowed = match (shader.op(node), operands) {
            (Op::Symbol(variable), _) => {
                matches!(self.tables.definitions[variable.index()], Definition::Constant(_))
                    || shader[variable].builtin.is_some()
                        && shader[variable].known != Known::Nothing
            }
            (Op::Unary(UnaryOp::Plus | UnaryOp::Negate | UnaryOp::Not | UnaryOp::BitNot), _) => {
                is_integer_or_bool(ty)
            }
            (Op::Binary(BinaryOp::Equal | BinaryOp::NotEqual), &[left, _]) => {
                is_integer_or_bool(shader.ty(left)) && shader.ty(left).is_scalar()
            }
            (Op::Binary(_), &[left, _]) => is_integer_or_bool(shader.ty(left)),
            (Op::Ternary, _) => ty.is_scalar() || ty.is_vector(),
            (Op::Swizzle(_) | Op::Field(_), _) => true,
            (Op::Index, &[_, index]) => shader.constant(index).is_some(),
            // The array itself is not evaluated, so it need not be a constant.
            (Op::Length, &[array]) => {
                let length = shader.types.element(shader.ty(array)).map(|(_, length)| length);
                return length != Some(Length::Unsized) && !has_side_effects(shader, node);
            }
            (Op::Construct, arguments) if ty.is_numeric() => {
                arguments.iter().all(|&from| self.can_specialize_conversion(shader.ty(from), ty))
            }
            (Op::Construct, _) => {
                let is_computed = ty.is_reference() || ty.is_long_vector() || ty.is_opaque();
                !shader.types.holds(ty).contains(Holds::SPECIALIZED) && !is_computed
            }
            _ => false,
        };
        is_allowed && operands.iter().all(|&operand| self.can_specialize(operand))
    }

    fn can_specialize_conversion(&self, from: Type, to: Type) -> bool {
        let Some(from) = from.scalar() else { return false };
        let Some(to) = to.scalar() else { return false };
        if from != to && (from.is_storage_float() || to.is_storage_float()) {
            return from.is_float() && to.is_float();
        }
        let needs_u_convert = from.is_unsigned() && to.is_integer() && from.bits() != to.bits();
        if needs_u_convert {
            return self.module.version() >= Version::V1_4;
        }
        from == Scalar::Bool || from.is_float() == to.is_float()
    }
}
