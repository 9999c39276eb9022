//! Constructors.

use super::Parser;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::Feature;
use crate::front::token::TokenKind;
use crate::tree::{ImageKind, Length, NodeId, Op, Type, TypeKind, typing};

impl Parser<'_> {
    /// A constructor, from its type on.
    pub(super) fn type_call(&mut self) -> Result<NodeId> {
        let start = self.token.span;
        // In Vulkan's GLSL, `texture2D` is a type. In a snippet it may be either, and only the
        // function is ever called.
        if self.at(TokenKind::Type)
            && self.type_keyword().image().is_some_and(|it| it.kind == ImageKind::Texture)
        {
            let name = self.token.name();
            self.advance();
            return self.call(name, start, false);
        }
        let ty = self.type_specifier()?;
        self.constructor(ty, start)
    }

    /// A constructor, from its `(` on.
    pub(super) fn constructor(&mut self, ty: Type, start: Span) -> Result<NodeId> {
        let mark = self.arguments()?;
        let value = self.construct(ty, self.since(start), mark);
        Ok(self.or_invalid_call(value, mark))
    }

    /// The constructor of `ty` on the arguments above `mark`. They supply the sizes that `ty`
    /// lacks.
    pub(super) fn construct(&mut self, mut ty: Type, span: Span, mark: usize) -> Result<NodeId> {
        if !ty.is_numeric() {
            ty = self.convert_members(ty, span, mark)?;
        } else if ty.is_matrix() && self.argument_types(mark).any(Type::is_matrix) {
            self.require(Feature::MatrixFromMatrix, span)?;
        }
        let arguments = &self.buffers.stack[mark..];
        if let Some(fault) = typing::constructor_fault(self.shader, ty, arguments) {
            let given = self.shader.type_list(self.argument_types(mark));
            return Err(Diagnostic::error(
                span,
                format!("cannot construct {} from ({given}): {fault}", self.quoted_type(ty)),
            ));
        }
        if ty.is_reference() || ty.is_opaque() {
            return Ok(self.collect(Op::Construct, ty, span, mark));
        }
        self.operation_on_stack(Op::Construct, ty, span, mark)
    }

    /// Converts the arguments of an array's or struct's constructor. Returns `ty` with all its
    /// sizes.
    fn convert_members(&mut self, mut ty: Type, span: Span, mark: usize) -> Result<Type> {
        let count = self.buffers.stack.len() - mark;
        let first = self.argument_types(mark).next();
        if let (TypeKind::Array(element, length), Some(first)) = (self.shader.types.kind(ty), first)
        {
            self.require(Feature::ArrayValues, span)?;
            let element = self.sized_like(element, first);
            ty = self.shader.types.array(
                element,
                if length == Length::Unsized { Length::Fixed(count as u32) } else { length },
            );
        }
        for position in 0..count {
            let wanted = match self.shader.types.kind(ty) {
                TypeKind::Array(element, _) => Some(element),
                TypeKind::Struct(id) => self.shader[id].fields.get(position).map(|field| field.ty),
                _ => None,
            };
            if let Some(wanted) = wanted {
                self.buffers.stack[mark + position] =
                    self.convert(self.buffers.stack[mark + position], wanted)?;
            }
        }
        Ok(ty)
    }

    /// `ty` with each size that it lacks taken from `model`.
    pub(super) fn sized_like(&mut self, ty: Type, model: Type) -> Type {
        let (Some((element, length)), Some((inner, size))) =
            (self.shader.types.as_array(ty), self.shader.types.as_array(model))
        else {
            return ty;
        };
        let element = self.sized_like(element, inner);
        self.shader.types.array(element, if length == Length::Unsized { size } else { length })
    }
}
