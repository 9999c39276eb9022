//! Expressions, with no more parentheses than they need.

use super::Printer;
use crate::tree::{BinaryOp, Known, Name, Namespace, NodeId, Op, UnaryOp, VariableId};

/// How tightly an expression binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Precedence(u8);

impl Precedence {
    pub const COMMA: Self = Self(0);
    pub const ASSIGNMENT: Self = Self(1);
    const TERNARY: Self = Self(2);
    const PREFIX: Self = Self(14);
    pub const POSTFIX: Self = Self(15);

    const fn binary(op: BinaryOp) -> Self {
        Self(Self::TERNARY.0 + op.precedence())
    }

    const fn tighter(self) -> Self {
        Self(self.0 + 1)
    }
}

impl Printer<'_> {
    /// Writes `node` in a place that needs at least the precedence `context`.
    #[inline]
    pub(super) fn expression(&mut self, node: NodeId, context: Precedence) {
        if let Some(variable) = self.shader.symbol(node) {
            let name = self.symbols.variable(variable);
            if !name.is_empty() {
                return self.symbol(name);
            }
        }
        self.operation(node, context);
    }

    fn builtin_variable(&mut self, id: VariableId, context: Precedence) {
        let variable = &self.shader[id];
        match variable.known {
            // The tree was folded under our limits, and the driver's may differ.
            Known::Constant(value) | Known::Specialized(value) => {
                self.constant(variable.ty, self.shader.values(value, variable.ty), context);
            }
            Known::Nothing => self.put(self.builtin_name(id)),
        }
    }

    /// Runs `write`, which writes an operation of precedence `own`, and adds parentheses if
    /// `context` binds more tightly.
    #[inline(always)]
    fn grouped(&mut self, own: Precedence, context: Precedence, write: impl FnOnce(&mut Self)) {
        if own < context {
            self.put("(");
        }
        write(self);
        if own < context {
            self.put(")");
        }
    }

    /// Writes the common operations. The rest are in another function, to keep this one small.
    fn operation(&mut self, node: NodeId, context: Precedence) {
        let shader = self.shader;
        match (shader.op(node), shader.children(node)) {
            (Op::Constant(id), _) => {
                let ty = shader.ty(node);
                self.constant(ty, shader.values(id, ty), context);
            }
            (Op::Binary(op), &[left, right]) => {
                let own = Precedence::binary(op);
                self.grouped(own, context, |this| {
                    this.expression(left, own);
                    this.operator(op.symbol(), " ");
                    this.expression(right, own.tighter());
                });
            }
            (Op::Assign(op), &[target, value]) => {
                self.grouped(Precedence::ASSIGNMENT, context, |this| {
                    this.expression(target, Precedence::PREFIX);
                    this.operator(op.map_or("", BinaryOp::symbol), "= ");
                    this.expression(value, Precedence::ASSIGNMENT);
                });
            }
            (Op::Swizzle(swizzle), &[base]) => {
                self.expression(base, Precedence::POSTFIX);
                self.put(".");
                for component in swizzle.iter() {
                    self.out.push(char::from(b"xyzw"[usize::from(component)]));
                }
            }
            (Op::Index, &[base, index]) => {
                self.expression(base, Precedence::POSTFIX);
                self.put("[");
                self.expression(index, Precedence::ASSIGNMENT);
                self.put("]");
            }
            (Op::Field(index), &[base]) => self.field(base, index),
            (Op::Construct, arguments) => {
                self.type_name(shader.ty(node));
                self.arguments(arguments);
            }
            (Op::Builtin(overload), arguments) => {
                self.word(self.spellings.function(overload));
                self.arguments(arguments);
            }
            (Op::Call(function), arguments) => {
                self.calls.push(function);
                self.symbol(self.symbols.function(function));
                self.arguments(arguments);
            }
            (op, children) => self.rare_operation(op, children, context),
        }
    }

    #[inline(never)]
    fn rare_operation(&mut self, op: Op, children: &[NodeId], context: Precedence) {
        match (op, children) {
            (Op::Symbol(id), _) if self.shader[id].namespace == Namespace::Builtin => {
                self.builtin_variable(id, context)
            }
            (Op::Symbol(_), _) => {}
            (Op::Unary(UnaryOp::Nonuniform), operands) => {
                self.put(UnaryOp::Nonuniform.symbol());
                self.arguments(operands);
            }
            (Op::Unary(op), &[operand]) if op.is_postfix() => {
                self.expression(operand, Precedence::POSTFIX);
                self.put_short(op.symbol());
            }
            (Op::Unary(op), &[operand]) => self.grouped(Precedence::PREFIX, context, |this| {
                this.put_short(op.symbol());
                // Two signs in a row would read as `--`.
                this.expression(operand, Precedence::POSTFIX);
            }),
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
            (Op::Length, &[base]) => {
                self.expression(base, Precedence::POSTFIX);
                self.put(".length()");
            }
            (Op::CallSubroutine(_), [callee, arguments @ ..]) => {
                self.expression(*callee, Precedence::POSTFIX);
                self.arguments(arguments);
            }
            (Op::Text(text), _) => self.put_all(&["\"", &self.shader[text], "\""]),
            (Op::Sequence, [statements @ .., value]) => self.sequence(statements, *value),
            // A gap that a pass has yet to fill.
            _ => self.put("?"),
        }
    }

    #[inline]
    fn operator(&mut self, symbol: &str, tail: &str) {
        self.put(" ");
        self.put_short(symbol);
        self.put(tail);
    }

    fn field(&mut self, base: NodeId, index: u32) {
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

    fn arguments(&mut self, arguments: &[NodeId]) {
        self.put("(");
        self.expression_list(arguments);
        self.put(")");
    }

    #[inline]
    fn expression_list(&mut self, nodes: &[NodeId]) {
        self.list(nodes, |this, &node| this.expression(node, Precedence::ASSIGNMENT));
    }

    /// Writes `({ statements; value })` on one line. It is not GLSL, and appears only in dumps.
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
