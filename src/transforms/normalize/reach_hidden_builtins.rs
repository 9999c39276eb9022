//! Reaches a built-in function that a uniform or a varying of the same name hides. The call goes
//! through a wrapper, which is defined before that variable.
//!
//! With `uniform float step;`, `step(a, b)` becomes `cf_step(a, b)`.

use crate::diagnostic::{Diagnostic, Result};
use crate::interface::Naming;
use crate::tree::{
    Builtin, Function, FunctionId, Name, NodeId, Op, Precision, Requirement, Shader, Storage,
    Subtree, Type, Variable, VariableId,
};
use crate::tree_util::{block, deep_copy, define_function};

/// Moves each call of a hidden function into a function of its own, which the writer places before
/// the globals.
///
/// # Errors
/// If the function needs one of the shader's variables itself, as `atomicAdd` does.
pub fn reach_hidden_builtins(shader: &mut Shader, naming: &Naming) -> Result<()> {
    for builtin in hidden_builtins(shader, naming) {
        for call in shader.find(builtin) {
            let (function, arguments) = wrapper(shader, call, builtin)?;
            let through_wrapper = shader.build(Op::Call(function), arguments)?;
            shader.replace(call, through_wrapper);
        }
    }
    Ok(())
}

fn hidden_builtins(shader: &Shader, naming: &Naming) -> Vec<Builtin> {
    let mut hidden = Vec::new();
    let mut add = |name: Name| {
        if let Some(word) = name.word()
            && naming.may_hide(word)
        {
            hidden.extend(word.overloads().map(|overload| overload.function()));
        }
    };
    for (id, _) in shader.globals() {
        let variable = &shader[id];
        if !variable.storage.is_interface() {
            continue;
        }
        if variable.name != Name::EMPTY {
            add(variable.name);
            continue;
        }
        // The members of a block without an instance name are in the global scope.
        for field in shader.types.fields(variable.ty) {
            add(field.name);
        }
    }
    tiny_sort::unstable::sort_by_key(&mut hidden, |&builtin| builtin as usize);
    hidden.dedup();
    hidden
}

/// A function that makes `call`, and the arguments to pass to it.
fn wrapper(
    shader: &mut Shader,
    call: NodeId,
    builtin: Builtin,
) -> Result<(FunctionId, Vec<Subtree>)> {
    let (parameters, arguments) = extract_arguments(shader, call, builtin)?;
    let result = shader.ty(call);
    let precision = shader.precision_for(call);
    let mut statement = deep_copy(shader, call);
    if result != Type::VOID {
        statement = shader.build(Op::Return, [statement])?;
    }
    let body = block(shader, [statement])?;
    let name = shader.names.intern(builtin.name());
    let mut function = Function::internal(name, result, precision, parameters);
    function.precedes_globals = true;
    Ok((define_function(shader, function, body)?, arguments))
}

/// Swaps each argument of `call` for a new parameter, and returns both. An argument that must be a
/// constant stays, as a literal.
fn extract_arguments(
    shader: &mut Shader,
    call: NodeId,
    builtin: Builtin,
) -> Result<(Vec<VariableId>, Vec<Subtree>)> {
    let Op::Builtin(overload) = shader.op(call) else {
        unreachable!("it was found as a call of a built-in")
    };
    let mut parameters = Vec::new();
    let mut arguments = Vec::new();
    for (position, expected) in overload.parameters().iter().enumerate() {
        let operand = shader.children(call)[position];
        if expected.requirement.is_by_reference() {
            let name = builtin.name();
            let message = format!("`{name}` is needed here, but a variable of that name hides it");
            return Err(Diagnostic::error(shader.span(operand), message));
        }
        if expected.requirement != Requirement::None
            && let Some(values) = shader.constant(operand).map(<[_]>::to_vec)
        {
            let literal = shader.literal(expected.ty, &values);
            shader.replace(operand, literal);
            continue;
        }
        let precision = if expected.ty.takes_precision() {
            shader.precision(operand).or(shader.precision(call)).or(shader.precision_for(operand))
        } else {
            Precision::None
        };
        let storage = Storage::Parameter(expected.direction);
        let parameter = Variable::internal(Name::TEMPORARY, expected.ty, precision, storage);
        let parameter = shader.add_variable(parameter);
        let name = shader.name(parameter);
        parameters.push(parameter);
        arguments.push(shader.swap(operand, name));
    }
    Ok((parameters, arguments))
}
