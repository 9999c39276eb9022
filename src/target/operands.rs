//! Operands that GLSL passes whole, and that other languages take in parts.

use std::ops::Range;

use crate::tree::{
    Dimension, Image, ImageKind, NodeId, Op, Shader, Writers, has_side_effects, writers,
};

/// The number of coordinates of a texel or a direction, without the layer.
pub(crate) fn axes(image: Image) -> u32 {
    match image.dimension {
        Dimension::D1 | Dimension::Buffer => 1,
        Dimension::D3 => 3,
        Dimension::Cube if image.kind != ImageKind::Storage => 3,
        _ => 2,
    }
}

/// Whether `node` is so short, and so certain to give the same value, that it can be written twice
/// within one expression.
pub(crate) fn is_repeatable(shader: &Shader, node: NodeId) -> bool {
    const MOST_NODES: usize = 8;
    shader.descendants(node).enumerate().all(|(count, part)| {
        let op = shader.op(part);
        let is_plain = op.is_selection() || matches!(op, Op::Symbol(_) | Op::Constant(_));
        count < MOST_NODES && is_plain && writers(shader, part) <= Writers::Invocation
    })
}

/// If `vector` is a constructor, and some of its arguments give exactly the components in `range`:
/// those arguments.
pub(crate) fn arguments_for(
    shader: &Shader,
    vector: NodeId,
    range: Range<u32>,
) -> Option<&[NodeId]> {
    let arguments = shader.children(vector);
    if shader.op(vector) != Op::Construct || arguments.iter().any(|&it| shader.ty(it).is_matrix()) {
        return None;
    }
    let position_of = |component: u32| {
        let mut before = 0;
        for (position, &argument) in arguments.iter().enumerate() {
            if before == component {
                return Some(position);
            }
            before += shader.ty(argument).rows();
        }
        (before == component).then_some(arguments.len())
    };
    Some(&arguments[position_of(range.start)?..position_of(range.end)?])
}

/// Whether a writer can take the first `count` components of `vector`, and each of the others
/// alone, without computing anything twice.
pub(crate) fn can_be_split(shader: &Shader, vector: NodeId, count: u32) -> bool {
    let is_own_argument = |component| arguments_for(shader, vector, component..component + 1);
    is_repeatable(shader, vector)
        || (count..shader.ty(vector).rows()).all(|component| is_own_argument(component).is_some())
            && !has_side_effects(shader, vector)
}
