//! Rewrites two kinds of store through a swizzle, which DXC's SPIR-V gets wrong.
//!
//! `v.zy[0] = x` becomes `v[2] = x`, and `v.zy--` becomes `v.zy -= 1.0`.

use super::{STEPS, find_rare, take_update};
use crate::diagnostic::Result;
use crate::tree::{Kind, NodeId, Op, Shader};
use crate::tree_util::{is_written, merge_swizzles};

/// Rewrites each such store. They are all statements by now.
pub fn merge_stored_swizzles(shader: &mut Shader) -> Result<()> {
    let indices = find_rare(shader, [Kind::Index], |node| {
        is_of_swizzle(shader, node) && is_written(shader, node)
    });
    for node in indices {
        merge_swizzles(shader, node)?;
    }
    let is_step = |node| is_of_swizzle(shader, node) && shader.ty(node).is_vector();
    for step in find_rare(shader, STEPS, is_step) {
        shader.wrap(step, |shader, _| {
            let (op, one) = take_update(shader, step);
            let [target] = shader.take_operands(step);
            shader.build(Op::Assign(op), [target, one])
        })?;
    }
    Ok(())
}

fn is_of_swizzle(shader: &Shader, node: NodeId) -> bool {
    shader.children(node).first().is_some_and(|&it| matches!(shader.op(it), Op::Swizzle(_)))
}
