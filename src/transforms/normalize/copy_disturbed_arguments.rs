//! Spells out the copies of an `inout` argument that a later argument may write.
//!
//! Such an argument gives its value before the later ones run (ESSL 3.00, 6.1.1). Mesa takes it after them, and so would
//! any pass that moves their effects before the call.
//!
//! `f(a, a++)` becomes `int t = a; f(t, a++); a = t;`

use crate::diagnostic::Result;
use crate::dialect::Feature;
use crate::tree::{Direction, Holds, Kind, NodeId, Shader, Storage, Subtree, VariableId};
use crate::tree_util::{
    assign, deep_copy, evaluate_once, has_side_effects, may_disturb, pin_indices, surround, temporary,
};

/// Rewrites each such call.
///
/// # Errors
/// If the tree is ill formed.
pub fn copy_disturbed_arguments(shader: &mut Shader) -> Result<()> {
    let is_inout = |&parameter: &VariableId| shader[parameter].storage == Storage::Parameter(Direction::InOut);
    if !shader.function_ids().any(|function| shader[function].parameters.iter().any(is_inout)) {
        return Ok(());
    }
    for call in shader.find(Kind::Call) {
        if let Some(last) = last_disturbed(shader, call) {
            shader.wrap(call, |shader, call| with_copies(shader, call, last))?;
        }
    }
    Ok(())
}

fn last_disturbed(shader: &Shader, call: NodeId) -> Option<usize> {
    let arguments = shader.children(call);
    let first = (0..arguments.len()).position(|at| shader.direction(call, at) == Direction::InOut)?;
    let effects = Vec::from_iter((first + 1..arguments.len()).filter(|&at| has_side_effects(shader, arguments[at])));
    // Past so many pairs it is cheaper to copy than to look.
    let is_crowded = effects.len() * arguments.len() > 256;
    let is_disturbed = |at: usize| {
        is_crowded || effects.iter().any(|&later| later > at && may_disturb(shader, arguments[later], arguments[at]))
    };
    (first..*effects.last()?).rfind(|&at| is_copied(shader, call, at) && is_disturbed(at))
}

fn is_copied(shader: &Shader, call: NodeId, position: usize) -> bool {
    let holds = shader.types.holds(shader.ty(shader.children(call)[position]));
    shader.direction(call, position) == Direction::InOut
        && (!holds.contains(Holds::ARRAY) || shader.dialect.has(Feature::ArrayValues))
}

/// Evaluates the arguments up to `last` ahead of `call`.
fn with_copies(shader: &mut Shader, call: Subtree, last: usize) -> Result<Subtree> {
    let (node, mut statements, mut copies_out) = (call.id(), Vec::new(), Vec::new());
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
            let [passed, value] = [copy; 2].map(|copy| shader.name(copy));
            let target = shader.swap(argument, passed);
            statements.push(declaration);
            copies_out.push(assign(shader, target, value)?);
        }
    }
    surround(shader, statements, call, copies_out)
}
