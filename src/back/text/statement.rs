//! Statements.

use super::{Language, Precedence, Printer};
use crate::tree::{Jump, LoopKind, NodeId, Op};

impl<'a, L: Language<'a>> Printer<'a, L> {
    pub fn statements(&mut self, nodes: &[NodeId]) {
        for &node in nodes {
            self.statement(node);
        }
    }

    /// Writes `node` on lines of its own.
    pub fn statement(&mut self, node: NodeId) {
        let op = self.shader.op(node);
        if op == Op::Unit {
            return self.statements(self.shader.children(node));
        }
        self.mark_statement(node);
        let depth = self.depth;
        if op.is_label() {
            self.depth = depth.saturating_sub(1);
        }
        self.indent();
        self.depth = depth;
        L::statement(self, node);
        self.put("\n");
    }

    /// Writes a statement as C has it.
    #[inline]
    pub fn common_statement(&mut self, node: NodeId) {
        match (self.shader.op(node), self.shader.children(node)) {
            (Op::Block, _) => self.block(node),
            (Op::If, arms) => self.if_statement(arms),
            (Op::Loop(kind), _) => self.loop_statement(kind, node),
            (Op::Switch, &[selector, body]) => {
                self.condition("switch ", selector);
                self.switch_body(body);
            }
            (Op::Case, &[label]) => self.clause("case ", label, ":"),
            (Op::Default, _) => self.put("default:"),
            (Op::Return, &[value]) => self.clause("return ", value, ";"),
            (Op::Return, _) => self.put("return;"),
            (Op::Jump(jump), _) => self.put_all(&[jump.keyword(), ";"]),
            _ => {
                self.simple_statement(node);
                self.put(";");
            }
        }
    }

    pub fn simple_statement(&mut self, node: NodeId) {
        if node != NodeId::NONE {
            L::simple_statement(self, node);
        }
    }

    /// Writes an expression whose value is not used, for a language that reads `int(f());` as a
    /// declaration, as C++ does.
    pub fn discarded_expression(&mut self, node: NodeId) {
        let mut first = node;
        while self.shader.op(first) == Op::Index {
            first = self.shader.children(first)[0];
        }
        if self.shader.op(first) == Op::Construct {
            self.clause("(", node, ")");
        } else {
            self.expression(node, Precedence::COMMA);
        }
    }

    pub fn clause(&mut self, before: &str, expression: NodeId, after: &str) {
        self.put(before);
        self.expression(expression, Precedence::COMMA);
        self.put(after);
    }

    /// Writes `keyword`, and the condition or selector that follows it, up to the block.
    pub fn condition(&mut self, keyword: &str, expression: NodeId) {
        let [before, after] = L::AROUND_CONDITION;
        self.put(keyword);
        self.clause(before, expression, after);
        self.put(" ");
    }

    pub fn block(&mut self, block: NodeId) {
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

    /// Writes braces around the lines of `write`, which are a scope.
    pub fn braces(&mut self, indentation: usize, write: impl FnOnce(&mut Self)) {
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
                self.condition("if ", condition);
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
                self.put(";");
                if condition != NodeId::NONE {
                    self.clause(" ", condition, "");
                }
                self.put(if step == NodeId::NONE { ";" } else { "; " });
                self.simple_statement(step);
                self.put(") ");
            }
            LoopKind::While => self.condition("while ", condition),
            LoopKind::DoWhile => self.put("do "),
        }
        self.block(body);
        if kind == LoopKind::DoWhile {
            self.clause(" while (", condition, ");");
        }
        if !self.language.leaks_loop_variables() {
            self.symbols.leave_scope(scope);
        }
    }

    /// Writes a `switch` whose cases are independent, each with braces around what it declares.
    pub fn switch_with_braces(&mut self, selector: NodeId, body: NodeId) {
        let shader = self.shader;
        self.condition("switch ", selector);
        self.braces(1, |this| {
            let sections = shader.sections(shader.children(body));
            for section in sections.filter(|section| !section.labels.is_empty()) {
                this.indent();
                for &label in section.labels {
                    this.common_statement(label);
                    this.put(" ");
                }
                let statements = match *section.statements {
                    [only] if shader.op(only) == Op::Block => shader.children(only),
                    _ => section.statements,
                };
                this.braces(1, |this| {
                    this.statements(statements);
                    let last = statements.last().map(|&last| shader.op(last));
                    if !matches!(last, Some(Op::Return | Op::Jump(Jump::Break | Jump::Continue))) {
                        this.line(|this| this.put("break;"));
                    }
                });
                this.put("\n");
            }
        });
    }
}
