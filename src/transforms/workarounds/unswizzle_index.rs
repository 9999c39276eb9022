//! On Apple's systems, Android and Windows, a computed index into a swizzle can reach the wrong component. On Mesa, any
//! index into the swizzle of a block's member can.
//!
//! `v.zyx[i]` becomes `v[ivec3(2, 1, 0)[i]]`. That is still an l-value, and `i` is still evaluated once.

use crate::diagnostic::Result;
use crate::tree::{Kind, NodeId, Op, Scalar, Shader, Type, Value};
use crate::tree_util::{Shape, int};

/// Takes the swizzles from under each computed index.
///
/// # Errors
/// If the tree is ill formed.
pub fn unswizzle_dynamic_index(shader: &mut Shader) -> Result<()> {
    let mut nodes = Shape::DYNAMIC_SWIZZLE_INDEX.find(shader);
    nodes.retain(|&node| !shader.is_constant_expression(node));
    nodes.into_iter().try_for_each(|node| unswizzle(shader, node))
}

/// Takes the swizzles from under each index into a block.
///
/// # Errors
/// If the tree is ill formed.
pub fn unswizzle_block_index(shader: &mut Shader) -> Result<()> {
    let nodes = shader.find_where(Kind::Index, |node| {
        matches!(shader.op(shader.children(node)[0]), Op::Swizzle(_))
            && shader.selections(node).any(|part| shader.types.block(shader.ty(part)).is_some())
    });
    nodes.into_iter().try_for_each(|node| unswizzle(shader, node))
}

fn unswizzle(shader: &mut Shader, node: NodeId) -> Result<()> {
    while let [base, index] = shader.operands(node)
        && let Op::Swizzle(swizzle) = shader.op(base)
    {
        shader.wrap(index, |shader, index| match shader.integer(index.id()) {
            Some(position) => Ok(int(shader, swizzle.get(position as _).into())),
            None => {
                let components: Vec<Value> = swizzle.iter().map(|it| Value::Int(it.into())).collect();
                let table = shader.literal(Type::vector(Scalar::Int, swizzle.size()), &components);
                shader.build(Op::Index, [table, index])
            }
        })?;
        let [vector] = shader.take_operands(base);
        shader.replace(base, vector);
    }
    Ok(())
}
