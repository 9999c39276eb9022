//! NVIDIA's drivers before 397.31 lose a store to a swizzle whose value is itself an assignment.
//!
//! `v.x = w = e;` becomes `w = e; v.x = w;`

use crate::diagnostic::Result;
use crate::tree::{Kind, NodeId, Op, Shader, Storage};
use crate::tree_util::{deep_copy, enclosing_statement, evaluate_once, pin_indices, sequence};

/// Splits each such statement.
pub fn split_swizzle_chain(shader: &mut Shader) -> Result<()> {
    let chains = shader.find_where(Kind::Assign, |node| is_chain(shader, node));
    // The outer goes first, since splitting it makes a statement of the inner.
    for node in chains.into_iter().rev() {
        if enclosing_statement(shader, node) == Some(node) {
            split(shader, node)?;
        }
    }
    Ok(())
}

fn is_chain(shader: &Shader, node: NodeId) -> bool {
    let [target, value] = shader.operands(node);
    shader.op(node) == Op::Assign(None)
        && matches!(shader.op(target), Op::Swizzle(_))
        && matches!(shader.op(value), Op::Assign(_))
}

fn split(shader: &mut Shader, outer: NodeId) -> Result<()> {
    let [outer_target, inner] = shader.operands(outer);
    let [inner_target] = shader.operands(inner);
    let mut statements = Vec::new();
    pin_indices(shader, outer_target, &mut statements)?;
    pin_indices(shader, inner_target, &mut statements)?;
    // Memory may be `writeonly`, or another invocation may have changed it by now.
    let can_read_back = shader
        .root_variable(inner_target)
        .is_some_and(|id| !matches!(shader[id].storage, Storage::Buffer | Storage::Shared));
    if can_read_back {
        let stored = deep_copy(shader, inner_target);
        statements.push(shader.swap(inner, stored));
    } else {
        shader.wrap(inner, |shader, inner| evaluate_once(shader, inner, &mut statements))?;
    }
    shader.wrap(outer, |shader, outer| sequence(shader, statements, outer))
}
