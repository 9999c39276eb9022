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

    #[inline]
    fn of(op: Op) -> Self {
        match op {
            Op::Comma => Self::COMMA,
            Op::Assign(_) => Self::ASSIGNMENT,
            Op::Ternary => Self::TERNARY,
            Op::Binary(op) => Self::binary(op),
            Op::Unary(op) if !op.is_postfix() && op != UnaryOp::Nonuniform => Self::PREFIX,
            _ => Self::POSTFIX,
        }
    }
}

impl Printer<'_> {
    /// Writes `node` where the grammar wants an expression of at least `level`.
    #[inline]
    pub(super) fn expression(&mut self, node: NodeId, level: Level) {
        match self.shader.op(node) {
            Op::Symbol(variable) => self.variable(variable, level),
            op => self.operation(node, op, level),
        }
    }

    #[inline]
    fn variable(&mut self, id: VariableId, level: Level) {
        let variable = &self.shader[id];
        match (variable.namespace, variable.known) {
            // The tree was folded under our limits, and the driver's may differ.
            (Namespace::Builtin, Known::Constant(value) | Known::Specialized(value)) => {
                self.constant(variable.ty, self.shader.values(value, variable.ty), level);
            }
            (Namespace::Builtin, _) => self.put(self.builtin_name(id)),
            _ => self.out.push_str(self.symbols.variable(id)),
        }
    }

    fn operation(&mut self, node: NodeId, op: Op, level: Level) {
        let shader = self.shader;
        let needs_parentheses = Level::of(op) < level;
        if needs_parentheses {
            self.put("(");
        }
        match (op, shader.children(node)) {
            (Op::Constant(id), _) => self.constant(shader.ty(node), shader.values(id, shader.ty(node)), level),
            (Op::Binary(op), &[left, right]) => {
                self.expression(left, Level::binary(op));
                self.operator(op.symbol(), " ");
                self.expression(right, Level::binary(op).tighter());
            }
            (Op::Assign(op), &[target, value]) => {
                self.expression(target, Level::PREFIX);
                self.operator(op.map_or("", BinaryOp::symbol), "= ");
                self.expression(value, Level::ASSIGNMENT);
            }
            (Op::Swizzle(swizzle), &[base]) => {
                self.expression(base, Level::POSTFIX);
                self.put(".");
                swizzle.iter().for_each(|component| self.out.push(char::from(b"xyzw"[usize::from(component)])));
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
                self.put(&shader[self.spellings.function(overload)]);
                self.arguments(arguments);
            }
            (Op::Call(function), arguments) => {
                self.calls.push(function);
                self.out.push_str(self.symbols.function(function));
                self.arguments(arguments);
            }
            (Op::Unary(op), &[operand]) => self.unary(op, operand),
            (op, children) => self.rare_operation(op, children),
        }
        if needs_parentheses {
            self.put(")");
        }
    }

    #[inline(never)]
    fn rare_operation(&mut self, op: Op, children: &[NodeId]) {
        match (op, children) {
            (Op::Ternary, &[condition, then, otherwise]) => {
                self.expression(condition, Level::TERNARY.tighter());
                self.put(" ? ");
                self.expression(then, Level::TERNARY.tighter());
                self.put(" : ");
                self.expression(otherwise, Level::TERNARY);
            }
            (Op::Comma, operands) => self.list(operands, |this, &it| this.expression(it, Level::ASSIGNMENT)),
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
        self.put(symbol);
        self.put(tail);
    }

    fn unary(&mut self, op: UnaryOp, operand: NodeId) {
        if !op.is_postfix() {
            self.put(op.symbol());
        }
        match op {
            UnaryOp::Nonuniform => self.arguments(&[operand]),
            // Two signs in a row would read as `--`.
            _ => self.expression(operand, Level::POSTFIX),
        }
        if op.is_postfix() {
            self.put(op.symbol());
        }
    }

    fn field(&mut self, base: NodeId, index: u32) {
        let shader = self.shader;
        let is_global = |id: VariableId| shader[id].name == Name::EMPTY && shader.types.block(shader[id].ty).is_some();
        if !shader.symbol(base).is_some_and(is_global) {
            self.expression(base, Level::POSTFIX);
            self.put(".");
        }
        if let Some(id) = shader.ty(base).struct_id() {
            self.out.push_str(self.symbols.field(id, index as usize));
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
