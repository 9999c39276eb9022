//! Spells out the copies of an `inout` argument that a later argument may write.
//!
//! Such an argument gives its value before the later ones run (ESSL 3.00, 6.1.1). Mesa takes it
//! after them, and so would any pass that moves their effects before the call.
//!
//! `f(a, a++)` becomes `int t = a; f(t, a++); a = t;`
//!
//! The indices of an argument that is copied out go ahead too if the call may change them, since
//! Mesa computes some again.

use crate::diagnostic::Result;
use crate::dialect::Feature;
use crate::tree::{Direction, Holds, Kind, NodeId, Shader, Storage, Subtree, VariableId};
use crate::tree_util::{
    assign, deep_copy, evaluate_once, has_side_effects, indices, may_disturb, pin_indices,
    surround, temporary,
};

/// Past so many questions about one call, it is cheaper to copy than to ask.
const MOST_TRIED: usize = 64;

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

fn last_disturbed(shader: &Shader, call: NodeId) -> Option<usize> {
    let arguments = shader.children(call);
    let first =
        (0..arguments.len()).position(|at| shader.direction(call, at) == Direction::InOut)?;
    let effects = Vec::from_iter(
        (first + 1..arguments.len()).filter(|&at| has_side_effects(shader, arguments[at])),
    );
    let is_crowded = effects.len() * arguments.len() > MOST_TRIED;
    let is_disturbed = |at: usize| {
        is_crowded
            || effects
                .iter()
                .any(|&later| later > at && may_disturb(shader, arguments[later], arguments[at]))
    };
    (first..*effects.last()?).rfind(|&at| is_copied(shader, call, at) && is_disturbed(at))
}

/// The last argument that is copied out and has a computed index, if the call may change the index
/// of any such.
fn last_moved(shader: &Shader, call: NodeId) -> Option<usize> {
    let computed = |(at, &argument): (usize, &NodeId)| {
        let all = if shader.direction(call, at) == Direction::In {
            Vec::new()
        } else {
            indices(shader, argument)
        };
        all.into_iter()
            .filter(|&index| shader.constant(index).is_none())
            .map(move |index| (at, index))
    };
    let computed = Vec::from_iter(shader.children(call).iter().enumerate().flat_map(computed));
    let is_moved = computed.len() > MOST_TRIED
        || computed.iter().any(|&(_, index)| may_disturb(shader, call, index));
    computed.last().filter(|_| is_moved).map(|&(at, _)| at)
}

fn is_copied(shader: &Shader, call: NodeId, position: usize) -> bool {
    let holds = shader.types.holds(shader.ty(shader.children(call)[position]));
    shader.direction(call, position) == Direction::InOut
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
            let [passed, value] = [copy; 2].map(|copy| shader.name(copy));
            let target = shader.swap(argument, passed);
            statements.push(declaration);
            copies_out.push(assign(shader, target, value)?);
        }
    }
    surround(shader, statements, call, copies_out)
}
