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
pub fn drop_unused_opaques(shader: &mut Shader) -> Result<()> {
    for node in shader.node_ids() {
        if shader.ty(node).is_numeric() || !is_opaque(shader, node) || !shader.is_attached(node) {
            continue;
        }
        match shader.op(node) {
            Op::Symbol(_) => {
                let whole = whole_selection(shader, node);
                if is_opaque(shader, whole) && is_unused(shader, whole) {
                    keep_only_indices(shader, whole)?;
                }
            }
            Op::Comma | Op::Sequence | Op::Ternary => {
                let message = "this target cannot take an opaque value from an operator";
                let error = Diagnostic::error(shader.span(node), message);
                return Err(error.with_note("name the uniform directly"));
            }
            _ => {}
        }
    }
    Ok(())
}

fn is_opaque(shader: &Shader, node: NodeId) -> bool {
    shader.types.holds(shader.ty(node)).contains(Holds::OPAQUE)
}

/// Replaces `selection` with its indices, which may have side effects, and a 0.
fn keep_only_indices(shader: &mut Shader, selection: NodeId) -> Result<()> {
    let user = shader.parent(selection);
    let mut effects = Vec::new();
    for index in indices(shader, selection) {
        effects.push(shader.take(index));
    }
    let value = int(shader, 0);
    shader.wrap(selection, |shader, _| sequence(shader, effects, value))?;
    shader.retype(user)
}

/// Whether the value of `node` is thrown away.
fn is_unused(shader: &Shader, node: NodeId) -> bool {
    shader.parent(node).is_some_and(|parent| match shader.op(parent) {
        Op::Block | Op::Loop(_) => true,
        Op::Comma | Op::Sequence => {
            shader.children(parent).last() != Some(&node) || is_unused(shader, parent)
        }
        _ => false,
    })
}
