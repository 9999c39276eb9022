//! Where `break` and `continue` lead.

use super::{Edits, declare_flag, expression, statement, update_tree};
use crate::diagnostic::Result;
use crate::tree::{Jump, NodeId, Op, Shader, Subtree, VariableId};

/// The loop or `switch` that `node` leaves or continues, if it is a `break` or a `continue`.
pub fn jump_target(shader: &Shader, node: NodeId) -> Option<NodeId> {
    let Op::Jump(jump @ (Jump::Break | Jump::Continue)) = shader.op(node) else { return None };
    shader
        .ancestors(node)
        .find(|&it| matches!((shader.op(it), jump), (Op::Loop(_), _) | (Op::Switch, Jump::Break)))
}

/// The `break`s or `continue`s that leave `body`, since no loop or `switch` inside it takes them.
pub fn own_jumps(shader: &Shader, body: NodeId, jump: Jump) -> Vec<NodeId> {
    let is_own = |node: NodeId| {
        let target = jump_target(shader, node);
        shader.ancestors(node).take_while(|&it| it != body).all(|it| Some(it) != target)
    };
    shader
        .descendants(body)
        .filter(|&node| shader.op(node) == Op::Jump(jump) && is_own(node))
        .collect()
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
    let mut edits = Edits::default();
    if jumps.is_empty() {
        return Ok(None);
    }
    let flag = declare_flag(shader, statements)?;
    for jump in jumps {
        edits.insert_before(jump, expression!(shader, "$flag = true", flag)?);
    }
    update_tree(shader, edits).map(|()| Some(flag))
}

/// Makes each `continue` that leaves `body` set a flag and `break`. The flag's declaration is added
/// to `statements`.
///
/// If there are any, returns the statement that continues in their stead, to go after what the
/// `break`s leave.
pub fn defer_continues(
    shader: &mut Shader,
    body: NodeId,
    statements: &mut Vec<Subtree>,
) -> Result<Option<Subtree>> {
    let Some(again) = flag_jumps(shader, body, Jump::Continue, statements)? else {
        return Ok(None);
    };
    shader.set_ops(
        own_jumps(shader, body, Jump::Continue).into_iter().map(|it| (it, Op::Jump(Jump::Break))),
    )?;
    statement!(shader, "if ($again) continue;", again).map(Some)
}
