//! Calls whose `out` arguments need a conversion (GLSL 4.60, 6.1).
//!
//! Such a call goes through a function that takes the arguments as they are. So they are still
//! evaluated before the call and copied out after it, in their order.
//!
//! With `void f(out int n)`, `f(v[k])` calls `void f(out float n) { int t; f(t); n = float(t); }`.

use super::Parser;
use super::resolution::Callee;
use crate::diagnostic::{Result, Span};
use crate::tree::{
    Function, Name, NodeId, Op, Qualifiers, Shader, Storage, Subtree, Type, Variable, VariableId,
};

impl Parser<'_> {
    /// Makes the call of the arguments above `mark`.
    #[cold]
    pub(super) fn call_through_adapter(
        &mut self,
        callee: Callee,
        span: Span,
        mark: usize,
    ) -> Result<NodeId> {
        let inner_mark = self.buffers.stack.len();
        let mut parameters = Vec::new();
        let mut statements = Vec::new();
        let mut stores = Vec::new();
        for position in 0..inner_mark - mark {
            let argument = self.buffers.stack[mark + position];
            let declared = self.parameter_of(callee, position, argument);
            let given = self.shader.ty(argument);
            let precision = self.shader.precision_for(argument);
            let parameter =
                self.shader.add_variable(Variable { ty: given, precision, ..declared.clone() });
            parameters.push(parameter);
            let mut passed = parameter;
            if given != declared.ty {
                passed = self.shader.add_variable(Variable { storage: Storage::Local, ..declared });
                statements.push(self.shader.build(Op::Declaration(passed), [])?);
                stores.push(converted_store(self.shader, parameter, passed)?);
            }
            let name = self.shader.name(passed);
            self.buffers.stack.push(name.id());
        }
        let call = self.plain_call(callee, span, inner_mark)?;
        let result = self.shader.ty(call);
        let precision = self.shader.precision_for(call);
        if result == Type::VOID {
            statements.push(Subtree(call));
        } else {
            let value = self.shader.add_variable(Variable::internal(
                Name::TEMPORARY,
                result,
                precision,
                Storage::Local,
            ));
            statements.push(self.shader.build(Op::Declaration(value), [Subtree(call)])?);
            let value = self.shader.name(value);
            stores.push(self.shader.build(Op::Return, [value])?);
        }
        let name = match callee {
            Callee::User(function) => self.shader[function].name,
            Callee::Builtin(overload) => self.shader.names.intern(overload.function().name()),
        };
        let adapter =
            self.shader.add_function(Function::internal(name, result, precision, parameters));
        let body = self.shader.build(Op::Block, statements.into_iter().chain(stores))?;
        let definition = self.shader.build(Op::Function(adapter), [body])?;
        self.shader.push_child(Shader::ROOT, definition);
        Ok(self.collect(Op::Call(adapter), result, span, mark))
    }

    /// An internal parameter like that of `callee` at `position`.
    fn parameter_of(&self, callee: Callee, position: usize, argument: NodeId) -> Variable {
        let (ty, direction, qualifiers) = match callee {
            Callee::User(function) => {
                let parameter = &self.shader[self.shader[function].parameters[position]];
                (parameter.ty, parameter.storage.direction(), parameter.qualifiers)
            }
            Callee::Builtin(overload) => {
                let parameter = overload.parameters()[position];
                let memory = if parameter.ty.is_opaque() {
                    self.memory_qualifiers(argument)
                } else {
                    Qualifiers::empty()
                };
                (parameter.ty, parameter.direction, memory)
            }
        };
        let precision = self.shader.highest_precision(ty);
        Variable {
            qualifiers,
            ..Variable::internal(Name::TEMPORARY, ty, precision, Storage::Parameter(direction))
        }
    }
}

fn converted_store(shader: &mut Shader, target: VariableId, source: VariableId) -> Result<Subtree> {
    let source = shader.name(source);
    let converted = shader.construct(shader[target].ty, [source])?;
    let target = shader.name(target);
    shader.build(Op::Assign(None), [target, converted])
}
