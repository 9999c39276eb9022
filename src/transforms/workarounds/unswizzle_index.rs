//! On Apple's systems, Android and Windows, a computed index into a swizzle can reach the wrong
//! component. On Mesa, any index into the swizzle of a block's member can.
//!
//! `v.zyx[i]` becomes `v[ivec3(2, 1, 0)[i]]`. That is still an l-value, and `i` is still evaluated
//! once.

use crate::diagnostic::Result;
use crate::tree::{Kind, NodeId, Op, Shader, StructKind};
use crate::tree_util::{Shape, merge_swizzles, swizzle};

/// Takes the swizzles from under each computed index.
pub fn unswizzle_dynamic_index(shader: &mut Shader) -> Result<()> {
    let mut nodes = Shape::DYNAMIC_SWIZZLE_INDEX.find(shader);
    nodes.retain(|&node| !shader.is_constant_expression(node));
    for node in nodes {
        merge_swizzles(shader, node)?;
    }
    Ok(())
}

/// In a shader that may reorder the components of a block's member, takes the swizzles from under
/// each index into a vector, and makes a constant index a swizzle. Mesa sees through copies, so any
/// vector may turn out to be such a member.
pub fn unswizzle_block_index(shader: &mut Shader) -> Result<()> {
    let has_block = shader.types.struct_ids().any(|id| shader[id].kind == StructKind::Block);
    let is_into_vector =
        |node: NodeId| shader.children(node).first().is_some_and(|&it| shader.ty(it).is_vector());
    if !has_block
        || !shader.find_including_detached(Kind::Index).any(is_into_vector)
        || !shader.find_including_detached(Kind::Swizzle).any(|it| may_reorder_member(shader, it))
    {
        return Ok(());
    }
    for node in shader.find_where(Kind::Index, is_into_vector) {
        merge_swizzles(shader, node)?;
        if let Some(position) = shader.integer(shader.children(node)[1]) {
            let [vector, _] = shader.take_operands(node);
            let component = swizzle(shader, vector, &[position as u8])?;
            shader.replace(node, component);
        }
    }
    Ok(())
}

/// Whether `node` is a swizzle that reorders components, and is of a block's member or is indexed.
fn may_reorder_member(shader: &Shader, node: NodeId) -> bool {
    let Op::Swizzle(swizzle) = shader.op(node) else { return false };
    let is_in_order = swizzle.size() == 1 || swizzle.iter().eq(0..swizzle.size() as u8);
    if is_in_order || !shader.is_attached(node) {
        return false;
    }
    shader.selections(node).any(|part| shader.types.block(shader.ty(part)).is_some())
        || shader.parent(node).is_some_and(|user| shader.op(user) == Op::Index)
}
