//! The grammar of expressions.

use super::Parser;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Feature, Limit};
use crate::front::log::already_reported;
use crate::front::number;
use crate::front::token::TokenKind;
use crate::tree::{Keyword, Name, NodeId, Op, Scalar, Storage, Type, UnaryOp, Value, Variable};

/// A chain of more operators than this is cut into partial results, so that the tree stays shallow.
const LONGEST_CHAIN: usize = 100;

impl Parser<'_> {
    /// Reads an expression that is part of no other, and bounds its height. It is never invalid.
    #[inline]
    pub(super) fn outermost(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<NodeId>,
    ) -> Result<NodeId> {
        let first = self.primary.map_or(self.shader.node_count(), |_| 0);
        let node = read(self)?;
        if self.is_invalid(node) {
            return Err(already_reported());
        }
        let room = self.shader.limits.count(Limit::MaxNesting).saturating_sub(self.depth);
        if self.shader.node_count() - first > room && self.shader.height(node) > room {
            return Err(self.too_deep(self.shader.span(node)));
        }
        Ok(node)
    }

    pub(super) fn full_expression(&mut self) -> Result<NodeId> {
        self.outermost(Self::expression)
    }

    #[inline]
    pub(super) fn expression(&mut self) -> Result<NodeId> {
        let first = self.assignment()?;
        if self.at(TokenKind::Comma) { self.comma_operands(first) } else { Ok(first) }
    }

    fn comma_operands(&mut self, first: NodeId) -> Result<NodeId> {
        let mark = self.buffers.stack.len();
        self.buffers.stack.push(first);
        while self.accept(TokenKind::Comma) {
            let operand = self.assignment()?;
            self.buffers.stack.push(operand);
        }
        self.comma(mark, self.since(self.shader.span(first)))
    }

    pub(super) fn assignment(&mut self) -> Result<NodeId> {
        let target = self.conditional()?;
        let TokenKind::Assign(op) = self.token.kind else { return Ok(target) };
        self.advance();
        let at = self.previous;
        let value = self.nested(Self::assignment)?;
        let assignment = self.assign(op, at, target, value);
        Ok(self.or_invalid(assignment, [target, value]))
    }

    #[inline(always)]
    pub(super) fn conditional(&mut self) -> Result<NodeId> {
        let mut condition = self.unary()?;
        if matches!(self.token.kind, TokenKind::Operator(_)) {
            condition = self.operator_chain(condition, 1)?;
        }
        if self.at(TokenKind::Question) {
            self.nested(|this| this.arms(condition))
        } else {
            Ok(condition)
        }
    }

    fn arms(&mut self, condition: NodeId) -> Result<NodeId> {
        self.advance();
        let then = self.expression()?;
        self.expect(TokenKind::Colon)?;
        let otherwise = self.assignment()?;
        let choice = self.ternary(condition, then, otherwise);
        Ok(self.or_invalid(choice, [condition, then, otherwise]))
    }

    /// Applies to `left` the operators that follow, as long as their precedence is at least
    /// `lowest`.
    fn operator_chain(&mut self, mut left: NodeId, lowest: u8) -> Result<NodeId> {
        let mark = self.buffers.stack.len();
        let mut length = 0;
        while let TokenKind::Operator(op) = self.token.kind
            && op.precedence() >= lowest
        {
            self.advance();
            let at = self.previous;
            let mut right = self.unary()?;
            if matches!(self.token.kind, TokenKind::Operator(next) if next.precedence() > op.precedence())
            {
                right = self.nested(|this| this.operator_chain(right, op.precedence() + 1))?;
            }
            length += 1;
            if length > LONGEST_CHAIN
                && !self.preprocessor.options.harden
                && self.known_value(left).is_none()
            {
                (left, length) = (self.save_partial_result(left), 0);
            }
            let operation = self.binary(op, at, left, right);
            left = self.or_invalid(operation, [left, right]);
        }
        if self.buffers.stack.len() > mark {
            self.buffers.stack.push(left);
            left = self.collect(Op::Sequence, self.shader.ty(left), self.shader.span(left), mark);
        }
        Ok(left)
    }

    #[cold]
    fn save_partial_result(&mut self, value: NodeId) -> NodeId {
        let ty = self.shader.ty(value);
        let span = self.shader.span(value);
        let partial = Variable::internal(
            Name::TEMPORARY,
            ty,
            self.shader.precision_for(value),
            Storage::Local,
        );
        let partial = self.shader.add_variable(partial);
        let declaration =
            self.shader.add_node(Op::Declaration(partial), Type::VOID, span, &[value]);
        self.buffers.stack.push(declaration);
        self.shader.add_node(Op::Symbol(partial), ty, span, &[])
    }

    fn unary(&mut self) -> Result<NodeId> {
        let mut node = match self.primary.take() {
            Some(primary) => primary,
            None => match self.token.kind {
                TokenKind::Identifier => self.named()?,
                TokenKind::Number => self.number()?,
                TokenKind::Type => self.type_call()?,
                _ => match self.token.kind.prefix_operator() {
                    Some(op) => return self.prefixed(op),
                    None => self.rare_primary()?,
                },
            },
        };
        loop {
            node = match self.token.kind {
                TokenKind::Dot => self.selection(node)?,
                TokenKind::OpenBracket => self.subscript(node)?,
                TokenKind::Increment => self.postfixed(UnaryOp::PostIncrement, node)?,
                TokenKind::Decrement => self.postfixed(UnaryOp::PostDecrement, node)?,
                _ if self.shader.ty(node).is_numeric() => return Ok(node),
                _ => return self.rare_operand(node),
            };
        }
    }

    #[inline(never)]
    fn prefixed(&mut self, op: UnaryOp) -> Result<NodeId> {
        self.advance();
        let at = self.previous;
        let operand = self.nested(Self::unary)?;
        let operation = self.unary_operation(op, at, operand);
        Ok(self.or_invalid(operation, [operand]))
    }

    fn postfixed(&mut self, op: UnaryOp, operand: NodeId) -> Result<NodeId> {
        self.advance();
        let operation = self.unary_operation(op, self.previous, operand);
        Ok(self.or_invalid(operation, [operand]))
    }

    /// Ends an operand that is no scalar, vector or matrix.
    #[inline(never)]
    fn rare_operand(&mut self, node: NodeId) -> Result<NodeId> {
        let ty = self.shader.ty(node);
        let span = self.shader.span(node);
        if self.at(TokenKind::OpenParenthesis)
            && let crate::tree::TypeKind::Subroutine(prototype) = self.shader.types.kind(ty)
        {
            self.primary = Some(self.subroutine_call(prototype, node)?);
            return self.nested(Self::unary);
        }
        if self.at(TokenKind::OpenParenthesis) && self.is_invalid(node) {
            let mark = self.arguments()?;
            self.primary = Some(self.invalid_call(already_reported(), mark));
            return self.nested(Self::unary);
        }
        if self.shader.types.block(ty).is_some() && !self.is_snippet() {
            let error =
                Diagnostic::error(span, "a block is not a value: select one of its members");
            return Ok(self.invalid(error, &[]));
        }
        Ok(node)
    }

    #[inline(never)]
    fn rare_primary(&mut self) -> Result<NodeId> {
        let token = self.token;
        match token.kind {
            TokenKind::OpenParenthesis => self.parenthesized(),
            TokenKind::Keyword(keyword @ (Keyword::True | Keyword::False)) => {
                self.advance();
                Ok(self.constant(Type::BOOL, Value::Bool(keyword == Keyword::True), token.span))
            }
            TokenKind::Keyword(Keyword::NonuniformEXT) => {
                self.advance();
                let operand = self.parenthesized()?;
                let operation = self.unary_operation(UnaryOp::Nonuniform, token.span, operand);
                Ok(self.or_invalid(operation, [operand]))
            }
            TokenKind::Text
                if self
                    .dialect()
                    .extensions
                    .contains(crate::dialect::Extension::EXT_debug_printf) =>
            {
                self.advance();
                Ok(self.shader.add_node(Op::Text(token.name()), Type::TEXT, token.span, &[]))
            }
            TokenKind::Hole if self.is_snippet() => self.hole_expression(),
            _ => Err(self.expected("an expression")),
        }
    }

    fn parenthesized(&mut self) -> Result<NodeId> {
        let start = self.token.span;
        self.expect(TokenKind::OpenParenthesis)?;
        let inner = self.nested(Self::expression)?;
        self.expect(TokenKind::CloseParenthesis)?;
        self.shader.set_span(inner, self.since(start));
        Ok(inner)
    }

    #[inline]
    pub(super) fn constant(&mut self, ty: Type, value: Value, span: Span) -> NodeId {
        let id = self.shader.add_values(&[value]);
        self.shader.add_node(Op::Constant(id), ty, span, &[])
    }

    #[inline(never)]
    fn number(&mut self) -> Result<NodeId> {
        let span = self.token.span;
        let text = self.preprocessor.number_text(self.token, &self.shader.names);
        self.preprocessor.check_length(text.len(), span)?;
        let number = number::parse(text)
            .ok_or_else(|| Diagnostic::error(span, format!("`{text}` is not a number")))?;
        if number.overflows || number.has_suffix {
            let checked = self.check_rare_number(&number, span);
            self.report_failure(checked);
        }
        self.advance();
        Ok(self.constant(Type::of(number.scalar), number.value, span))
    }

    #[cold]
    fn check_rare_number(&mut self, number: &number::Number, span: Span) -> Result<()> {
        if number.overflows {
            let message = format!("this integer does not fit in {} bits", number.scalar.bits());
            super::forbid(self.at_least(300, 130), span, &message)?;
            self.report(Diagnostic::warning(span, message));
        }
        match number.scalar {
            Scalar::Int => Ok(()),
            Scalar::Float => self.tolerate(Feature::FloatSuffix, span),
            Scalar::Uint => self.require_available(Feature::Unsigned.availability(), span, |_| {
                "a literal of type `uint`".into()
            }),
            scalar => {
                let word = Type::of(scalar)
                    .keyword()
                    .and_then(Name::word)
                    .expect("each scalar type has a keyword");
                self.require_available(word.availability(), span, |this| {
                    format!("a literal of type {}", this.quoted_type(Type::of(scalar)))
                })
            }
        }
    }

    /// Reads a constant integer expression.
    pub(super) fn constant_integer(&mut self, what: &str) -> Result<(i64, NodeId)> {
        let node = self.outermost(|this| this.nested(Self::conditional))?;
        let message = || {
            Diagnostic::error(self.shader.span(node), format!("{what} must be a constant integer"))
        };
        Ok((self.shader.integer(node).ok_or_else(message)?, node))
    }
}
