//! Calls whose `out` arguments need a conversion (GLSL 4.60, 6.1).
//!
//! Such a call goes through a function that accepts the arguments as they are. So they are still
//! evaluated before the call and copied out after it, in their order.
//!
//! With `void f(out int n)`, `f(v[k])` calls `void f(out float n) { int t; f(t); n = float(t); }`.

use super::Checker;
use super::resolution::Callee;
use crate::diagnostic::{Result, Span};
use crate::tree::{
    Direction, Function, Known, Name, NodeId, Op, Qualifiers, Requirement, Shader, Storage,
    Subtree, Type, Value, Variable, VariableId,
};

/// The parts of the adapter, as it is being built.
#[derive(Default)]
struct Adapter {
    parameters: Vec<VariableId>,
    /// The statements up to the inner call, with that call.
    before: Vec<Subtree>,
    /// The statements that copy the results out.
    after: Vec<Subtree>,
}

impl Checker<'_> {
    /// Makes the call of the arguments above `mark`.
    #[cold]
    pub(super) fn call_through_adapter(
        &mut self,
        callee: Callee,
        span: Span,
        mark: usize,
    ) -> Result<NodeId> {
        let inner_mark = self.mark();
        let mut adapter = Adapter::default();
        let mut outer_arguments = Vec::new();
        let declared_types: Vec<_> =
            (0..inner_mark - mark).map(|position| self.parameter(callee, position, mark)).collect();
        for (position, declared_type) in declared_types.into_iter().enumerate() {
            let argument = self.stack[mark + position];
            if let Some(fixed) = self.fixed_argument(callee, position, argument) {
                self.stack.push(fixed);
                continue;
            }
            outer_arguments.push(argument);
            let declared = self.internal_parameter(callee, position, declared_type, argument);
            let passed = adapter.add_parameter(self.shader, declared, argument)?;
            self.stack.push(self.shader.name(passed).id());
        }
        let call = self.plain_call(callee, span, inner_mark)?;
        let result = self.shader.ty(call);
        let precision = self.shader.precision_for(call);
        if result == Type::VOID {
            adapter.before.push(Subtree(call));
        } else {
            let variable = Variable::internal(Name::TEMPORARY, result, precision, Storage::Local);
            let variable = self.shader.add_variable(variable);
            adapter.before.push(self.shader.build(Op::Declaration(variable), [Subtree(call)])?);
            let value = self.shader.name(variable);
            adapter.after.push(self.shader.build(Op::Return, [value])?);
        }

        let name = match callee {
            Callee::User(function) => self.shader[function].name,
            Callee::Builtin(overload) => self.shader.names.intern(overload.function().name()),
        };
        let function = Function::internal(name, result, precision, adapter.parameters);
        let function = self.shader.add_function(function);
        adapter.before.append(&mut adapter.after);
        let body = self.shader.build(Op::Block, adapter.before)?;
        let definition = self.shader.build(Op::Function(function), [body])?;
        self.shader.push_child(Shader::ROOT, definition);
        self.stack.truncate(mark);
        Ok(self.shader.add_node(Op::Call(function), result, span, &outer_arguments))
    }

    /// What the adapter itself passes for an argument of a built-in that a parameter cannot stand
    /// for. A texel offset must stay a constant, and an image must keep its format.
    fn fixed_argument(
        &mut self,
        callee: Callee,
        position: usize,
        argument: NodeId,
    ) -> Option<NodeId> {
        let Callee::Builtin(overload) = callee else { return None };
        if overload.parameters().get(position)?.requirement == Requirement::None {
            return None;
        }
        let shader = &mut *self.shader;
        // The name of a local constant would be out of scope.
        if let Some(values) = shader.constant(argument).map(<[Value]>::to_vec) {
            return Some(shader.literal(shader.ty(argument), &values).id());
        }
        let is_global = |variable: &Variable| {
            variable.storage == Storage::Uniform
                || variable.storage == Storage::Global && variable.known != Known::Nothing
        };
        let is_same_everywhere = |node: NodeId| match shader.op(node) {
            Op::Symbol(variable) => is_global(&shader[variable]),
            op => matches!(op, Op::Constant(_) | Op::Construct | Op::Index | Op::Field(_)),
        };
        shader.descendants(argument).all(is_same_everywhere).then_some(argument)
    }

    /// An internal parameter like that of `callee` at `position`.
    fn internal_parameter(
        &self,
        callee: Callee,
        position: usize,
        (ty, direction): (Type, Direction),
        argument: NodeId,
    ) -> Variable {
        let qualifiers = match callee {
            Callee::User(function) => {
                self.shader[self.shader[function].parameters[position]].qualifiers
            }
            Callee::Builtin(_) if ty.is_opaque() => self.memory_qualifiers(argument),
            Callee::Builtin(_) => Qualifiers::empty(),
        };
        let precision = self.shader.highest_precision(ty);
        let storage = Storage::Parameter(direction);
        Variable { qualifiers, ..Variable::internal(Name::TEMPORARY, ty, precision, storage) }
    }
}

impl Adapter {
    /// Adds a parameter like `declared` with the type of `argument`. Returns the variable that the
    /// inner call gets for it.
    fn add_parameter(
        &mut self,
        shader: &mut Shader,
        declared: Variable,
        argument: NodeId,
    ) -> Result<VariableId> {
        let ty = shader.ty(argument);
        let precision = shader.precision_for(argument);
        let parameter = shader.add_variable(Variable { ty, precision, ..declared.clone() });
        self.parameters.push(parameter);
        if ty == declared.ty {
            return Ok(parameter);
        }
        let local = shader.add_variable(Variable { storage: Storage::Local, ..declared });
        self.before.push(shader.build(Op::Declaration(local), [])?);
        let source = shader.name(local);
        let converted = shader.construct(ty, [source])?;
        let target = shader.name(parameter);
        self.after.push(shader.build(Op::Assign(None), [target, converted])?);
        Ok(local)
    }
}
