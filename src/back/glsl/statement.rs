//! Statements and functions.

use super::Printer;
use super::expression::Level;
use crate::tree::{FunctionId, LoopKind, NodeId, Op, Storage, Subroutine};

impl Printer<'_> {
    /// Writes `node` on lines of its own.
    pub(super) fn statement(&mut self, node: NodeId) {
        let op = self.shader.op(node);
        let children = self.shader.children(node);
        if op == Op::Unit {
            return children.iter().for_each(|&child| self.statement(child));
        }
        let depth = self.depth;
        self.depth -= usize::from(op.is_label() && depth > 0);
        self.indent();
        self.depth = depth;
        match (op, children) {
            (Op::Block, _) => self.block(node),
            (Op::If, arms) => self.if_statement(arms),
            (Op::Loop(kind), &[start, condition, step, body]) => {
                self.loop_statement(kind, [start, condition, step], body)
            }
            (Op::Switch, &[selector, body]) => {
                self.clause("switch (", selector, ") ");
                self.braces(body, true);
            }
            (Op::Case, &[label]) => self.clause("case ", label, ":"),
            (Op::Default, _) => self.put("default:"),
            (Op::Return, &[value]) => self.clause("return ", value, ";"),
            (Op::Return, _) => self.put("return;"),
            (Op::Jump(jump), _) => self.out.extend([jump.keyword(), ";"]),
            (Op::Function(function), &[body]) => self.function(function, Some(body)),
            _ => {
                self.simple_statement(node);
                self.put(";");
            }
        }
        self.put("\n");
    }

    /// What may start a `for`: a declaration, an expression or nothing.
    #[inline]
    fn simple_statement(&mut self, node: NodeId) {
        match self.shader.op(node) {
            Op::Empty => {}
            Op::Declaration(variable) => {
                self.declaration(variable);
                if let &[value] = self.shader.children(node) {
                    self.put(" = ");
                    self.expression(value, Level::ASSIGNMENT);
                }
            }
            _ => self.expression(node, Level::COMMA),
        }
    }

    #[inline]
    fn clause(&mut self, before: &str, expression: NodeId, after: &str) {
        self.put(before);
        self.expression(expression, Level::COMMA);
        self.put(after);
    }

    #[inline]
    fn block(&mut self, block: NodeId) {
        self.braces(block, false);
    }

    fn braces(&mut self, block: NodeId, is_switch: bool) {
        let indentation = 1 + usize::from(is_switch);
        let statements = self.shader.children(block);
        let scope = self.symbols.enter_scope();
        self.put("{\n");
        self.depth += indentation;
        for &statement in statements {
            self.statement(statement);
        }
        // A last label needs code after it, and to some compilers a block or a declaration is none.
        if is_switch && !self.ends_with_jump(block) {
            self.indent();
            self.put("break;\n");
        }
        self.depth -= indentation;
        self.indent();
        self.put("}");
        self.symbols.leave_scope(scope);
    }

    /// Whether the last statement of `block` is a jump. An empty block counts, since no label is in
    /// it.
    fn ends_with_jump(&self, block: NodeId) -> bool {
        let shader = self.shader;
        let last = |&node: &NodeId| {
            shader.children(node).last().copied().filter(|_| shader.op(node) == Op::Block)
        };
        std::iter::successors(last(&block), last).last().is_none_or(|node| shader.op(node).leaves())
    }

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

    fn loop_statement(
        &mut self,
        kind: LoopKind,
        [start, condition, step]: [NodeId; 3],
        body: NodeId,
    ) {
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
        function.qualifiers.keywords().for_each(|keyword| self.keyword(keyword));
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
        self.put(if body.is_some() { ") " } else { ");" });
        body.into_iter().for_each(|body| self.block(body));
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
