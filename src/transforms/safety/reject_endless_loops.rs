//! Rejects a loop that plainly never ends, such as `while (true) x++;`. Its condition is always
//! true, and no `break` or `return` leaves it.
//!
//! A `discard` does not count, since a GPU may keep a discarded invocation running as a helper.
//! Browsers make an exception for `do` loops, and so does this.

use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Stage;
use crate::tree::{Jump, Kind, Known, LoopKind, NodeId, Op, Shader, StaticUse, Storage};
use crate::tree_util::jump_target;

/// Checks every loop.
///
/// # Errors
/// At the first that is endless.
pub fn reject_endless_loops(shader: &mut Shader) -> Result<()> {
    let is_suspect = |node: NodeId| {
        let condition = shader.children(node)[1];
        condition == NodeId::NONE
            || shader.boolean(condition) == Some(true)
            || shader.symbol(condition).is_some()
    };
    let suspects = shader.find_where(Kind::Loop, is_suspect);
    if suspects.is_empty() {
        return Ok(());
    }
    let always_true = always_true_variables(shader);
    for node in suspects {
        let [_, condition, _, body] = shader.operands(node);
        let may_be_false =
            shader.symbol(condition).is_some_and(|variable| !always_true[variable.index()]);
        if !may_be_false && !shader.descendants(body).any(|jump| leaves(shader, jump, node)) {
            return Err(endless(shader, node, body));
        }
    }
    Ok(())
}

fn endless(shader: &Shader, loop_node: NodeId, body: NodeId) -> Diagnostic {
    let span = shader.span(loop_node);
    let discard = shader.descendants(body).find(|&node| shader.op(node) == Op::Jump(Jump::Discard));
    if let Some(discard) = discard {
        let message = "only `discard` leaves this loop, and a GPU may go on running it after that";
        return Diagnostic::error(span, message)
            .with_label(shader.span(discard), "this does not count as a way out")
            .with_note("leave the loop with `break`, and discard after it");
    }
    // A function that it calls may discard.
    let calls = shader.descendants(body).any(|node| matches!(shader.op(node), Op::Call(_)));
    if calls && shader.stage() == Stage::Fragment {
        let message = "this loop's condition is always true, and no `break` or `return` leaves it";
        return Diagnostic::error(span, message);
    }
    Diagnostic::error(span, "this loop never ends")
}

/// For each variable, whether it starts as `true` and is never written.
fn always_true_variables(shader: &Shader) -> Vec<bool> {
    let mut always_true = vec![false; shader.variable_ids().len()];
    for declaration in shader.find(Kind::Declaration) {
        let Some(id) = shader.declared(declaration) else { continue };
        let &[value] = shader.children(declaration) else { continue };
        let variable = &shader[id];
        let is_set_by_host =
            variable.storage == Storage::Uniform || matches!(variable.known, Known::Specialized(_));
        always_true[id.index()] = shader.boolean(value) == Some(true)
            && !is_set_by_host
            && !variable.static_use.contains(StaticUse::WRITTEN);
    }
    always_true
}

fn leaves(shader: &Shader, statement: NodeId, loop_node: NodeId) -> bool {
    match shader.op(statement) {
        Op::Return => true,
        Op::Jump(Jump::Break) => jump_target(shader, statement) == Some(loop_node),
        Op::Jump(Jump::Discard) => shader.op(loop_node) == Op::Loop(LoopKind::DoWhile),
        _ => false,
    }
}
