//! Statements and functions.

use super::Printer;
use super::constant::are_finite;
use super::limits::{MOST_ENTRIES, MOST_PARAMETERS};
use crate::back::text::Precedence;
use crate::diagnostic::Span;
use crate::tree::{
    BinaryOp, Builtin, Effect, FunctionId, Jump, Known, LoopKind, NodeId, Op, Qualifiers, Scalar,
    Section, Type, UnaryOp, Value, VariableId,
};

impl Printer<'_> {
    pub(super) fn function(&mut self, id: FunctionId, body: NodeId) {
        let function = &self.shader[id];
        self.mark_function(id);
        if function.parameters.len() > MOST_PARAMETERS {
            self.refuse(function.span, "functions with more than 255 parameters");
        }
        self.warn_if_precise(function.qualifiers, function.span);
        self.put("fn ");
        self.symbol(self.symbols.function(id));
        let scope = self.symbols.enter_scope();
        self.call_with("", |this| this.list(&function.parameters, |this, &it| this.parameter(it)));
        if function.result != Type::VOID {
            self.put(" -> ");
            self.at(function.span, |this| this.type_name(function.result));
        }
        self.put(" ");
        self.braces(1, |this| {
            this.statements(this.shader.children(body));
            let returns = this.shader.always_ends_in(body, |op| op == Op::Return);
            if function.result != Type::VOID && !returns {
                this.line(|this| {
                    this.put("return ");
                    this.constructor_with(function.result, |_| {});
                    this.put(";");
                });
            }
        });
        self.put("\n");
        self.symbols.leave_scope(scope);
    }

    fn parameter(&mut self, id: VariableId) {
        let parameter = &self.shader[id];
        self.local_name(id);
        self.put(if self.is_pointer(id) { ": ptr<function, " } else { ": " });
        self.at(parameter.span, |this| this.type_name(parameter.ty));
        if self.is_pointer(id) {
            self.put(">");
        }
    }

    fn local_name(&mut self, id: VariableId) {
        if self.is_within_limit() {
            self.symbols.name_local(self.shader, id);
        }
        self.symbol(self.symbols.variable(id));
        let variable = &self.shader[id];
        self.warn_if_precise(variable.qualifiers, variable.span);
        self.check_size(variable);
    }

    #[inline]
    pub(super) fn warn_if_precise(&mut self, qualifiers: Qualifiers, span: Span) {
        if qualifiers.contains(Qualifiers::PRECISE) {
            let message = "WGSL has no `precise`: the order of operations is kept in the text, but \
                           a driver may change it";
            self.warn(span, message);
        }
    }

    #[inline]
    pub(super) fn nested_statement(&mut self, node: NodeId) {
        let shader = self.shader;
        let span = shader.span(node);
        match (shader.op(node), shader.children(node)) {
            (Op::Block, _) => self.nested(span, 1, |this| this.innermost_block(node)),
            (Op::If, arms) => self.branches(span, arms),
            (Op::Loop(kind), _) => self.any_loop(kind, node),
            (Op::Switch, &[selector, body]) => {
                self.nested(span, 3, |this| this.switch(selector, shader.children(body)));
            }
            _ => return self.plain_statement(node),
        }
        if !shader.hints(node).is_empty() {
            self.warn(span, "WGSL has no hints for loops and branches");
        }
    }

    /// Writes only one pair of braces where a block holds nothing but another.
    fn innermost_block(&mut self, mut block: NodeId) {
        while let &[only] = self.shader.children(block)
            && self.shader.op(only) == Op::Block
        {
            block = only;
        }
        self.block(block);
    }

    /// `arms` holds a condition and a block for each `if`, then perhaps the block of `else`.
    fn branches(&mut self, span: Span, arms: &[NodeId]) {
        let mut levels = 1;
        for (position, arm) in arms.chunks(2).enumerate() {
            self.put(if position > 0 { " else " } else { "" });
            levels += arm.len() as u32 - 1;
            self.nested(span, levels, |this| {
                if let &[condition, _] = arm {
                    this.condition("if ", condition);
                }
                this.innermost_block(arm[arm.len() - 1]);
            });
        }
    }

    #[inline]
    fn plain_statement(&mut self, node: NodeId) {
        let shader = self.shader;
        let is_in_main = self.language.usages.is_in_main;
        match (shader.op(node), shader.children(node)) {
            (Op::Return, &[value]) if shader.ty(value) == Type::VOID => {
                self.simple_statement(value);
                self.put("; ");
                self.return_without_value(is_in_main);
            }
            (Op::Return, []) => self.return_without_value(is_in_main),
            (Op::Jump(jump), _) => match jump {
                Jump::Break | Jump::Continue | Jump::Discard => self.common_statement(node),
                Jump::Demote => self.put("discard;"),
                Jump::TerminateInvocation | Jump::IgnoreIntersection | Jump::TerminateRay => {
                    self.refuse_jump(node, jump);
                }
            },
            (Op::Declaration(id), &[call])
                if shader.called_builtin(call) == Some(Builtin::AtomicCompSwap) =>
            {
                self.nested(shader.span(call), 4, |this| this.compare_and_swap(id, call));
            }
            _ => self.common_statement(node),
        }
    }

    fn return_without_value(&mut self, is_in_main: bool) {
        if is_in_main { self.return_outputs() } else { self.put("return;") }
    }

    /// WGSL's exchange may fail for no reason, so it is tried until it succeeds or finds another
    /// value. The operands can be evaluated any number of times.
    fn compare_and_swap(&mut self, found: VariableId, call: NodeId) {
        let [target, compared, value] = self.shader.operands(call);
        self.check_atomic(call);
        self.put("var ");
        self.local_name(found);
        let found = self.symbols.variable(found);
        self.put(" = ");
        self.argument(compared);
        self.put(";\n");
        self.indent();
        self.put("loop ");
        self.braces(1, |this| {
            this.line(|this| {
                this.put("let cf_2outcome = atomicCompareExchangeWeak(");
                this.address_of(target);
                this.clause(", ", compared, ", ");
                this.clause("", value, ");");
            });
            this.line(|this| {
                this.symbol(found);
                this.put(" = cf_2outcome.old_value;");
            });
            this.line(|this| {
                this.put("if cf_2outcome.exchanged || ");
                this.symbol(found);
                this.put(" != ");
                this.expression(compared, Precedence::PREFIX);
                this.put(" { break; }");
            });
        });
    }

    pub(super) fn declaration_or_effect(&mut self, node: NodeId) {
        let shader = self.shader;
        match (shader.op(node), shader.children(node)) {
            (Op::Declaration(id), initializer) => self.local(id, initializer.first().copied()),
            (Op::Assign(op), &[target, value]) => self.assignment(op, target, value),
            (Op::Unary(op), &[target]) if op.step().is_some() => self.step(op, target),
            (Op::Call(_), _) => self.argument(node),
            (Op::Builtin(overload), _) if overload.function().effect() == Effect::SideEffect => {
                self.argument(node);
            }
            _ => self.clause("_ = ", node, ""),
        }
    }

    fn local(&mut self, id: VariableId, initializer: Option<NodeId>) {
        let shader = self.shader;
        let variable = &shader[id];
        let is_constant = match variable.known {
            Known::Constant(values) => are_finite(shader.values(values, variable.ty)),
            _ => false,
        };
        // naga would evaluate a `let` of a constant as early as a `const`.
        let is_value = !self.language.addressed.contains(id)
            && initializer.is_some_and(|value| !shader.is_constant_expression(value));
        match (is_constant, is_value) {
            (true, _) => self.put("const "),
            (_, true) => self.put("let "),
            _ => self.put("var "),
        }
        self.local_name(id);
        if initializer.is_none() || is_constant && variable.ty.is_scalar() {
            self.put(": ");
            self.at(variable.span, |this| this.type_name(variable.ty));
        }
        if let Some(value) = initializer {
            self.put(" = ");
            self.at(variable.span, |this| this.constant_or_value(variable.known, value));
        }
    }

    fn assignment(&mut self, op: Option<BinaryOp>, target: NodeId, value: NodeId) {
        if self.is_atomic(target) {
            self.put("atomicStore(");
            self.address_of(target);
            return self.clause(", ", value, ")");
        }
        self.operation(target, Precedence::PREFIX);
        self.assignment_operator(op);
        match op {
            Some(op) => {
                self.right_operand(op, self.shader.ty(target), value, Precedence::ASSIGNMENT);
            }
            None => self.argument(value),
        }
    }

    /// Only an integer scalar has `++` and `--`.
    fn step(&mut self, op: UnaryOp, target: NodeId) {
        let ty = self.shader.ty(target);
        if matches!(ty, Type::INT | Type::UINT) {
            self.operation(target, Precedence::POSTFIX);
            return self.put_short(op.symbol());
        }
        let scalar = ty.scalar().unwrap_or(Scalar::Float);
        let one = Value::exactly(1.0, scalar).unwrap_or(Value::Float(1.0));
        self.operation(target, Precedence::PREFIX);
        self.assignment_operator(op.step());
        self.constant(Type::of(scalar), &[one], Precedence::ASSIGNMENT);
    }

    fn any_loop(&mut self, kind: LoopKind, node: NodeId) {
        let shader = self.shader;
        let span = shader.span(node);
        let [start, condition, step, body] = shader.operands(node);
        if kind != LoopKind::DoWhile && condition != NodeId::NONE && shader.op(step) != Op::Comma {
            return self.nested(span, 2, |this| this.common_statement(node));
        }
        let general_loop = |this: &mut Self| {
            // The test of the condition and the `continuing` block lie deeper than the body.
            this.nested(span, 4, |_| {});
            this.nested(span, 2, |this| this.general_loop(kind, [condition, step, body]));
        };
        if start == NodeId::NONE {
            return general_loop(self);
        }
        self.nested(span, 1, |this| {
            this.braces(1, |this| {
                this.statement(start);
                this.line(general_loop);
            });
        });
    }

    fn general_loop(&mut self, kind: LoopKind, [condition, step, body]: [NodeId; 3]) {
        let shader = self.shader;
        let is_tested_first = kind != LoopKind::DoWhile && condition != NodeId::NONE;
        // WGSL rejects a `loop` that has no way out, but a `while` always counts as having one.
        if condition == NodeId::NONE && step == NodeId::NONE {
            self.put("while true ");
            return self.block(body);
        }
        self.put("loop ");
        self.braces(1, |this| {
            if is_tested_first {
                this.line(|this| this.negated("if ", condition, " { break; }"));
            }
            this.statements(shader.children(body));
            this.indent();
            this.put("continuing ");
            this.braces(1, |this| {
                match shader.op(step) {
                    Op::Comma => this.statements(shader.children(step)),
                    Op::Empty => {}
                    _ => this.statement(step),
                }
                if kind == LoopKind::DoWhile {
                    this.line(|this| this.negated("break if ", condition, ";"));
                } else if condition == NodeId::NONE {
                    this.line(|this| this.put("break if false;"));
                }
            });
            this.put("\n");
        });
    }

    fn negated(&mut self, before: &str, condition: NodeId, after: &str) {
        self.put(before);
        self.prefix(UnaryOp::Not, condition, Precedence::ASSIGNMENT);
        self.put(after);
    }

    /// No section falls into the next, or declares what another names.
    fn switch(&mut self, selector: NodeId, statements: &[NodeId]) {
        let shader = self.shader;
        if statements.iter().filter(|&&it| shader.op(it) == Op::Case).count() >= MOST_ENTRIES {
            self.refuse(shader.span(selector), "`switch` with so many cases");
        }
        self.condition("switch ", selector);
        self.braces(1, |this| {
            for section in shader.sections(statements).filter(|it| !it.labels.is_empty()) {
                this.line(|this| this.case(section));
            }
            if statements.iter().all(|&statement| shader.op(statement) != Op::Default) {
                this.line(|this| this.put("default {}"));
            }
        });
    }

    fn case(&mut self, Section { labels, mut statements }: Section<'_>) {
        let shader = self.shader;
        if labels.len() > 1 || shader.op(labels[0]) == Op::Case {
            self.put("case ");
        }
        self.list(labels, |this, &label| match *shader.children(label) {
            [value] => this.argument(value),
            _ => this.put("default"),
        });
        if let &[only] = statements
            && shader.op(only) == Op::Block
        {
            statements = shader.children(only);
        }
        if let [before @ .., last] = statements
            && shader.op(*last) == Op::Jump(Jump::Break)
        {
            statements = before;
        }
        self.put(" ");
        self.braces(1, |this| this.statements(statements));
    }
}
