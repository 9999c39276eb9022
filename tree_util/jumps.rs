//! Where `break` and `continue` lead.

use super::{Edits, boolean, expression, temporary, update_tree};
use crate::diagnostic::Result;
use crate::tree::{Jump, NodeId, Op, Shader, Subtree, VariableId};

/// The `break`s or `continue`s that leave `body`, since no loop or `switch` inside it takes them.
pub fn own_jumps(shader: &Shader, body: NodeId, jump: Jump) -> Vec<NodeId> {
    let takes_it = |node: NodeId| matches!((shader.op(node), jump), (Op::Loop(_), _) | (Op::Switch, Jump::Break));
    let is_own = |node: NodeId| !shader.ancestors(node).take_while(|&it| it != body).any(takes_it);
    shader.descendants(body).filter(|&node| shader.op(node) == Op::Jump(jump) && is_own(node)).collect()
}

/// Makes each of the [`own_jumps`] set a flag first, if there are any. The flag's declaration is added to `statements`.
///
/// # Errors
/// If the tree is ill formed.
pub fn flag_jumps(
    shader: &mut Shader,
    body: NodeId,
    jump: Jump,
    statements: &mut Vec<Subtree>,
) -> Result<Option<VariableId>> {
    let (jumps, mut edits) = (own_jumps(shader, body, jump), Edits::default());
    if jumps.is_empty() {
        return Ok(None);
    }
    let no = boolean(shader, false);
    let (flag, declaration) = temporary(shader, no)?;
    statements.push(declaration);
    for jump in jumps {
        edits.insert_before(jump, expression!(shader, "$flag = true", flag)?);
    }
    update_tree(shader, edits).map(|()| Some(flag))
}
