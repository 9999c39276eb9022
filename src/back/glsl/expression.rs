//! Expressions, with no more parentheses than they need.

use super::Printer;
use crate::tree::{BinaryOp, Known, Name, Namespace, NodeId, Op, UnaryOp, VariableId};

/// How tightly an expression binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Level(u8);

impl Level {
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
    /// Writes `node` where the grammar wants an expression of at least `level`.
    #[inline]
    pub(super) fn expression(&mut self, node: NodeId, level: Level) {
        match self.shader.symbol(node).map(|variable| self.symbols.variable(variable)) {
            Some(spelling) if !spelling.is_empty() => self.symbol(spelling),
            _ => self.operation(node, level),
        }
    }

    fn builtin_variable(&mut self, id: VariableId, level: Level) {
        let variable = &self.shader[id];
        match variable.known {
            // The tree was folded under our limits, and the driver's may differ.
            Known::Constant(value) | Known::Specialized(value) => {
                self.constant(variable.ty, self.shader.values(value, variable.ty), level);
            }
            Known::Nothing => self.put(self.builtin_name(id)),
        }
    }

    /// Runs `write`, which makes an expression of level `own`, with parentheses if `wanted` binds
    /// tighter.
    #[inline(always)]
    fn grouped(&mut self, own: Level, wanted: Level, write: impl FnOnce(&mut Self)) {
        if own < wanted {
            self.put("(");
        }
        write(self);
        if own < wanted {
            self.put(")");
        }
    }

    fn operation(&mut self, node: NodeId, level: Level) {
        let shader = self.shader;
        match (shader.op(node), shader.children(node)) {
            (Op::Constant(id), _) => {
                self.constant(shader.ty(node), shader.values(id, shader.ty(node)), level)
            }
            (Op::Binary(op), &[left, right]) => self.grouped(Level::binary(op), level, |this| {
                this.expression(left, Level::binary(op));
                this.operator(op.symbol(), " ");
                this.expression(right, Level::binary(op).tighter());
            }),
            (Op::Assign(op), &[target, value]) => self.grouped(Level::ASSIGNMENT, level, |this| {
                this.expression(target, Level::PREFIX);
                this.operator(op.map_or("", BinaryOp::symbol), "= ");
                this.expression(value, Level::ASSIGNMENT);
            }),
            (Op::Swizzle(swizzle), &[base]) => {
                self.expression(base, Level::POSTFIX);
                self.put(".");
                swizzle.iter().for_each(|component| {
                    self.out.push(char::from(b"xyzw"[usize::from(component)]))
                });
            }
            (Op::Index, &[base, index]) => {
                self.expression(base, Level::POSTFIX);
                self.put("[");
                self.expression(index, Level::ASSIGNMENT);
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
            (op, children) => self.rare_operation(op, children, level),
        }
    }

    #[inline(never)]
    fn rare_operation(&mut self, op: Op, children: &[NodeId], level: Level) {
        match (op, children) {
            (Op::Symbol(id), _) if self.shader[id].namespace == Namespace::Builtin => {
                self.builtin_variable(id, level)
            }
            (Op::Symbol(_), _) => {}
            (Op::Unary(UnaryOp::Nonuniform), operands) => {
                self.put(UnaryOp::Nonuniform.symbol());
                self.arguments(operands);
            }
            (Op::Unary(op), &[operand]) if op.is_postfix() => {
                self.expression(operand, Level::POSTFIX);
                self.put_short(op.symbol());
            }
            (Op::Unary(op), &[operand]) => self.grouped(Level::PREFIX, level, |this| {
                this.put_short(op.symbol());
                // Two signs in a row would read as `--`.
                this.expression(operand, Level::POSTFIX);
            }),
            (Op::Ternary, &[condition, then, otherwise]) => {
                self.grouped(Level::TERNARY, level, |this| {
                    this.expression(condition, Level::TERNARY.tighter());
                    this.put(" ? ");
                    this.expression(then, Level::TERNARY.tighter());
                    this.put(" : ");
                    this.expression(otherwise, Level::TERNARY);
                })
            }
            (Op::Comma, operands) => self.grouped(Level::COMMA, level, |this| {
                this.list(operands, |this, &operand| this.expression(operand, Level::ASSIGNMENT));
            }),
            (Op::Length, &[base]) => {
                self.expression(base, Level::POSTFIX);
                self.put(".length()");
            }
            (Op::CallSubroutine(_), [callee, arguments @ ..]) => {
                self.expression(*callee, Level::POSTFIX);
                self.arguments(arguments);
            }
            (Op::Text(text), _) => self.out.extend(["\"", &self.shader[text], "\""]),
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
        let is_global = |id: VariableId| {
            shader[id].name == Name::EMPTY && shader.types.block(shader[id].ty).is_some()
        };
        if !shader.symbol(base).is_some_and(is_global) {
            self.expression(base, Level::POSTFIX);
            self.put(".");
        }
        if let Some(id) = shader.ty(base).struct_id() {
            self.symbol(self.symbols.field(id, index as usize));
        }
    }

    #[inline]
    fn arguments(&mut self, arguments: &[NodeId]) {
        self.put("(");
        self.list(arguments, |this, &argument| this.expression(argument, Level::ASSIGNMENT));
        self.put(")");
    }

    fn sequence(&mut self, statements: &[NodeId], value: NodeId) {
        let start = self.out.len();
        statements.iter().for_each(|&statement| self.statement(statement));
        let statements = self.out.split_off(start);
        self.put("({ ");
        statements.lines().for_each(|line| self.keyword(line.trim_start()));
        self.expression(value, Level::COMMA);
        self.put(" })");
    }
}
