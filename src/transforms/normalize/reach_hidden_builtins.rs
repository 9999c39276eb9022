//! Calls a built-in function that a uniform or a varying hides through a function that is declared
//! before that.
//!
//! With `uniform float step;`, `step(a, b)` becomes `cf_step(a, b)`.

use crate::diagnostic::{Diagnostic, Result};
use crate::interface::Naming;
use crate::tree::{
    Builtin, Function, FunctionId, Name, NodeId, Op, Precision, Requirement, Shader, Storage,
    Subtree, Type, Variable,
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
        if let Some(word) = name.word().filter(|word| naming.may_hide(word)) {
            hidden.extend(word.overloads().map(|overload| overload.function()));
        }
    };
    for (id, _) in shader.globals().filter(|&(id, _)| shader[id].storage.is_interface()) {
        match shader[id].name {
            Name::EMPTY => {
                shader.types.fields(shader[id].ty).iter().for_each(|field| add(field.name))
            }
            name => add(name),
        }
    }
    hidden.sort_unstable_by_key(|&builtin| builtin as usize);
    hidden.dedup();
    hidden
}

/// A function that makes `call`, and the arguments to give it. Those that must be constants stay
/// inside.
fn wrapper(
    shader: &mut Shader,
    call: NodeId,
    builtin: Builtin,
) -> Result<(FunctionId, Vec<Subtree>)> {
    let Op::Builtin(overload) = shader.op(call) else {
        unreachable!("it was found as a call of a built-in")
    };
    let mut parameters = Vec::new();
    let mut arguments = Vec::new();
    for (position, expected) in overload.parameters().iter().enumerate() {
        let operand = shader.children(call)[position];
        if expected.requirement.is_by_reference() {
            let message = format!(
                "`{}` is needed here, but a variable of that name hides it",
                builtin.name()
            );
            return Err(Diagnostic::error(shader.span(operand), message));
        }
        if expected.requirement != Requirement::None
            && let Some(values) = shader.constant(operand).map(<[_]>::to_vec)
        {
            let literal = shader.literal(expected.ty, &values);
            shader.replace(operand, literal);
            continue;
        }
        let precision =
            shader.precision(operand).or(shader.precision(call)).or(shader.precision_for(operand));
        let precision = if expected.ty.takes_precision() { precision } else { Precision::None };
        let storage = Storage::Parameter(expected.direction);
        let parameter = shader.add_variable(Variable::internal(
            Name::TEMPORARY,
            expected.ty,
            precision,
            storage,
        ));
        let name = shader.name(parameter);
        parameters.push(parameter);
        arguments.push(shader.swap(operand, name));
    }
    let result = shader.ty(call);
    let precision = shader.precision_for(call);
    let inner = deep_copy(shader, call);
    let statement = if result == Type::VOID { inner } else { shader.build(Op::Return, [inner])? };
    let body = block(shader, [statement])?;
    let function =
        Function::internal(shader.names.intern(builtin.name()), result, precision, parameters);
    let function = define_function(shader, Function { precedes_globals: true, ..function }, body)?;
    Ok((function, arguments))
}
