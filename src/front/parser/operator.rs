//! The checks of operators that depend on the dialect. The types themselves are [`typing`]'s.

use super::{Parser, forbid};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Feature, Spec};
use crate::tree::{BinaryOp, Holds, NodeId, Op, Type, UnaryOp, typing};

impl Parser<'_> {
    pub(super) fn unary_operation(
        &mut self,
        op: UnaryOp,
        at: Span,
        operand: NodeId,
    ) -> Result<NodeId> {
        let ty = self.shader.ty(operand);
        let span = self.shader.span(operand);
        if op == UnaryOp::BitNot {
            self.require(Feature::IntegerOperators, at)?;
        }
        if typing::unary(op, ty).is_none() {
            let error = Diagnostic::error(
                at,
                format!("cannot apply `{}` to {}", op.symbol(), self.quoted_type(ty)),
            );
            return Err(error.with_label(span, self.quoted_type(ty)));
        }
        if op.step().is_some() {
            self.write_to(operand)?;
        }
        self.operation(Op::Unary(op), ty, at.to(span), &[operand])
    }

    #[inline]
    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        at: Span,
        mut left: NodeId,
        mut right: NodeId,
    ) -> Result<NodeId> {
        if op.is_integer_only() {
            self.require(Feature::IntegerOperators, at)?;
        }
        let type_of = |this: &Self, left, right| {
            typing::binary(&this.shader.types, op, this.shader.ty(left), this.shader.ty(right))
        };
        let ty = match type_of(self, left, right) {
            Some(ty) => ty,
            None => {
                let original_left = left;
                let original_right = right;
                if !op.is_shift() {
                    (left, right) = self.unify(left, right)?;
                }
                type_of(self, left, right)
                    .ok_or_else(|| self.wrong_operands(op, at, original_left, original_right))?
            }
        };
        self.check_value_type(self.shader.ty(left), at)?;
        self.operation(
            Op::Binary(op),
            ty,
            self.shader.span(left).to(self.shader.span(right)),
            &[left, right],
        )
    }

    #[cold]
    fn wrong_operands(&self, op: BinaryOp, at: Span, left: NodeId, right: NodeId) -> Diagnostic {
        let a = self.quoted_type(self.shader.ty(left));
        let b = self.quoted_type(self.shader.ty(right));
        let message = match op {
            BinaryOp::Multiply => format!("cannot multiply {a} by {b}"),
            BinaryOp::Divide => format!("cannot divide {a} by {b}"),
            BinaryOp::Add => format!("cannot add {a} and {b}"),
            BinaryOp::Subtract => format!("cannot subtract {b} from {a}"),
            _ if op.is_equality() || op.is_ordering() => {
                format!("cannot compare {a} with {b} by `{}`", op.symbol())
            }
            _ => format!("cannot apply `{}` to {a} and {b}", op.symbol()),
        };
        let mut error = Diagnostic::error(at, message)
            .with_label(self.shader.span(left), a)
            .with_label(self.shader.span(right), b);
        if op.is_ordering() && self.shader.ty(left).is_vector() {
            error =
                error.with_note("vectors are compared by `lessThan`, `greaterThan` and their like");
        } else if op == BinaryOp::Remainder && self.shader.ty(left).is_float() {
            return error.with_note("for floating-point numbers, call `mod`");
        }
        let error = self.with_conversion_advice(error, right, self.shader.ty(left));
        self.with_conversion_advice(error, left, self.shader.ty(right))
    }

    /// Checks that the dialect can copy or compare a whole value of `ty`.
    #[inline]
    pub(super) fn check_value_type(&mut self, ty: Type, span: Span) -> Result<()> {
        // GLSL 1.10 forbids this of arrays, and ESSL 1.00 of structs that hold one too.
        if !ty.is_numeric()
            && (ty.is_array() || self.is_es() && self.shader.types.holds(ty).contains(Holds::ARRAY))
        {
            self.require(Feature::ArrayValues, span)?;
        }
        Ok(())
    }

    pub(super) fn assign(
        &mut self,
        op: Option<BinaryOp>,
        at: Span,
        target: NodeId,
        value: NodeId,
    ) -> Result<NodeId> {
        let ty = self.shader.ty(target);
        if let Err(error) = self.write_to(target) {
            return Ok(self.invalid(error, &[target]));
        }
        if op.is_some_and(BinaryOp::is_integer_only) {
            self.require(Feature::IntegerOperators, at)?;
        }
        let is_ready = self.shader.ty(value) == ty || op.is_some_and(BinaryOp::is_shift);
        let converted = if is_ready { value } else { self.convert_components(value, target)? };
        if typing::assignment(&self.shader.types, op, ty, self.shader.ty(converted)).is_none() {
            return Err(self.wrong_assignment(op, at, target, value));
        }
        self.check_value_type(ty, at)?;
        let span = self.shader.span(target).to(self.shader.span(value));
        Ok(self.shader.add_node(Op::Assign(op), ty, span, &[target, converted]))
    }

    #[cold]
    fn wrong_assignment(
        &self,
        op: Option<BinaryOp>,
        at: Span,
        target: NodeId,
        value: NodeId,
    ) -> Diagnostic {
        let ty = self.shader.ty(target);
        let given = self.shader.ty(value);
        match op.map(|op| (op, typing::binary(&self.shader.types, op, ty, given))) {
            Some((op, None)) => self.wrong_operands(op, at, target, value),
            Some((_, Some(result))) => Diagnostic::error(
                at,
                format!(
                    "cannot store the {} result in {}",
                    self.quoted_type(result),
                    self.quoted_type(ty)
                ),
            ),
            None if ty == given => Diagnostic::error(
                at,
                format!("a value of type {} cannot be assigned", self.quoted_type(ty)),
            ),
            None => self
                .mismatch(value, ty, "the assigned value")
                .with_label(self.shader.span(target), self.quoted_type(ty)),
        }
    }

    pub(super) fn check_condition(&self, condition: NodeId) -> Result<NodeId> {
        if self.shader.ty(condition) == Type::BOOL {
            Ok(condition)
        } else {
            Err(self.mismatch(condition, Type::BOOL, "a condition"))
        }
    }

    pub(super) fn ternary(
        &mut self,
        condition: NodeId,
        mut then: NodeId,
        mut otherwise: NodeId,
    ) -> Result<NodeId> {
        self.check_condition(condition)?;
        let span = self.shader.span(condition).to(self.shader.span(otherwise));
        if self.shader.ty(then) != self.shader.ty(otherwise) {
            (then, otherwise) = self.unify(then, otherwise)?;
        }
        let ty = self.shader.ty(then);
        if ty != self.shader.ty(otherwise) {
            let error = self.mismatch(otherwise, ty, "like the first arm of `?:`, the second");
            return Err(self.with_conversion_advice(error, then, self.shader.ty(otherwise)));
        }
        if !ty.is_numeric() {
            // ESSL 1.00 (5.7) gives structs no such operator, and WebGL 2 takes it away again.
            let is_forbidden = self.dialect().spec == Some(Spec::WebGl2)
                || self.dialect().is_webgl() && ty.is_struct();
            if is_forbidden || ty != Type::VOID && !typing::is_plain_data(&self.shader.types, ty) {
                return Err(Diagnostic::error(
                    span,
                    format!("the arms of `?:` cannot be of type {}", self.quoted_type(ty)),
                ));
            }
            self.check_value_type(ty, span)?;
        }
        self.operation(Op::Ternary, ty, span, &[condition, then, otherwise])
    }

    /// The comma operator on the operands that wait above `mark`.
    pub(super) fn comma(&mut self, mark: usize, span: Span) -> Result<NodeId> {
        let mut ty = Type::VOID;
        for &operand in &self.buffers.stack[mark..] {
            ty = self.shader.ty(operand);
            let is_odd = ty == Type::VOID || self.shader.types.holds(ty).contains(Holds::ARRAY);
            let message = "in WebGL 2, a comma's operand cannot be `void` or hold an array";
            forbid(
                is_odd && self.dialect().spec == Some(Spec::WebGl2),
                self.shader.span(operand),
                message,
            )?;
        }
        if self.dialect().has(Feature::ConstantComma) {
            return self.operation_on_stack(Op::Comma, ty, span, mark);
        }
        Ok(self.collect(Op::Comma, ty, span, mark))
    }
}
