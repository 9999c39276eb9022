//! Spells out the copying of arguments, for a target that passes pointers and constant values.
//!
//! - `f(v.x)`, for an `out` parameter, becomes `float t; f(t); v.x = t;`. Only a whole local that
//!   no other argument touches is passed as it is.
//! - `void g(int n) { n--; }` becomes `void g(int t) { int n = t; n--; }`

use super::find_rare;
use crate::diagnostic::Result;
use crate::tree::{
    Direction, Kind, Namespace, NodeId, Op, Qualifiers, Shader, Storage, Subtree, Variable,
    VariableId,
};
use crate::tree_util::{
    assign, declare_local, deep_copy, has_side_effects, indices, pin_indices, pin_operand,
    surround, written_variables,
};

/// Rewrites each such call.
pub fn copy_arguments(shader: &mut Shader) -> Result<()> {
    if !shader.may_contain(Kind::Call) {
        return Ok(());
    }
    let has_copy = |call: NodeId| {
        let Op::Call(callee) = shader.op(call) else { return false };
        let parameters = &shader[callee].parameters;
        parameters.iter().any(|&id| shader[id].storage.direction() != Direction::In)
            && shader.children(call).len() == parameters.len()
            && copied_arguments(shader, call).any(|it| it)
    };
    for call in find_rare(shader, [Kind::Call], has_copy) {
        let is_statement = shader.is_in_block(call);
        shader.wrap(call, |shader, call| with_copies(shader, call, is_statement))?;
    }
    Ok(())
}

/// For each argument of `call`, whether it needs a copy.
fn copied_arguments(shader: &Shader, call: NodeId) -> impl Iterator<Item = bool> {
    let arguments = shader.children(call).iter().enumerate();
    let is_written = move |position: usize| shader.direction(call, position) != Direction::In;
    let written = arguments.clone().filter(|&(position, _)| is_written(position));
    let mut roots: Vec<_> = written.filter_map(|(_, &it)| shader.root_variable(it)).collect();
    roots.sort_unstable();
    arguments.map(move |(position, &argument)| {
        let can_be_passed = |id: VariableId| {
            let is_passed_again = roots.get(roots.partition_point(|&it| it < id) + 1) == Some(&id);
            shader[id].storage.is_in_function() && !is_passed_again
        };
        is_written(position) && !shader.symbol(argument).is_some_and(can_be_passed)
    })
}

fn with_copies(shader: &mut Shader, call: Subtree, is_statement: bool) -> Result<Subtree> {
    let node = call.id();
    let copied: Vec<bool> = copied_arguments(shader, node).collect();
    let has_effects = shader.children(node).iter().any(|&it| has_side_effects(shader, it));
    let mut before = Vec::new();
    let mut after = Vec::new();
    for (position, is_copied) in copied.into_iter().enumerate() {
        let argument = shader.children(node)[position];
        if !is_copied {
            if has_effects {
                pin_operand(shader, argument, &mut before)?;
            }
            continue;
        }
        if indices(shader, argument).iter().any(|&index| shader.constant(index).is_none()) {
            pin_indices(shader, argument, &mut before)?;
        }
        let is_read = shader.direction(node, position) == Direction::InOut;
        let first_value = is_read.then(|| deep_copy(shader, argument));
        let ty = (shader.ty(argument), shader.precision(argument));
        let copy = declare_local(shader, ty, first_value, &mut before)?;
        let [passed, result] = [shader.name(copy), shader.name(copy)];
        let target = shader.swap(argument, passed);
        after.push(assign(shader, target, result)?);
    }
    if !is_statement {
        return surround(shader, before, call, after);
    }
    before.push(call);
    before.append(&mut after);
    shader.build(Op::Sequence, before)
}

/// Gives each parameter that its function writes a local copy.
pub fn copy_written_parameters(shader: &mut Shader) -> Result<()> {
    if shader.function_ids().all(|function| shader[function].parameters.is_empty()) {
        return Ok(());
    }
    let by_value = Storage::Parameter(Direction::In);
    let is_written = written_variables(shader, |id| shader[id].storage == by_value);
    if !is_written.contains(&true) {
        return Ok(());
    }
    let definitions: Vec<_> = shader.definitions().collect();
    for (function, body) in definitions {
        let mut copies = Vec::new();
        for position in 0..shader[function].parameters.len() {
            let local = shader[function].parameters[position];
            if is_written.get(local.index()) != Some(&true) {
                continue;
            }
            let qualifiers = Qualifiers::empty();
            let parameter =
                Variable { namespace: Namespace::Internal, qualifiers, ..shader[local].clone() };
            let parameter = shader.add_variable(parameter);
            shader[function].parameters[position] = parameter;
            shader[local].storage = Storage::Local;
            let value = shader.name(parameter);
            copies.push(shader.build(Op::Declaration(local), [value])?);
        }
        if !copies.is_empty() {
            shader.splice(body, 0..0, copies);
        }
    }
    Ok(())
}
