//! Expressions, with no more parentheses than they need.

use super::{Language, Printer};
use crate::tree::{BinaryOp, Name, NodeId, Op, Swizzle, UnaryOp, VariableId};

/// How tightly an expression binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Precedence(u8);

impl Precedence {
    pub const COMMA: Self = Self(0);
    pub const ASSIGNMENT: Self = Self(1);
    pub const TERNARY: Self = Self(2);
    pub const PREFIX: Self = Self(14);
    pub const POSTFIX: Self = Self(15);

    pub const fn binary(op: BinaryOp) -> Self {
        Self(Self::TERNARY.0 + op.precedence())
    }

    pub const fn tighter(self) -> Self {
        Self(self.0 + 1)
    }
}

/// The precedence of a binary operation, and the least that each of its operands needs.
#[derive(Clone, Copy)]
pub(in crate::back) struct Precedences {
    pub own: Precedence,
    pub left: Precedence,
    pub right: Precedence,
}

impl Precedences {
    #[inline]
    pub const fn in_c(op: BinaryOp) -> Self {
        let own = Precedence::binary(op);
        Self { own, left: own, right: own.tighter() }
    }
}

impl<'a, L: Language<'a>> Printer<'a, L> {
    /// Writes `node` in a place that needs at least the precedence `context`.
    #[inline]
    pub fn expression(&mut self, node: NodeId, context: Precedence) {
        L::expression(self, node, context);
    }

    /// Writes `node` where a comma would end it.
    #[inline]
    pub fn argument(&mut self, node: NodeId) {
        self.expression(node, Precedence::ASSIGNMENT);
    }

    /// Runs `write`, which writes an operation of precedence `own`, and adds parentheses if
    /// `context` binds more tightly.
    #[inline(always)]
    pub fn grouped(&mut self, own: Precedence, context: Precedence, write: impl FnOnce(&mut Self)) {
        if own < context {
            self.put("(");
        }
        write(self);
        if own < context {
            self.put(")");
        }
    }

    /// Writes an operator, a selection or a call as C has it. The rare ones are in another
    /// function, to keep this one small.
    #[inline]
    pub fn common_expression(&mut self, node: NodeId, context: Precedence) {
        match (self.shader.op(node), self.shader.children(node)) {
            (Op::Binary(op), &[left, right]) => self.binary(op, [left, right], context),
            (Op::Assign(op), &[target, value]) => {
                self.grouped(Precedence::ASSIGNMENT, context, |this| {
                    this.expression(target, Precedence::PREFIX);
                    this.assignment_operator(op);
                    this.argument(value);
                });
            }
            (Op::Swizzle(swizzle), &[base]) => {
                self.expression(base, Precedence::POSTFIX);
                self.swizzle(swizzle, b"xyzw");
            }
            (Op::Index, &[base, index]) => {
                self.expression(base, Precedence::POSTFIX);
                self.put("[");
                self.argument(index);
                self.put("]");
            }
            (Op::Field(index), &[base]) => self.field(base, index),
            (Op::Call(function), arguments) => {
                self.symbol(self.symbols.function(function));
                self.arguments(arguments);
            }
            (op, children) => self.rare_expression(op, children, context),
        }
    }

    #[inline(never)]
    fn rare_expression(&mut self, op: Op, children: &[NodeId], context: Precedence) {
        match (op, children) {
            (Op::Unary(op), &[operand]) if op.is_postfix() => {
                self.expression(operand, Precedence::POSTFIX);
                self.put_short(op.symbol());
            }
            (Op::Unary(op), &[operand]) => self.prefix(op, operand, context),
            (Op::Ternary, &[condition, then, otherwise]) => {
                let own = Precedence::TERNARY;
                self.grouped(own, context, |this| {
                    this.expression(condition, own.tighter());
                    this.put(" ? ");
                    this.expression(then, own.tighter());
                    this.put(" : ");
                    this.expression(otherwise, own);
                });
            }
            (Op::Comma, operands) => {
                self.grouped(Precedence::COMMA, context, |this| this.expression_list(operands));
            }
            (Op::Text(text), _) => self.put_all(&["\"", &self.shader[text], "\""]),
            (Op::Sequence, [statements @ .., value]) => self.sequence(statements, *value),
            // A gap that a pass has yet to fill.
            _ => self.put("?"),
        }
    }

    pub fn prefix(&mut self, op: UnaryOp, operand: NodeId, context: Precedence) {
        self.grouped(Precedence::PREFIX, context, |this| {
            this.put_short(op.symbol());
            // Two signs in a row would read as `--`.
            this.expression(operand, Precedence::POSTFIX);
        });
    }

    #[inline]
    pub fn binary(&mut self, op: BinaryOp, [left, right]: [NodeId; 2], context: Precedence) {
        let precedences = L::precedences(op, left, self.shader);
        self.grouped(precedences.own, context, |this| {
            this.expression(left, precedences.left);
            this.operator(op);
            this.expression(right, precedences.right);
        });
    }

    #[inline]
    pub fn operator(&mut self, op: BinaryOp) {
        match *op.symbol().as_bytes() {
            [sign] => self.out.push_ascii([b' ', sign, b' ']),
            _ => self.put_all(&[" ", op.symbol(), " "]),
        }
    }

    #[inline]
    pub fn assignment_operator(&mut self, op: Option<BinaryOp>) {
        let Some(op) = op else { return self.put(" = ") };
        self.put(" ");
        self.put_short(op.symbol());
        self.put("= ");
    }

    /// Writes a dot, and the `letters` that `swizzle` selects.
    #[inline]
    pub fn swizzle(&mut self, swizzle: Swizzle, letters: &[u8; 4]) {
        // Writing all four and cutting spares a loop, whose end the processor would guess wrong.
        let end = self.out.len() + 1 + swizzle.size() as usize;
        let [x, y, z, w] = [0, 1, 2, 3].map(|at| letters[usize::from(swizzle.get(at))]);
        self.out.push_ascii([b'.', x, y, z, w]);
        self.out.truncate(end);
    }

    /// `rgba` if the source spells the swizzle `node` so, and otherwise `xyzw`.
    pub fn letters_like_source(&self, node: NodeId) -> &'static [u8; 4] {
        let source = self.shader.sources.bytes(self.shader.span(node));
        let letters = source.iter().rev().take(5).position(|byte| !b"rgba".contains(byte));
        match letters {
            Some(count @ 1..) if source[source.len() - 1 - count] == b'.' => b"rgba",
            _ => b"xyzw",
        }
    }

    #[inline(never)]
    pub fn field(&mut self, base: NodeId, index: u32) {
        let shader = self.shader;
        let is_anonymous_block = |id: VariableId| {
            shader[id].name == Name::EMPTY && shader.types.block(shader[id].ty).is_some()
        };
        if !shader.symbol(base).is_some_and(is_anonymous_block) {
            self.expression(base, Precedence::POSTFIX);
            self.put(".");
        }
        if let Some(id) = shader.ty(base).struct_id() {
            self.symbol(self.symbols.field(id, index as usize));
        }
    }

    /// Writes `name(arguments)`.
    pub fn call(&mut self, name: &str, arguments: &[NodeId]) {
        self.put(name);
        self.arguments(arguments);
    }

    /// Writes `name(`, what `write` does, and `)`.
    #[inline]
    pub fn call_with(&mut self, name: &str, write: impl FnOnce(&mut Self)) {
        self.put(name);
        self.put("(");
        write(self);
        self.put(")");
    }

    pub fn arguments(&mut self, arguments: &[NodeId]) {
        self.put("(");
        self.expression_list(arguments);
        self.put(")");
    }

    #[inline]
    fn expression_list(&mut self, nodes: &[NodeId]) {
        self.list(nodes, |this, &node| this.argument(node));
    }

    /// Writes `({ statements; value })` on one line. No target has it: it appears only in dumps.
    fn sequence(&mut self, statements: &[NodeId], value: NodeId) {
        let start = self.out.len();
        self.statements(statements);
        let text = self.out.split_off(start);
        self.put("({ ");
        for line in text.lines() {
            self.keyword(line.trim_start());
        }
        self.expression(value, Precedence::COMMA);
        self.put(" })");
    }
}
