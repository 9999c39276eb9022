//! The checks of operators that depend on the dialect. The types themselves are [`typing`]'s.

use super::{Checker, already_reported, forbid};
use crate::diagnostic::{Diagnostic, Result, Span, codes};
use crate::dialect::{Feature, Limit, Spec};
use crate::tree::{BinaryOp, Holds, Name, NodeId, Op, Storage, Type, UnaryOp, Variable, typing};

impl Checker<'_> {
    /// Here and below, `at` is the span of the operator.
    pub fn unary_operation(&mut self, op: UnaryOp, at: Span, operand: NodeId) -> Result<NodeId> {
        let ty = self.shader.ty(operand);
        let span = self.shader.span(operand);
        if op == UnaryOp::BitNot {
            self.require(Feature::IntegerOperators, at)?;
        }
        if typing::unary(op, ty).is_none() {
            let quoted = self.quoted_type(ty);
            let message = format!("cannot apply `{}` to {quoted}", op.symbol());
            return Err(Diagnostic::error(at, message)
                .with_label(span, quoted)
                .with_code(codes::TYPE_MISMATCH));
        }
        if op.step().is_some() {
            self.write_to(operand)?;
        }
        self.operation(Op::Unary(op), ty, at.to(span), &[operand])
    }

    #[inline]
    pub fn binary(
        &mut self,
        op: BinaryOp,
        at: Span,
        mut left: NodeId,
        mut right: NodeId,
    ) -> Result<NodeId> {
        if op.is_integer_only() {
            self.require(Feature::IntegerOperators, at)?;
        }
        let ty = match self.binary_type(op, left, right) {
            Some(ty) => ty,
            None => {
                let (converted_left, converted_right) =
                    if op.is_shift() { (left, right) } else { self.unify(left, right)? };
                let Some(ty) = self.binary_type(op, converted_left, converted_right) else {
                    return Err(self.wrong_operands(op, at, left, right));
                };
                left = converted_left;
                right = converted_right;
                ty
            }
        };
        self.check_value_type(self.shader.ty(left), at)?;
        if !ty.is_numeric() || self.shader.ty(left).is_reference() {
            self.check_reference_arithmetic([left, right], at)?;
        }
        let span = self.shader.span(left).to(self.shader.span(right));
        self.operation(Op::Binary(op), ty, span, &[left, right])
    }

    /// Checks an operator, if one of its `operands` is a buffer reference.
    #[cold]
    fn check_reference_arithmetic(&mut self, operands: [NodeId; 2], at: Span) -> Result<()> {
        let mut types = operands.map(|operand| self.shader.ty(operand)).into_iter();
        let Some(reference) = types.find(|ty| ty.is_reference()) else { return Ok(()) };
        self.require(Feature::ReferenceArithmetic, at)?;
        let last = self.shader.types.fields(reference).last();
        let has_size = last.is_some_and(|field| !self.holds(field.ty, Holds::UNSIZED));
        forbid(!has_size, at, "the block behind this reference has no size to count by")
    }

    #[inline]
    fn binary_type(&self, op: BinaryOp, left: NodeId, right: NodeId) -> Option<Type> {
        typing::binary(&self.shader.types, op, self.shader.ty(left), self.shader.ty(right))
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
            .with_code(codes::TYPE_MISMATCH)
            .with_label(self.shader.span(left), a)
            .with_label(self.shader.span(right), b);
        if op.is_ordering() && self.shader.ty(left).is_vector() {
            error =
                error.with_note("vectors are compared by `lessThan`, `greaterThan` and their like");
        } else if op == BinaryOp::Remainder && self.shader.ty(left).is_float() {
            return error.with_note("for floating-point numbers, call `mod`");
        }
        if self.shader.ty(left).is_vector() && self.shader.ty(right).is_vector() {
            error = self.with_swizzle_advice(error, right, self.shader.ty(left));
            error = self.with_swizzle_advice(error, left, self.shader.ty(right));
        }
        let error = self.with_conversion_advice(error, right, self.shader.ty(left));
        self.with_conversion_advice(error, left, self.shader.ty(right))
    }

    /// Checks that the dialect can copy or compare a whole value of `ty`.
    #[inline]
    pub(super) fn check_value_type(&mut self, ty: Type, span: Span) -> Result<()> {
        if ty.is_numeric() {
            return Ok(());
        }
        // GLSL 1.10 forbids this of arrays, and ESSL 1.00 of structs that hold one too.
        if ty.is_array() || self.is_es() && self.holds(ty, Holds::ARRAY) {
            self.require(Feature::ArrayValues, span)?;
        }
        Ok(())
    }

    pub fn assign(
        &mut self,
        op: Option<BinaryOp>,
        at: Span,
        target: NodeId,
        value: NodeId,
    ) -> Result<NodeId> {
        let ty = self.shader.ty(target);
        if let Err(error) = self.write_to(target) {
            // This is an error of its own, even if the value is invalid.
            self.report_unless_invalid(error, &[target]);
            return Err(already_reported());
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
        if op.is_some() && ty.is_reference() {
            self.check_reference_arithmetic([target, value], at)?;
        }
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
        let quoted = self.quoted_type(ty);
        let Some(op) = op else {
            if ty == self.shader.ty(value) {
                let message = format!("a value of type {quoted} cannot be assigned");
                return Diagnostic::error(at, message);
            }
            let error = self.mismatch(value, ty, "the assigned value");
            return error.with_label(self.shader.span(target), quoted);
        };
        let Some(result) = self.binary_type(op, target, value) else {
            return self.wrong_operands(op, at, target, value);
        };
        let result = self.quoted_type(result);
        let message = format!("cannot store the {result} result in {quoted}");
        Diagnostic::error(at, message).with_code(codes::TYPE_MISMATCH)
    }

    pub fn check_condition(&self, condition: NodeId) -> Result<NodeId> {
        if self.shader.ty(condition) == Type::BOOL {
            Ok(condition)
        } else {
            Err(self.mismatch(condition, Type::BOOL, "a condition"))
        }
    }

    pub fn ternary(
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
            self.check_ternary_type(ty, span)?;
        }
        self.operation(Op::Ternary, ty, span, &[condition, then, otherwise])
    }

    #[cold]
    fn check_ternary_type(&mut self, ty: Type, span: Span) -> Result<()> {
        // ESSL 1.00 (5.7) gives structs no such operator, and WebGL 2 removes it again.
        let is_forbidden = self.dialect().spec == Some(Spec::WebGl2)
            || self.dialect().is_webgl() && ty.is_struct();
        let is_choosable = ty == Type::VOID || typing::is_plain_data(&self.shader.types, ty);
        if is_forbidden || !is_choosable {
            let message = format!("the arms of `?:` cannot be of type {}", self.quoted_type(ty));
            return Err(Diagnostic::error(span, message));
        }
        self.check_value_type(ty, span)
    }

    /// The comma operator on the operands above `mark`.
    pub fn comma(&mut self, span: Span, mark: usize) -> Result<NodeId> {
        let is_webgl_2 = self.dialect().spec == Some(Spec::WebGl2);
        let mut ty = Type::VOID;
        for &operand in &self.stack[mark..] {
            ty = self.shader.ty(operand);
            let is_wrong = is_webgl_2 && (ty == Type::VOID || self.holds(ty, Holds::ARRAY));
            let message = "in WebGL 2, a comma's operand cannot be `void` or hold an array";
            forbid(is_wrong, self.shader.span(operand), message)?;
        }
        if self.context.options.lint {
            self.lint_comma(span, mark);
        }
        if self.dialect().has(Feature::ConstantComma) {
            return self.operation_on_stack(Op::Comma, ty, span, mark);
        }
        Ok(self.collect(Op::Comma, ty, span, mark))
    }

    /// Whether a long chain of operators may be cut after `left`. Constants fold instead, and an
    /// untrusted shader is held to the limit on nesting.
    pub fn can_cut_chain(&self, left: NodeId) -> bool {
        !self.context.options.harden && self.known_value(left).is_none()
    }

    /// Pushes the declaration of a temporary that holds `value`, and returns a use of it.
    #[cold]
    pub fn save_partial_result(&mut self, value: NodeId) -> NodeId {
        let ty = self.shader.ty(value);
        let span = self.shader.span(value);
        let precision = self.shader.precision_for(value);
        let partial = Variable::internal(Name::TEMPORARY, ty, precision, Storage::Local);
        let partial = self.shader.add_variable(partial);
        self.push_statement(Op::Declaration(partial), span, &[value]);
        self.shader.add_node(Op::Symbol(partial), ty, span, &[])
    }

    /// `value`, after the partial results above `mark`.
    #[cold]
    pub fn after_partial_results(&mut self, value: NodeId, mark: usize) -> NodeId {
        self.stack.push(value);
        self.collect(Op::Sequence, self.shader.ty(value), self.shader.span(value), mark)
    }

    /// Checks an expression that is part of no other, and that stands inside `depth` constructs.
    /// None of its nodes is older than the node count `first_node`.
    #[inline]
    pub fn check_outermost(
        &mut self,
        node: NodeId,
        first_node: usize,
        depth: usize,
    ) -> Result<NodeId> {
        if self.is_invalid(node) {
            return Err(already_reported());
        }
        let room = self.shader.limits.count(Limit::MaxNesting).saturating_sub(depth);
        // Counting the nodes is cheaper than measuring the height, and mostly enough.
        if self.shader.node_count() - first_node > room && self.shader.height(node) > room {
            return Err(self.too_deep(self.shader.span(node)));
        }
        Ok(node)
    }
}
