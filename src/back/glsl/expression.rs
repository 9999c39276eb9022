//! The expressions that GLSL spells in its own way.

use super::Printer;
use crate::back::text::Precedence;
use crate::tree::{Known, Namespace, NodeId, Op, UnaryOp, VariableId};

impl Printer<'_> {
    #[inline]
    pub(super) fn name_or_operation(&mut self, node: NodeId, context: Precedence) {
        if let Some(variable) = self.shader.symbol(node) {
            let name = self.symbols.variable(variable);
            if !name.is_empty() {
                return self.symbol(name);
            }
        }
        self.operation(node, context);
    }

    fn operation(&mut self, node: NodeId, context: Precedence) {
        let shader = self.shader;
        match (shader.op(node), shader.children(node)) {
            (Op::Constant(id), _) => {
                let ty = shader.ty(node);
                self.constant(ty, shader.values(id, ty), context);
            }
            (Op::Construct, arguments) => {
                self.type_name(shader.ty(node));
                self.arguments(arguments);
            }
            (Op::Builtin(overload), arguments) => {
                self.word(self.language.spellings.function(overload));
                self.arguments(arguments);
            }
            (Op::Call(function), _) => {
                self.language.calls.push(function);
                self.common_expression(node, context);
            }
            (Op::Symbol(id), _) if shader[id].namespace == Namespace::Builtin => {
                self.builtin_variable(id, context)
            }
            (Op::Symbol(_), _) => {}
            (Op::Unary(op @ UnaryOp::Nonuniform), operands) => self.call(op.symbol(), operands),
            (Op::Length, &[base]) => {
                self.expression(base, Precedence::POSTFIX);
                self.put(".length()");
            }
            (Op::CallSubroutine(_), [callee, arguments @ ..]) => {
                self.expression(*callee, Precedence::POSTFIX);
                self.arguments(arguments);
            }
            _ => self.common_expression(node, context),
        }
    }

    #[inline(never)]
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
}
