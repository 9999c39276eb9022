//! Copies an `inout` argument in and out explicitly if a later argument may write it.
//!
//! `f(a, a++)` becomes `int t = a; f(t, a++); a = t;`
//!
//! Such an argument is read before the later ones run (ESSL 3.00, 6.1.1). Mesa reads it after them,
//! and so would any pass that moves their effects before the call.
//!
//! The indices of an argument that is copied out are evaluated ahead too if the call may change
//! them, since Mesa computes some again.

use crate::diagnostic::Result;
use crate::dialect::Feature;
use crate::tree::{Direction, Holds, Kind, NodeId, Op, Shader, Storage, Subtree, VariableId};
use crate::tree_util::{
    assign, deep_copy, evaluate_once, has_side_effects, indices, may_disturb, pin_indices,
    surround, temporary,
};

/// A call that would need more checks than this is copied unchecked, which keeps the time linear.
const MOST_CHECKS: usize = 64;

/// Rewrites each such call.
pub fn copy_disturbed_arguments(shader: &mut Shader) -> Result<()> {
    let is_output =
        |&parameter: &VariableId| shader[parameter].storage != Storage::Parameter(Direction::In);
    if !shader.function_ids().any(|function| shader[function].parameters.iter().any(is_output)) {
        return Ok(());
    }
    for call in shader.find(Kind::Call) {
        if let Some(last) = last_disturbed(shader, call).max(last_moved(shader, call)) {
            shader.wrap(call, |shader, call| with_copies(shader, call, last))?;
        }
    }
    Ok(())
}

/// The position of the last `inout` argument that a later argument may write.
fn last_disturbed(shader: &Shader, call: NodeId) -> Option<usize> {
    let arguments = shader.children(call);
    let first_inout =
        (0..arguments.len()).find(|&it| shader.direction(call, it) == Direction::InOut)?;
    let mut effects = Vec::new();
    for (position, &argument) in arguments.iter().enumerate().skip(first_inout + 1) {
        if has_side_effects(shader, argument) {
            effects.push(position);
        }
    }
    let last_effect = *effects.last()?;
    let is_too_costly = effects.len() * arguments.len() > MOST_CHECKS;
    let is_disturbed = |position: usize| {
        let disturbs = |&later: &usize| {
            later > position && may_disturb(shader, arguments[later], arguments[position])
        };
        is_too_costly || effects.iter().any(disturbs)
    };
    (first_inout..last_effect).rfind(|&it| is_copied(shader, call, it) && is_disturbed(it))
}

/// The position of the last argument that is copied out and has a computed index, if the call may
/// change the index of any such argument.
fn last_moved(shader: &Shader, call: NodeId) -> Option<usize> {
    let mut computed = Vec::new();
    let mut last = None;
    for (position, &argument) in shader.children(call).iter().enumerate() {
        if shader.direction(call, position) == Direction::In {
            continue;
        }
        for index in indices(shader, argument) {
            if shader.constant(index).is_none() {
                computed.push(index);
                last = Some(position);
            }
        }
    }
    let may_move = computed.len() > MOST_CHECKS
        || computed.iter().any(|&index| may_disturb(shader, call, index));
    if may_move { last } else { None }
}

fn is_copied(shader: &Shader, call: NodeId, position: usize) -> bool {
    let holds = shader.types.holds(shader.ty(shader.children(call)[position]));
    // SPIR-V has pointers to these, and no copy will do.
    let is_by_reference = holds.contains(Holds::OBJECT)
        || matches!(shader.op(call), Op::Call(callee) if shader.is_instruction(callee));
    shader.direction(call, position) == Direction::InOut
        && !is_by_reference
        && (!holds.contains(Holds::ARRAY) || shader.dialect.has(Feature::ArrayValues))
}

/// Evaluates the arguments up to `last` ahead of `call`.
fn with_copies(shader: &mut Shader, call: Subtree, last: usize) -> Result<Subtree> {
    let node = call.id();
    let mut statements = Vec::new();
    let mut copies_out = Vec::new();
    for position in 0..=last {
        let argument = shader.children(node)[position];
        if shader.direction(node, position) == Direction::In {
            shader.wrap(argument, |shader, value| evaluate_once(shader, value, &mut statements))?;
            continue;
        }
        pin_indices(shader, argument, &mut statements)?;
        if is_copied(shader, node, position) {
            let value = deep_copy(shader, argument);
            let (copy, declaration) = temporary(shader, value)?;
            let passed = shader.name(copy);
            let result = shader.name(copy);
            let target = shader.swap(argument, passed);
            statements.push(declaration);
            copies_out.push(assign(shader, target, result)?);
        }
    }
    surround(shader, statements, call, copies_out)
}
