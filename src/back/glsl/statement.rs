//! Statements and functions.

use super::Printer;
use super::expression::Precedence;
use crate::tree::{FunctionId, LoopKind, NodeId, Op, Storage, Subroutine};

impl Printer<'_> {
    pub(super) fn statements(&mut self, nodes: &[NodeId]) {
        for &node in nodes {
            self.statement(node);
        }
    }

    /// Writes `node` on lines of its own.
    pub(super) fn statement(&mut self, node: NodeId) {
        let op = self.shader.op(node);
        let children = self.shader.children(node);
        if op == Op::Unit {
            return self.statements(children);
        }
        let depth = self.depth;
        if op.is_label() {
            self.depth = depth.saturating_sub(1);
        }
        self.indent();
        self.depth = depth;
        match (op, children) {
            (Op::Block, _) => self.block(node),
            (Op::If, arms) => self.if_statement(arms),
            (Op::Loop(kind), _) => self.loop_statement(kind, node),
            (Op::Switch, &[selector, body]) => {
                self.clause("switch (", selector, ") ");
                self.switch_body(body);
            }
            (Op::Case, &[label]) => self.clause("case ", label, ":"),
            (Op::Default, _) => self.put("default:"),
            (Op::Return, &[value]) => self.clause("return ", value, ";"),
            (Op::Return, _) => self.put("return;"),
            (Op::Jump(jump), _) => self.put_all(&[jump.keyword(), ";"]),
            (Op::Function(function), &[body]) => self.function(function, Some(body)),
            _ => {
                self.simple_statement(node);
                self.put(";");
            }
        }
        self.put("\n");
    }

    /// What may start a `for`: a declaration, an expression or nothing.
    fn simple_statement(&mut self, node: NodeId) {
        match self.shader.op(node) {
            Op::Empty => {}
            Op::Declaration(variable) => {
                self.declaration(variable);
                if let &[value] = self.shader.children(node) {
                    self.put(" = ");
                    self.expression(value, Precedence::ASSIGNMENT);
                }
            }
            _ => self.expression(node, Precedence::COMMA),
        }
    }

    fn clause(&mut self, before: &str, expression: NodeId, after: &str) {
        self.put(before);
        self.expression(expression, Precedence::COMMA);
        self.put(after);
    }

    fn block(&mut self, block: NodeId) {
        self.braces(1, |this| this.statements(this.shader.children(block)));
    }

    /// The statements are indented twice, and the labels once.
    fn switch_body(&mut self, block: NodeId) {
        self.braces(2, |this| {
            this.statements(this.shader.children(block));
            // A last label needs code after it, and some compilers count no block or declaration.
            if !this.ends_with_jump(block) {
                this.indent();
                this.put("break;\n");
            }
        });
    }

    fn braces(&mut self, indentation: usize, write: impl FnOnce(&mut Self)) {
        let scope = self.symbols.enter_scope();
        self.put("{\n");
        self.depth += indentation;
        write(self);
        self.depth -= indentation;
        self.indent();
        self.put("}");
        self.symbols.leave_scope(scope);
    }

    /// Whether the last statement of `block`, or of the block that it ends with, is a jump. An
    /// empty `block` counts too, since it has no label.
    fn ends_with_jump(&self, block: NodeId) -> bool {
        let shader = self.shader;
        let mut last = block;
        while shader.op(last) == Op::Block
            && let Some(&inner) = shader.children(last).last()
        {
            last = inner;
        }
        last == block || shader.op(last).leaves()
    }

    /// `arms` holds a condition and a block for each `if`, then perhaps the block of `else`.
    fn if_statement(&mut self, arms: &[NodeId]) {
        for (position, arm) in arms.chunks(2).enumerate() {
            if position > 0 {
                self.put(" else ");
            }
            if let &[condition, _] = arm {
                self.clause("if (", condition, ") ");
            }
            self.block(arm[arm.len() - 1]);
        }
    }

    fn loop_statement(&mut self, kind: LoopKind, node: NodeId) {
        let [start, condition, step, body] = self.shader.operands(node);
        let scope = self.symbols.enter_scope();
        match kind {
            LoopKind::For => {
                self.put("for (");
                self.simple_statement(start);
                for part in [condition, step] {
                    self.put(if part == NodeId::NONE { ";" } else { "; " });
                    self.simple_statement(part);
                }
                self.put(") ");
            }
            LoopKind::While => self.clause("while (", condition, ") "),
            LoopKind::DoWhile => self.put("do "),
        }
        self.block(body);
        if kind == LoopKind::DoWhile {
            self.clause(" while (", condition, ");");
        }
        self.symbols.leave_scope(scope);
    }

    /// Writes a definition, or without a `body` a prototype.
    pub(super) fn function(&mut self, id: FunctionId, body: Option<NodeId>) {
        let function = &self.shader[id];
        self.subroutine_qualifier(&function.subroutine);
        self.keywords(function.qualifiers);
        self.precision(function.precision, function.result);
        self.type_name(function.result);
        self.put(" ");
        self.symbol(self.symbols.function(id));
        let scope = self.symbols.enter_scope();
        self.put("(");
        self.list(&function.parameters, |this, &parameter| {
            debug_assert!(matches!(this.shader[parameter].storage, Storage::Parameter(_)));
            this.declaration(parameter);
        });
        if let Some(body) = body {
            self.put(") ");
            self.block(body);
        } else {
            self.put(");");
        }
        self.symbols.leave_scope(scope);
    }

    fn subroutine_qualifier(&mut self, subroutine: &Subroutine) {
        match subroutine {
            Subroutine::No => {}
            Subroutine::Type => self.put("subroutine "),
            Subroutine::Choice(types, index) => {
                if let Some(index) = *index {
                    self.put("layout(index = ");
                    self.number(index);
                    self.put(") ");
                }
                self.put("subroutine(");
                self.list(types, |this, &prototype| this.symbol(this.symbols.function(prototype)));
                self.put(") ");
            }
        }
    }
}
