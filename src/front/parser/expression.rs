//! Expressions. Operators are read by precedence climbing.

use super::Parser;
use super::template::template_of;
use crate::diagnostic::{Result, Span};
use crate::dialect::Feature;
use crate::front::check::{Identifier, Symbol};
use crate::front::log::{already_reported, forbid};
use crate::front::number;
use crate::front::token::TokenKind;
use crate::tree::{ImageKind, Keyword, Name, NodeId, Type, TypeKind, UnaryOp, Value};

/// A chain of more operators than this is cut into partial results, so that the tree stays shallow.
const LONGEST_CHAIN: usize = 100;

impl Parser<'_> {
    /// Reads an expression that is part of no other, and bounds its height. It is never invalid.
    #[inline]
    pub(super) fn outermost(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<NodeId>,
    ) -> Result<NodeId> {
        let first_node = if self.primary.is_some() { 0 } else { self.checker.shader.node_count() };
        let node = read(self)?;
        self.checker.check_outermost(node, first_node, self.depth)
    }

    pub(super) fn full_expression(&mut self) -> Result<NodeId> {
        self.outermost(Self::expression)
    }

    /// What the grammar calls so: an outermost expression with no assignment or comma at its top.
    pub(super) fn constant_expression(&mut self) -> Result<NodeId> {
        self.outermost(|this| this.nested(Self::conditional))
    }

    #[inline]
    fn expression(&mut self) -> Result<NodeId> {
        let first = self.assignment()?;
        if self.at(TokenKind::Comma) { self.comma_operands(first) } else { Ok(first) }
    }

    fn comma_operands(&mut self, first: NodeId) -> Result<NodeId> {
        let mark = self.checker.mark();
        self.checker.push(first);
        while self.accept(TokenKind::Comma) {
            let operand = self.assignment()?;
            self.checker.push(operand);
        }
        self.checker.comma(self.since_node(first), mark)
    }

    pub(super) fn assignment(&mut self) -> Result<NodeId> {
        let target = self.conditional()?;
        let TokenKind::Assign(op) = self.token.kind else { return Ok(target) };
        self.advance();
        let at = self.previous;
        let value = self.nested(Self::assignment)?;
        let assignment = self.checker.assign(op, at, target, value);
        Ok(self.or_invalid(assignment, [target, value]))
    }

    #[inline(always)]
    fn conditional(&mut self) -> Result<NodeId> {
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
        let choice = self.checker.ternary(condition, then, otherwise);
        Ok(self.or_invalid(choice, [condition, then, otherwise]))
    }

    /// Applies to `left` the operators that follow, while their precedence is at least `lowest`.
    pub(super) fn operator_chain(&mut self, mut left: NodeId, lowest: u8) -> Result<NodeId> {
        let mark = self.checker.mark();
        let mut length = 0;
        while let Some(op) = self.token.kind.binary_operator(lowest) {
            self.advance();
            let at = self.previous;
            let mut right = self.unary()?;
            let tighter = op.precedence() + 1;
            if self.token.kind.binary_operator(tighter).is_some() {
                right = self.nested(|this| this.operator_chain(right, tighter))?;
            }
            length += 1;
            if length > LONGEST_CHAIN && self.checker.can_cut_chain(left) {
                left = self.checker.save_partial_result(left);
                length = 0;
            }
            let operation = self.checker.binary(op, at, left, right);
            left = self.or_invalid(operation, [left, right]);
        }
        if self.checker.mark() > mark {
            left = self.checker.after_partial_results(left, mark);
        }
        Ok(left)
    }

    /// An operand with its prefix and postfix operators. What is rare is kept out of line, so that
    /// the frame stays small.
    pub(super) fn unary(&mut self) -> Result<NodeId> {
        let mut node = match self.primary.take() {
            Some(primary) => primary,
            None => match self.token.kind {
                TokenKind::Identifier => self.named()?,
                TokenKind::Number => self.number()?,
                TokenKind::Type => self.type_call()?,
                kind => match kind.prefix_operator() {
                    Some(op) => return self.prefixed(op),
                    None => self.rare_primary()?,
                },
            },
        };
        loop {
            node = match self.token.kind {
                TokenKind::Dot => self.selection(node)?,
                TokenKind::OpenBracket => self.subscript(node)?,
                TokenKind::Increment => self.postfixed(UnaryOp::PostIncrement, node),
                TokenKind::Decrement => self.postfixed(UnaryOp::PostDecrement, node),
                _ if self.checker.shader.ty(node).is_numeric() => return Ok(node),
                _ => return self.rare_operand(node),
            };
        }
    }

    #[inline(never)]
    fn prefixed(&mut self, op: UnaryOp) -> Result<NodeId> {
        self.advance();
        let at = self.previous;
        let operand = self.nested(Self::unary)?;
        Ok(self.apply_unary(op, at, operand))
    }

    fn postfixed(&mut self, op: UnaryOp, operand: NodeId) -> NodeId {
        self.advance();
        self.apply_unary(op, self.previous, operand)
    }

    fn apply_unary(&mut self, op: UnaryOp, at: Span, operand: NodeId) -> NodeId {
        let operation = self.checker.unary_operation(op, at, operand);
        self.or_invalid(operation, [operand])
    }

    /// Ends an operand that is no scalar, vector or matrix.
    #[inline(never)]
    fn rare_operand(&mut self, node: NodeId) -> Result<NodeId> {
        if self.at(TokenKind::OpenParenthesis)
            && let Some(call) = self.call_of_value(node)?
        {
            self.primary = Some(call);
            return self.nested(Self::unary);
        }
        let checked = self.checker.check_whole_operand(node).map(|()| node);
        Ok(self.or_invalid(checked, []))
    }

    /// Reads the arguments after `callee`, if that is a subroutine uniform or invalid.
    fn call_of_value(&mut self, callee: NodeId) -> Result<Option<NodeId>> {
        let shader = &*self.checker.shader;
        if let TypeKind::Subroutine(prototype) = shader.types.kind(shader.ty(callee)) {
            let mark = self.arguments()?;
            let span = self.since_node(callee);
            return self.checker.subroutine_call(prototype, callee, span, mark).map(Some);
        }
        if self.checker.is_invalid(callee) {
            let mark = self.arguments()?;
            return Ok(Some(self.or_invalid_call(Err(already_reported()), mark)));
        }
        Ok(None)
    }

    #[inline(never)]
    fn rare_primary(&mut self) -> Result<NodeId> {
        let token = self.token;
        match token.kind {
            TokenKind::OpenParenthesis => self.parenthesized(),
            TokenKind::Keyword(keyword @ (Keyword::True | Keyword::False)) => {
                self.advance();
                let value = Value::Bool(keyword == Keyword::True);
                Ok(self.checker.constant(Type::BOOL, value, token.span))
            }
            TokenKind::Keyword(Keyword::NonuniformEXT) => {
                self.advance();
                let operand = self.parenthesized()?;
                Ok(self.apply_unary(UnaryOp::Nonuniform, token.span, operand))
            }
            TokenKind::Keyword(keyword) if template_of(keyword).is_some() => self.type_call(),
            TokenKind::Text if self.checker.dialect().has(Feature::Strings) => {
                self.advance();
                Ok(self.checker.text(token.name(), token.span))
            }
            TokenKind::Hole if self.checker.is_snippet() => self.hole_expression(),
            _ => Err(self.expected("an expression")),
        }
    }

    fn parenthesized(&mut self) -> Result<NodeId> {
        let start = self.token.span;
        self.expect(TokenKind::OpenParenthesis)?;
        let inner = self.nested(Self::expression)?;
        self.expect(TokenKind::CloseParenthesis)?;
        self.checker.shader.set_span(inner, self.since(start));
        Ok(inner)
    }

    #[inline(never)]
    fn number(&mut self) -> Result<NodeId> {
        let (ty, value) = self.number_value()?;
        Ok(self.checker.constant(ty, value, self.previous))
    }

    #[inline(always)]
    pub(super) fn number_value(&mut self) -> Result<(Type, Value)> {
        let span = self.token.span;
        let text = self.stream.number_text(self.token, &self.checker.shader.names);
        self.checker.context.check_length(text.len(), span)?;
        let Some(number) = number::parse(text) else {
            return Err(number::not_a_number(text, span));
        };
        self.checker.check_number(&number, span);
        self.advance();
        Ok((Type::of(number.scalar), number.value))
    }

    /// An expression that starts with an identifier.
    fn named(&mut self) -> Result<NodeId> {
        let identifier = self.word();
        let mut symbol = self.checker.scopes.find(identifier.name);
        if let Some(Symbol::Type(_)) = symbol {
            return self.type_call();
        }
        self.advance();
        let is_called = self.at(TokenKind::OpenParenthesis);
        if self.checker.keeps_functions_apart() {
            symbol = self.checker.scopes.find_apart(identifier.name, is_called);
        }
        match symbol {
            Some(Symbol::Variable(variable)) if !is_called => {
                Ok(self.checker.use_variable(variable, identifier.span))
            }
            _ => self.other_named(symbol, identifier, is_called),
        }
    }

    #[inline(never)]
    fn other_named(
        &mut self,
        symbol: Option<Symbol>,
        identifier: Identifier,
        is_called: bool,
    ) -> Result<NodeId> {
        if is_called && matches!(symbol, None | Some(Symbol::Function)) {
            return self.call(identifier, symbol.is_some());
        }
        let value = self.checker.use_name(symbol, identifier, is_called);
        Ok(self.or_invalid(value, []))
    }

    #[inline(never)]
    fn subscript(&mut self, base: NodeId) -> Result<NodeId> {
        self.advance();
        let index = self.nested(Self::expression)?;
        self.expect(TokenKind::CloseBracket)?;
        let mut member = None;
        if self.at(TokenKind::Dot) && self.checker.index_depends_on_member(base) {
            member = Some(self.peek().name());
        }
        let element = self.checker.element(base, index, member, self.since_node(base));
        Ok(self.or_invalid(element, [base, index]))
    }

    /// What follows a `.`.
    #[inline(never)]
    fn selection(&mut self, base: NodeId) -> Result<NodeId> {
        self.advance();
        let selector = self.identifier()?;
        let is_method = matches!(selector.name, Name::LENGTH | Name::LENGTH_64);
        let selected = if is_method && self.accept(TokenKind::OpenParenthesis) {
            self.expect(TokenKind::CloseParenthesis)?;
            let span = self.since_node(base);
            if selector.name == Name::LENGTH {
                self.checker.length(base, span)
            } else {
                self.checker.length_64(base, span)
            }
        } else {
            self.checker.selection(base, selector)
        };
        Ok(self.or_invalid(selected, [base]))
    }

    /// Reads `(arguments)` onto the checker's stack, and returns the mark where they start.
    pub(super) fn arguments(&mut self) -> Result<usize> {
        let mark = self.checker.mark();
        self.expect(TokenKind::OpenParenthesis)?;
        if !self.at_empty_list() {
            loop {
                let argument = self.nested(Self::assignment)?;
                self.checker.push(argument);
                if !self.accept(TokenKind::Comma) {
                    break;
                }
            }
        }
        self.expect(TokenKind::CloseParenthesis)?;
        Ok(mark)
    }

    /// Whether a `)` is next, after skipping the `void` of `(void)`.
    #[inline]
    pub(super) fn at_empty_list(&mut self) -> bool {
        let is_void = self.at(TokenKind::Type) && self.type_keyword() == Type::VOID;
        if is_void && self.next_is(TokenKind::CloseParenthesis) {
            self.advance();
        }
        self.at(TokenKind::CloseParenthesis)
    }

    /// A call, from its `(` on. `is_declared` if the source has a function of this name.
    fn call(&mut self, function: Identifier, is_declared: bool) -> Result<NodeId> {
        let mark = self.arguments()?;
        let call = self.checker.call(function, is_declared, self.since(function.span), mark);
        Ok(self.or_invalid_call(call, mark))
    }

    /// A constructor, from its type on.
    pub(super) fn type_call(&mut self) -> Result<NodeId> {
        let word = self.word();
        // In Vulkan's GLSL, `texture2D` is a type. In a snippet it may be either, and only the
        // function is ever called.
        if self.at(TokenKind::Type)
            && self.type_keyword().image().is_some_and(|image| image.kind == ImageKind::Texture)
        {
            self.advance();
            return self.call(word, false);
        }
        let specifier = self.type_specifier()?;
        forbid(specifier.defines_struct, specifier.span, "a struct cannot be defined here")?;
        self.constructor(specifier.ty, word.span)
    }

    /// A constructor, from its `(` on.
    pub(super) fn constructor(&mut self, ty: Type, start: Span) -> Result<NodeId> {
        let mark = self.arguments()?;
        let value = self.checker.construct(ty, self.since(start), mark);
        Ok(self.or_invalid_call(value, mark))
    }
}
