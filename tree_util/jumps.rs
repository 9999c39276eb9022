//! Where `break` and `continue` lead.

use std::cmp::Reverse;

use super::{Edits, block, declare_flag, expression, statement, update_tree};
use crate::diagnostic::Result;
use crate::tree::{Jump, NodeId, Op, Shader, Subtree, VariableId};

/// The loop or `switch` that `node` leaves or continues, if it is a `break` or a `continue`.
pub fn jump_target(shader: &Shader, node: NodeId) -> Option<NodeId> {
    let Op::Jump(jump @ (Jump::Break | Jump::Continue)) = shader.op(node) else { return None };
    let is_target = |&ancestor: &NodeId| match shader.op(ancestor) {
        Op::Loop(_) => true,
        Op::Switch => jump == Jump::Break,
        _ => false,
    };
    shader.ancestors(node).find(is_target)
}

/// The `break`s or `continue`s that leave `body`, since their target is not inside it.
pub fn own_jumps(shader: &Shader, body: NodeId, jump: Jump) -> Vec<NodeId> {
    let mut jumps = Vec::new();
    for node in shader.descendants(body) {
        if shader.op(node) == Op::Jump(jump) {
            let target = jump_target(shader, node);
            let mut within_body = shader.ancestors(node).take_while(|&ancestor| ancestor != body);
            if within_body.all(|ancestor| Some(ancestor) != target) {
                jumps.push(node);
            }
        }
    }
    jumps
}

/// Makes each of the [`own_jumps`] set a flag first, if there are any. The flag's declaration is
/// added to `statements`.
pub fn flag_jumps(
    shader: &mut Shader,
    body: NodeId,
    jump: Jump,
    statements: &mut Vec<Subtree>,
) -> Result<Option<VariableId>> {
    let jumps = own_jumps(shader, body, jump);
    if jumps.is_empty() {
        return Ok(None);
    }
    let flag = declare_flag(shader, statements)?;
    let mut edits = Edits::default();
    for jump in jumps {
        edits.insert_before(jump, expression!(shader, "$flag = true", flag)?);
    }
    update_tree(shader, edits)?;
    Ok(Some(flag))
}

/// Makes each `continue` that leaves `body` set a flag and `break`. The flag's declaration is added
/// to `statements`.
///
/// If there are any, returns the statement that continues instead. It belongs after the loop or
/// `switch` that the `break`s leave.
pub fn defer_continues(
    shader: &mut Shader,
    body: NodeId,
    statements: &mut Vec<Subtree>,
) -> Result<Option<Subtree>> {
    // In a `switch` inside `body`, the `break` would leave only that.
    let mut inner_switches = Vec::new();
    for jump in own_jumps(shader, body, Jump::Continue) {
        let around = shader.ancestors(jump).take_while(|&ancestor| ancestor != body);
        inner_switches.extend(around.filter(|&ancestor| shader.op(ancestor) == Op::Switch));
    }
    inner_switches.sort_unstable();
    inner_switches.dedup();
    break_before_continuing(shader, inner_switches)?;
    let Some(again) = flag_jumps(shader, body, Jump::Continue, statements)? else {
        return Ok(None);
    };
    let continues = own_jumps(shader, body, Jump::Continue);
    shader.set_ops(continues.into_iter().map(|node| (node, Op::Jump(Jump::Break))))?;
    statement!(shader, "if ($again) continue;", again).map(Some)
}

/// Makes each `continue` in one of `switches` leave that by a `break`, and continue after it.
///
/// # Errors
/// If the tree is ill-formed.
pub fn break_before_continuing(shader: &mut Shader, switches: Vec<NodeId>) -> Result<()> {
    // The deepest go first, since each leaves a `continue` for the next to deal with.
    let with_depth = |switch| (Reverse(shader.ancestors(switch).count()), switch);
    let mut switches = Vec::from_iter(switches.into_iter().map(with_depth));
    tiny_sort::unstable::sort(&mut switches);
    for (_, switch) in switches {
        let [_, body] = shader.operands(switch);
        let mut statements = Vec::new();
        let Some(afterwards) = defer_continues(shader, body, &mut statements)? else { continue };
        shader.wrap(switch, |shader, switch| {
            statements.extend([switch, afterwards]);
            block(shader, statements)
        })?;
    }
    Ok(())
}
