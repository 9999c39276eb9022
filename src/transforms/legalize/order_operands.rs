//! Evaluates each call that changes something before the operands that follow it, for a target that
//! leaves their order open.
//!
//! If `next` writes `n`, `n + next() * n` becomes `a = n; b = next(); a + b * n`.

use super::{find_rare, with_statements};
use crate::diagnostic::Result;
use crate::dialect::Extension;
use crate::tree::{CallGraph, Direction, Effect, Jump, Key, Kind, NodeId, Op, Shader, Type};
use crate::tree_util::{Writers, evaluate_once, indices, is_written, uses_where, writers};

/// Rewrites each such call. Every assignment is a statement by now.
pub fn order_operands(shader: &mut Shader) -> Result<()> {
    let mut keys: Vec<Key> = vec![Kind::Call.into()];
    let builtins = shader.builtins_ever_called().filter(|it| it.effect() == Effect::SideEffect);
    keys.extend(builtins.map(Key::from));
    let mut calls = find_rare(shader, keys, |call| {
        shader.ty(call) != Type::VOID && has_other_operands(shader, call)
    });
    if calls.is_empty() {
        return Ok(());
    }
    let changes_state = functions_that_change_state(shader);
    calls.retain(|&call| match shader.op(call) {
        Op::Call(callee) => {
            let mut parameters = shader[callee].parameters.iter();
            changes_state[callee.index()]
                || parameters.any(|&it| shader[it].storage.direction() != Direction::In)
        }
        _ => true,
    });
    for call in calls {
        with_statements(shader, call, evaluate_once)?;
    }
    Ok(())
}

/// Whether something else is evaluated along with `node`, in no certain order.
fn has_other_operands(shader: &Shader, mut node: NodeId) -> bool {
    while let Some(parent) = shader.parent(node) {
        let operands = shader.children(parent);
        let is_alone = match shader.op(parent) {
            op if !op.is_expression() => return false,
            Op::Sequence | Op::Comma if operands.last() != Some(&node) => return false,
            Op::Sequence | Op::Comma | Op::Ternary => true,
            Op::Binary(op) if op.short_circuits() => true,
            Op::Assign(None) if operands[0] != node => {
                indices(shader, operands[0]).iter().all(|&it| shader.constant(it).is_some())
            }
            _ => operands.iter().all(|&other| other == node || shader.constant(other).is_some()),
        };
        if !is_alone {
            return true;
        }
        node = parent;
    }
    false
}

/// For each function, whether it or a callee writes a global or memory, or discards.
fn functions_that_change_state(shader: &Shader) -> Vec<bool> {
    let mut effects = shader.find(Jump::Discard);
    let builtins = shader.builtins_ever_called().filter(|it| it.effect() == Effect::SideEffect);
    effects.extend(find_rare(shader, builtins, |_| true));
    for (node, _) in uses_where(shader, |id| !shader[id].storage.is_in_function()) {
        if writers(shader, node) > Writers::Function && is_written(shader, node) {
            effects.push(node);
        }
    }
    let has_references = shader.dialect.extensions.contains(Extension::EXT_buffer_reference);
    let mut changes = vec![has_references; shader.function_ids().len()];
    for function in effects.into_iter().filter_map(|node| shader.enclosing_function(node)) {
        changes[function.index()] = true;
    }
    let calls = CallGraph::new(shader);
    for function in calls.callees_first().unwrap_or_default() {
        changes[function.index()] |= calls.callees(function).any(|(it, _)| changes[it.index()]);
    }
    changes
}
