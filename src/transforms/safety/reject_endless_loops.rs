//! Refuses a loop that plainly never ends: its condition is always true, and no `break` or `return` leaves it.

use crate::diagnostic::{Diagnostic, Result};
use crate::tree::{Jump, Kind, NodeId, Op, Shader, StaticUse, Storage};
use crate::tree_util::jump_target;

/// Checks every loop.
///
/// # Errors
/// At the first that is endless.
pub fn reject_endless_loops(shader: &mut Shader) -> Result<()> {
    let is_suspect = |node: NodeId| {
        let condition = shader.children(node)[1];
        condition == NodeId::NONE || shader.boolean(condition) == Some(true) || shader.symbol(condition).is_some()
    };
    let suspects = shader.find_where(Kind::Loop, is_suspect);
    if suspects.is_empty() {
        return Ok(());
    }
    let always_true = always_true_variables(shader);
    for node in suspects {
        let [_, condition, _, body] = shader.operands(node);
        let may_be_false = shader.symbol(condition).is_some_and(|variable| !always_true[variable.index()]);
        if !may_be_false && !shader.descendants(body).any(|jump| leaves(shader, jump, node)) {
            return Err(Diagnostic::error(shader.span(node), "this loop never ends"));
        }
    }
    Ok(())
}

/// For each variable, whether it starts as `true` and is never written.
fn always_true_variables(shader: &Shader) -> Vec<bool> {
    let mut always_true = vec![false; shader.variable_ids().len()];
    for declaration in shader.find(Kind::Declaration) {
        if let (Op::Declaration(id), &[value]) = (shader.op(declaration), shader.children(declaration)) {
            let is_fixed =
                shader[id].storage != Storage::Uniform && !shader[id].static_use.contains(StaticUse::WRITTEN);
            always_true[id.index()] = is_fixed
                && shader.boolean(value) == Some(true)
                && !matches!(shader[id].known, crate::tree::Known::Specialized(_));
        }
    }
    always_true
}

fn leaves(shader: &Shader, statement: NodeId, loop_node: NodeId) -> bool {
    match shader.op(statement) {
        Op::Return => true,
        Op::Jump(Jump::Break) => jump_target(shader, statement) == Some(loop_node),
        _ => false,
    }
}
