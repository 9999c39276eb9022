//! Functions, their calls and their statements.

use super::{Need, Printer};
use crate::back::text::is_sample_mask;
use crate::diagnostic::Span;
use crate::dialect::Stage;
use crate::tree::{
    Builtin, Direction, FunctionId, HintKind, Jump, Known, NodeId, Op, Qualifiers, Storage, Type,
    VariableId,
};

impl Printer<'_> {
    pub(super) fn function(&mut self, id: FunctionId, body: NodeId) {
        let function = &self.shader[id];
        self.mark_function(id);
        self.warn_if_precise(function.qualifiers, function.span);
        self.at(function.span, |this| this.type_name(function.result));
        self.put(" ");
        self.symbol(self.symbols.function(id));
        let scope = self.symbols.enter_scope();
        self.put("(");
        self.list(&function.parameters, |this, &parameter| this.parameter(parameter));
        let after_parameters = self.out.len();
        self.put(") ");
        self.braces(1, |this| {
            this.statements(this.shader.children(body));
            let returns = this.shader.always_ends_in(body, |op| op == Op::Return);
            if function.result != Type::VOID && !returns {
                this.line(|this| this.put("return {};"));
            }
        });
        self.put("\n");
        self.symbols.leave_scope(scope);

        let needs: Vec<Need> = std::mem::take(&mut self.language.own_needs).into_iter().collect();
        self.insert(after_parameters, |this| {
            for (position, &need) in needs.iter().enumerate() {
                this.put(if position == 0 && function.parameters.is_empty() { "" } else { ", " });
                this.parameter_for(need);
            }
        });
        self.language.needs[id.index()] = needs;
    }

    fn parameter(&mut self, id: VariableId) {
        let is_reference =
            self.shader[id].storage.direction() != Direction::In || self.is_ray_query(id);
        self.local_declarator(
            id,
            is_reference.then_some("thread"),
            if is_reference { "& " } else { " " },
        );
    }

    fn parameter_for(&mut self, need: Need) {
        match need {
            Need::Inputs if self.language.interpolants.is_empty() => {
                self.put("thread const Inputs& in")
            }
            Need::Inputs => self.put("thread Inputs& in"),
            Need::Outputs => self.put("thread Outputs& out"),
            Need::Sizes => self.put("constant _mslBufferSizes& cf_2sizes"),
            Need::SampleIndex => self.put("uint cf_2SampleID"),
            Need::QuadIndex => self.put("uint cf_2lane"),
            Need::Variable(id) => self.parameter_for_global(id),
        }
    }

    pub(super) fn parameter_for_global(&mut self, id: VariableId) {
        let variable = &self.shader[id];
        match variable.storage {
            Storage::Uniform | Storage::Buffer => self.resource_type(id),
            Storage::In if !is_sample_mask(variable) => self.type_name(variable.ty),
            storage => {
                let space = match (storage, self.shader.stage()) {
                    (Storage::Shared, _) | (Storage::Out, Stage::Mesh) => "threadgroup",
                    (Storage::Extended(_), Stage::Mesh) => "const object_data",
                    (Storage::Extended(_), _) => "object_data",
                    _ => "thread",
                };
                self.qualified_type(space, variable.ty);
                self.put("&");
            }
        }
        self.put(" ");
        self.global_name(id);
    }

    pub(super) fn global_name(&mut self, id: VariableId) {
        match self.shader[id].builtin {
            Some(builtin) => self.put(builtin.name()),
            None => self.symbol(self.symbols.variable(id)),
        }
    }

    pub(super) fn user_call(&mut self, callee: FunctionId, arguments: &[NodeId]) {
        self.symbol(self.symbols.function(callee));
        self.put("(");
        self.list(arguments, |this, &argument| this.argument(argument));
        // Past the limit the text is thrown away, and must not grow as functions times globals.
        let count =
            if self.is_within_limit() { self.language.needs[callee.index()].len() } else { 0 };
        for position in 0..count {
            let need = self.language.needs[callee.index()][position];
            self.needed(need, if position == 0 && arguments.is_empty() { "" } else { ", " });
            match need {
                Need::Inputs => self.put("in"),
                Need::Outputs => self.put("out"),
                Need::Sizes => self.put("cf_2sizes"),
                Need::SampleIndex => self.put("cf_2SampleID"),
                Need::QuadIndex => self.put("cf_2lane"),
                Need::Variable(id) => self.global_name(id),
            }
        }
        self.put(")");
    }

    pub(super) fn warn_if_precise(&mut self, qualifiers: Qualifiers, span: Span) {
        if qualifiers.contains(Qualifiers::PRECISE) {
            let message = "MSL has no `precise`: the order of operations is kept only if the \
                           shader is compiled without fast math";
            self.warn(span, message);
        }
    }

    fn local_declarator(&mut self, id: VariableId, qualifier: Option<&str>, between: &str) {
        let variable = &self.shader[id];
        if self.is_within_limit() {
            self.symbols.name_local(self.shader, id);
        }
        self.warn_if_precise(variable.qualifiers, variable.span);
        self.at(variable.span, |this| match qualifier {
            Some(qualifier) => this.qualified_type(qualifier, variable.ty),
            None => this.type_name(variable.ty),
        });
        self.put(between);
        self.symbol(self.symbols.variable(id));
    }

    /// Reading a variable without a value is undefined behaviour in C++, so each gets one.
    pub(super) fn local(&mut self, id: VariableId, declaration: NodeId) {
        let known = self.shader[id].known;
        self.local_declarator(id, (known != Known::Nothing).then_some("const"), " ");
        self.initializer(id, known, declaration);
    }

    /// A query cannot be copied.
    fn is_ray_query(&self, id: VariableId) -> bool {
        self.shader.types.innermost(self.shader[id].ty) == Type::RAY_QUERY
    }

    pub(super) fn initializer(&mut self, id: VariableId, known: Known, declaration: NodeId) {
        if self.is_ray_query(id) {
            return;
        }
        self.put(" = ");
        match *self.shader.children(declaration) {
            [value] => self.constant_or_value(known, value),
            _ => self.put("{}"),
        }
    }

    #[inline]
    pub(super) fn any_statement(&mut self, node: NodeId) {
        let shader = self.shader;
        if shader.has_hints() {
            self.pragmas(node);
        }
        match (shader.op(node), shader.children(node)) {
            (Op::Switch, &[selector, body]) => self.switch_with_braces(selector, body),
            (Op::Return, &[value]) if shader.ty(value) == Type::VOID => {
                self.clause("", value, "; ");
                self.return_without_value();
            }
            (Op::Return, []) => self.return_without_value(),
            (Op::Jump(jump), _) => match jump {
                Jump::Break | Jump::Continue => self.common_statement(node),
                Jump::Discard | Jump::TerminateInvocation => self.put("discard_fragment();"),
                Jump::Demote => {
                    self.require_version(23, shader.span(node), "`demote`");
                    self.put("discard_fragment();");
                }
                Jump::IgnoreIntersection | Jump::TerminateRay => self.refuse_jump(node, jump),
            },
            (Op::Builtin(overload), _) if overload.function() == Builtin::SetMeshOutputsEXT => {
                self.hand_over_mesh(node);
            }
            _ => self.common_statement(node),
        }
    }

    fn return_without_value(&mut self) {
        if self.language.usages.is_in_main { self.return_outputs() } else { self.put("return;") }
    }

    fn pragmas(&mut self, node: NodeId) {
        for hint in self.shader.hints(node) {
            let pragma = match hint.kind {
                HintKind::Unroll => "#pragma unroll\n",
                HintKind::DontUnroll => "#pragma nounroll\n",
                kind => {
                    self.warn(self.shader.span(node), &format!("MSL has no `[[{}]]`", kind.name()));
                    continue;
                }
            };
            self.put(pragma);
            self.indent();
        }
    }
}
