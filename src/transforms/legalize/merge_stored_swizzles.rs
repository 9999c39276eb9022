//! Takes the swizzles from under each index that is stored to. DXC's SPIR-V drops such a store.
//!
//! `v.zy[0] = x` becomes `v[2] = x`.

use super::find_rare;
use crate::diagnostic::Result;
use crate::tree::{Kind, NodeId, Op, Shader};
use crate::tree_util::{is_written, merge_swizzles};

/// Rewrites each such index.
pub fn merge_stored_swizzles(shader: &mut Shader) -> Result<()> {
    let is_stored_swizzle = |node: NodeId| {
        shader.children(node).first().is_some_and(|&it| matches!(shader.op(it), Op::Swizzle(_)))
            && is_written(shader, node)
    };
    for node in find_rare(shader, [Kind::Index], is_stored_swizzle) {
        merge_swizzles(shader, node)?;
    }
    Ok(())
}
