//! Constructors. The arguments of each are above a mark on the stack.

use super::conversion::has_explicit_conversion;
use super::{Checker, forbid};
use crate::diagnostic::{Diagnostic, Result, Span, codes};
use crate::dialect::Feature;
use crate::tree::{Length, NodeId, Op, Type, TypeKind, typing};

impl Checker<'_> {
    /// The constructor of `ty`. The arguments supply the sizes that `ty` lacks.
    pub fn construct(&mut self, mut ty: Type, span: Span, mark: usize) -> Result<NodeId> {
        forbid(self.mark() == mark, span, "a constructor needs an argument")?;
        if ty.component().is_some() {
            self.check_explicit_conversions(ty, span, mark)?;
        }
        if ty.component().is_none() {
            ty = self.sized_by_arguments(ty, span, mark)?;
            self.convert_members(ty, mark)?;
        } else if ty.is_matrix() && self.argument_types(mark).any(Type::is_matrix) {
            self.require(Feature::MatrixFromMatrix, span)?;
        }
        if let Some(fault) = typing::constructor_fault(self.shader, ty, &self.stack[mark..]) {
            let given = self.shader.type_list(self.argument_types(mark));
            let message =
                format!("cannot construct {} from ({given}): {fault}", self.quoted_type(ty));
            return Err(Diagnostic::error(span, message).with_code(codes::TYPE_MISMATCH));
        }
        if self.context.options.lint {
            for position in mark..self.mark() {
                self.lint_integer_division(self.stack[position], ty);
            }
        }
        if ty.is_reference() || ty.is_opaque() || ty.template().is_some() {
            return Ok(self.collect(Op::Construct, ty, span, mark));
        }
        self.operation_on_stack(Op::Construct, ty, span, mark)
    }

    /// Checks the conversions that only some of the rarer types have.
    #[inline]
    fn check_explicit_conversions(&mut self, ty: Type, span: Span, mark: usize) -> Result<()> {
        for position in mark..self.stack.len() {
            let argument = self.stack[position];
            let given = self.shader.ty(argument);
            if let (Some(from), Some(to)) = (given.component(), ty.component())
                && !has_explicit_conversion(from, to)
                && self.shader.constant(argument).is_none()
            {
                let predicate = format!("does not convert to {}", self.quoted_type(ty));
                return Err(self.type_error(given, span, &predicate));
            }
            if ty.is_cooperative_matrix() && given.is_cooperative_matrix() {
                let use_of = |ty| self.shader.types.parameters(ty).last();
                if use_of(ty) != use_of(given) {
                    self.require(Feature::MatrixUseConversions, span)?;
                }
            }
        }
        Ok(())
    }

    fn sized_by_arguments(&mut self, ty: Type, span: Span, mark: usize) -> Result<Type> {
        let Some((element, mut length)) = self.shader.types.as_array(ty) else { return Ok(ty) };
        let Some(&first) = self.stack.get(mark) else { return Ok(ty) };
        self.require(Feature::ArrayValues, span)?;
        let element = self.sized_like(element, self.shader.ty(first));
        if length == Length::Unsized {
            length = Length::Fixed((self.stack.len() - mark) as u32);
        }
        Ok(self.shader.types.array(element, length))
    }

    /// Converts the arguments of an array's or struct's constructor.
    fn convert_members(&mut self, ty: Type, mark: usize) -> Result<()> {
        for position in 0..self.stack.len() - mark {
            if let Some(wanted) = self.part_type(ty, position) {
                self.stack[mark + position] = self.convert(self.stack[mark + position], wanted)?;
            }
        }
        Ok(())
    }

    /// The type of the member, element, column or component of `ty` at `position`.
    pub(super) fn part_type(&self, ty: Type, position: usize) -> Option<Type> {
        match self.shader.types.kind(ty) {
            TypeKind::Struct(id) => Some(self.shader[id].fields.get(position)?.ty),
            _ => Some(self.shader.types.element(ty)?.0),
        }
    }

    /// `ty` with each size that it lacks taken from `model`.
    pub(super) fn sized_like(&mut self, ty: Type, model: Type) -> Type {
        let Some((element, length)) = self.shader.types.as_array(ty) else { return ty };
        let Some((model_element, model_length)) = self.shader.types.as_array(model) else {
            return ty;
        };
        let element = self.sized_like(element, model_element);
        let length = if length == Length::Unsized { model_length } else { length };
        self.shader.types.array(element, length)
    }
}
