//! Statements and functions.

use super::Printer;
use super::types::Lengths;
use crate::back::text::Precedence;
use crate::target::builtins::atomic_operation;
use crate::tree::{
    Direction, FunctionId, HintKind, Jump, Known, NodeId, Op, Qualifiers, Type, VariableId,
};

/// The most iterations that both compilers unroll.
const MOST_UNROLLED: u64 = 1024;

/// DXC parses 256 levels of brackets, and an expression may need some of them.
const DEEPEST_BLOCK: usize = 200;

impl Printer<'_> {
    pub(super) fn function(&mut self, id: FunctionId, body: NodeId) {
        let function = &self.shader[id];
        self.mark_function(id);
        self.precise(function.qualifiers);
        self.at(function.span, |this| this.type_name(function.result));
        self.put(" ");
        self.symbol(self.symbols.function(id));
        let scope = self.symbols.enter_scope();
        self.put("(");
        self.list(&function.parameters, |this, &parameter| this.parameter(parameter));
        let after_parameters = self.out.len();
        self.put(") ");
        self.language.needs_context = false;
        self.braces(1, |this| {
            this.statements(this.shader.children(body));
            let returns = this.shader.always_ends_in(body, |op| op == Op::Return);
            if function.result != Type::VOID && !returns {
                this.line(|this| {
                    this.put("return ");
                    this.zero(function.result);
                    this.put(";");
                });
            }
        });
        self.put("\n");
        self.symbols.leave_scope(scope);
        if self.language.needs_context {
            self.language.takes_context[id.index()] = true;
            self.insert(after_parameters, |this| {
                this.put(if function.parameters.is_empty() { "" } else { ", " });
                this.context_parameters(false);
            });
        }
    }

    fn parameter(&mut self, id: VariableId) {
        let parameter = &self.shader[id];
        self.put(match parameter.storage.direction() {
            _ if parameter.ty.is_object() => "inout ",
            Direction::In => "",
            // FXC rejects an `out` parameter that some path does not write.
            Direction::Out if !self.is_for_fxc() => "out ",
            Direction::Out | Direction::InOut => "inout ",
        });
        self.local_declarator(id, Lengths::Default);
    }

    pub(super) fn precise(&mut self, qualifiers: Qualifiers) {
        if qualifiers.contains(Qualifiers::PRECISE) {
            self.put("precise ");
        }
    }

    fn local_declarator(&mut self, id: VariableId, lengths: Lengths) {
        let variable = &self.shader[id];
        if self.is_within_limit() {
            self.symbols.name_local(self.shader, id);
        }
        self.precise(variable.qualifiers);
        self.at(variable.span, |this| {
            this.declarator(variable.ty, this.symbols.variable(id), lengths)
        });
    }

    /// Both compilers reject some reads of a variable that has no value yet, so each gets one.
    pub(super) fn local(&mut self, id: VariableId, declaration: NodeId) {
        let variable = &self.shader[id];
        if variable.known != Known::Nothing {
            self.put("const ");
        }
        self.local_declarator(id, Lengths::Specialized);
        match *self.shader.children(declaration) {
            [value] => {
                self.put(" = ");
                self.constant_or_value(variable.known, value);
            }
            _ if self.shader.types.innermost(variable.ty).is_object() => {}
            _ => {
                self.put(" = ");
                self.zero(variable.ty);
            }
        }
    }

    fn zero(&mut self, ty: Type) {
        if ty.is_numeric() {
            self.put("0");
        } else {
            self.cast(ty, Precedence::ASSIGNMENT, |this| this.put("0"));
        }
    }

    #[inline]
    pub(super) fn any_statement(&mut self, node: NodeId) {
        let shader = self.shader;
        if self.depth > DEEPEST_BLOCK {
            return self.refuse(shader.span(node), "control flow that is nested so deeply");
        }
        if shader.has_hints() {
            self.attributes(node);
        }
        let is_atomic = |call| shader.called_builtin(call).and_then(atomic_operation).is_some();
        match (shader.op(node), shader.children(node)) {
            (Op::Switch, &[selector, body]) => self.switch_with_braces(selector, body),
            (Op::Return, &[value]) if shader.ty(value) == Type::VOID => {
                self.clause("", value, "; ");
                self.return_without_value();
            }
            (Op::Return, []) => self.return_without_value(),
            (Op::Jump(jump), _) => match jump {
                Jump::Break | Jump::Continue | Jump::Discard => self.common_statement(node),
                Jump::Demote | Jump::TerminateInvocation => self.put("discard;"),
                Jump::IgnoreIntersection | Jump::TerminateRay => self.refuse_jump(node, jump),
            },
            (Op::Declaration(id), &[call]) if is_atomic(call) => {
                self.local_declarator(id, Lengths::Default);
                self.put("; ");
                self.atomic(call, Some(id));
                self.put(";");
            }
            _ => self.common_statement(node),
        }
    }

    fn return_without_value(&mut self) {
        if self.language.usages.is_in_main { self.return_outputs() } else { self.put("return;") }
    }

    fn attributes(&mut self, node: NodeId) {
        let shader = self.shader;
        for hint in shader.hints(node) {
            let is_short =
                || shader.constant_trip_count(node).is_some_and(|it| it <= MOST_UNROLLED);
            match hint.kind {
                HintKind::Unroll if is_short() => self.put("[unroll] "),
                HintKind::Unroll => self.warn(
                    shader.span(node),
                    "HLSL's `[unroll]` is an order and no hint, so a loop gets it only if it \
                     counts between constants",
                ),
                HintKind::DontUnroll => self.put("[loop] "),
                HintKind::Flatten => self.put("[flatten] "),
                HintKind::DontFlatten => self.put("[branch] "),
                kind => self.warn(shader.span(node), &format!("HLSL has no `[[{}]]`", kind.name())),
            }
        }
    }
}
