//! Leaves opaque values only where they are arguments, so that later passes meet no other use.
//!
//! `textures[i++];` becomes `i++;`, and `(image, x)` becomes `(0, x)`.

use crate::diagnostic::{Diagnostic, Result};
use crate::tree::{Holds, NodeId, Op, Shader};
use crate::tree_util::{indices, int, sequence, whole_selection};

/// Drops each opaque value that nothing uses.
///
/// # Errors
/// If one that is used is not a part of a variable, but the result of an operator.
pub fn drop_idle_opaques(shader: &mut Shader) -> Result<()> {
    let is_opaque =
        |shader: &Shader, node| shader.types.holds(shader.ty(node)).contains(Holds::OPAQUE);
    for node in shader.node_ids() {
        if shader.ty(node).is_numeric() || !is_opaque(shader, node) || !shader.is_attached(node) {
            continue;
        }
        match shader.op(node) {
            Op::Symbol(_) => {
                let whole = whole_selection(shader, node);
                if let Some(user) = shader
                    .parent(whole)
                    .filter(|_| is_opaque(shader, whole) && is_idle(shader, whole))
                {
                    let effects = indices(shader, whole)
                        .into_iter()
                        .map(|index| shader.take(index))
                        .collect();
                    let nothing = int(shader, 0);
                    shader.wrap(whole, |shader, _| sequence(shader, effects, nothing))?;
                    shader.retype([user])?;
                }
            }
            Op::Comma | Op::Sequence | Op::Ternary => {
                let message = "this target cannot take an opaque value from an operator";
                return Err(Diagnostic::error(shader.span(node), message)
                    .with_note("name the uniform directly"));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Whether the value of `node` is thrown away.
fn is_idle(shader: &Shader, node: NodeId) -> bool {
    shader.parent(node).is_some_and(|parent| match shader.op(parent) {
        Op::Block | Op::Loop(_) => true,
        Op::Comma | Op::Sequence => {
            shader.children(parent).last() != Some(&node) || is_idle(shader, parent)
        }
        _ => false,
    })
}
