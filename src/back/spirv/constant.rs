//! Constants, and specialisation constants with what can be computed from them before the shader
//! runs.

use spirv::{Decoration, Op as Opcode};

use super::module::{Id, Version};
use super::variable::Binding;
use super::{Emitter, Typed};
use crate::diagnostic::Diagnostic;
use crate::tree::evaluate::{convert, encode};
use crate::tree::{
    BinaryOp, BuiltinVariable, Holds, Length, NodeId, Op, Scalar, Type, UnaryOp, Value,
    has_side_effects,
};

/// The words of a literal number (2.2.1), and how many of them count.
pub(super) fn literal(value: Value, scalar: Scalar) -> ([u32; 2], usize) {
    let bits = if scalar.is_float() { encode(value, scalar) } else { value.bits() };
    ([bits as u32, (bits >> 32) as u32], scalar.bits().div_ceil(32) as usize)
}

impl Emitter<'_> {
    /// The constant of `ty` that has these components.
    pub(super) fn constant(&mut self, ty: Type, values: &[Value]) -> Id {
        if let Some(scalar) = ty.scalar().filter(|_| ty.is_scalar()) {
            return self.scalar_constant(values[0], scalar);
        }
        if !ty.is_numeric() && values.iter().all(|value| value.bits() == 0) {
            let ty = self.ty(ty);
            return self.module.constant(Opcode::ConstantNull, ty, &[]);
        }
        let types = &self.shader.types;
        let start = self.tables.stack.len();
        let mut rest = values;
        let element = types.element(ty).map(|(element, _)| element);
        let mut fields = types.fields(ty).iter().map(|field| field.ty);
        while let Some(part) = element.or_else(|| fields.next()).filter(|_| !rest.is_empty()) {
            let (own, later) = rest.split_at(types.components(part) as usize);
            let id = self.constant(part, own);
            self.push(id);
            rest = later;
        }
        self.composite(ty, start)
    }

    fn scalar_constant(&mut self, value: Value, scalar: Scalar) -> Id {
        let ty = self.ty(Type::of(scalar));
        match value {
            Value::Bool(true) => self.module.constant(Opcode::ConstantTrue, ty, &[]),
            Value::Bool(false) => self.module.constant(Opcode::ConstantFalse, ty, &[]),
            _ => {
                let (words, count) = literal(value, scalar);
                self.module.constant(Opcode::Constant, ty, &words[..count])
            }
        }
    }

    /// A scalar or vector with `number` in each component.
    pub(super) fn number(&mut self, ty: Type, number: i64) -> Id {
        let value = convert(Value::Int(number), ty.scalar().unwrap_or(Scalar::Int));
        self.constant(ty, &[value; 4][..ty.rows() as usize])
    }

    #[inline]
    pub(super) fn int(&mut self, number: u32) -> Id {
        let ty = self.ty(Type::INT);
        self.module.constant(Opcode::Constant, ty, &[number])
    }

    pub(super) fn uint(&mut self, number: u32) -> Id {
        let ty = self.ty(Type::UINT);
        self.module.constant(Opcode::Constant, ty, &[number])
    }

    /// A constant that the host can set by the number `key`.
    pub(super) fn specialization_constant(
        &mut self,
        default: Value,
        scalar: Scalar,
        key: u32,
    ) -> Id {
        let ty = self.ty(Type::of(scalar));
        let (words, count) = literal(default, scalar);
        let id = match default {
            Value::Bool(true) => self.module.global(Opcode::SpecConstantTrue, ty, &[]),
            Value::Bool(false) => self.module.global(Opcode::SpecConstantFalse, ty, &[]),
            _ => self.module.global(Opcode::SpecConstant, ty, &words[..count]),
        };
        self.module.decorate(id, Decoration::SpecId, &[key]);
        id
    }

    /// The constant for an array's length, if it has one.
    pub(super) fn array_length(&mut self, length: Length) -> Option<Typed> {
        match length {
            Length::Fixed(length) => Some(Typed { id: self.uint(length), ty: Type::UINT }),
            Length::Specialized(node, _) => Some(Typed {
                id: self.require_constant(node, "an array's size"),
                ty: self.shader.ty(node),
            }),
            Length::Unsized => None,
        }
    }

    /// The value of `node`, for a place where SPIR-V takes only a constant.
    pub(super) fn require_constant(&mut self, node: NodeId, what: &str) -> Id {
        let id = self.specialized(node).or_else(|| {
            self.declare_dropped_constants();
            self.specialized(node)
        });
        id.unwrap_or_else(|| {
            let error = Diagnostic::error(
                self.shader.span(node),
                format!("SPIR-V cannot compute {what} in this way"),
            );
            self.fail(
                error.with_note(
                    "specialisation constants take only integer and `bool` operators there",
                ),
            )
        })
    }

    /// The value of `node` as a constant or a specialisation constant, if SPIR-V can express it as
    /// one.
    pub(super) fn specialized(&mut self, node: NodeId) -> Option<Id> {
        if !self.can_specialize(node) {
            return None;
        }
        let outer = std::mem::replace(&mut self.is_specializing, true);
        let id = self.value(node);
        self.is_specializing = outer;
        Some(id)
    }

    /// Whether all that `node` takes is among the operations of `OpSpecConstantOp` for shaders.
    fn can_specialize(&self, node: NodeId) -> bool {
        let shader = self.shader;
        let ty = shader.ty(node);
        let children = shader.children(node);
        let is_exact = |ty: Type| ty.is_numeric() && !ty.is_float();
        let is_allowed = match shader.op(node) {
            _ if shader.constant(node).is_some() => return true,
            Op::Symbol(variable) => {
                matches!(self.tables.bindings[variable.index()], Binding::Constant(_))
                    || shader[variable].builtin == Some(BuiltinVariable::WorkGroupSize)
            }
            Op::Unary(op) => {
                matches!(op, UnaryOp::Plus | UnaryOp::Negate | UnaryOp::Not | UnaryOp::BitNot)
                    && is_exact(ty)
            }
            Op::Binary(BinaryOp::Equal | BinaryOp::NotEqual) => {
                is_exact(shader.ty(children[0])) && shader.ty(children[0]).is_scalar()
            }
            Op::Binary(_) => is_exact(shader.ty(children[0])),
            Op::Ternary => ty.is_scalar() || ty.is_vector(),
            Op::Swizzle(_) | Op::Field(_) => true,
            Op::Index => shader.constant(children[1]).is_some(),
            Op::Length => {
                let length = shader.types.dimensions(shader.ty(children[0])).next();
                return length != Some(Length::Unsized) && !has_side_effects(shader, node);
            }
            Op::Construct if ty.is_numeric() => {
                children.iter().all(|&it| self.can_convert(shader.ty(it), ty))
            }
            Op::Construct => {
                !shader.types.holds(ty).contains(Holds::SPECIALIZED) && !ty.is_reference()
            }
            _ => false,
        };
        is_allowed && children.iter().all(|&child| self.can_specialize(child))
    }

    fn can_convert(&self, from: Type, to: Type) -> bool {
        let (Some(from), Some(to)) = (from.scalar(), to.scalar()) else { return false };
        let needs_unsigned_conversion =
            from.is_unsigned() && to.is_integer() && from.bits() != to.bits();
        (from == Scalar::Bool || from.is_float() == to.is_float())
            && (!needs_unsigned_conversion || self.module.version >= Version::V1_4)
    }
}
