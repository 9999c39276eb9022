//! Operands that GLSL passes whole, and that other languages take in parts.

use std::ops::Range;

use crate::tree::{
    Dimension, Image, ImageKind, LayoutKey, NodeId, Op, Shader, Storage, StructKind, Writers,
    has_side_effects, writers,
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

/// Whether `constructor` takes the upper left corner of a matrix that a writer can name again for
/// each column.
pub(crate) fn is_plain_crop(shader: &Shader, constructor: NodeId) -> bool {
    let &[matrix] = shader.children(constructor) else { return false };
    let (ty, given) = (shader.ty(constructor), shader.ty(matrix));
    ty.is_matrix()
        && given.scalar() == ty.scalar()
        && given.columns() >= ty.columns()
        && given.rows() >= ty.rows()
        && is_repeatable(shader, matrix)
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

/// Whether `shader` declares a buffer reference.
pub(crate) fn has_references(shader: &Shader) -> bool {
    shader.types.struct_ids().any(|id| matches!(shader[id].kind, StructKind::Referent(..)))
}

/// Whether the way to the l-value `place` leads through a buffer reference.
pub(crate) fn is_behind_reference(shader: &Shader, place: NodeId) -> bool {
    shader.selections(place).skip(1).any(|part| shader.ty(part).is_reference())
}

/// Whether the l-value `place` lies in a storage buffer.
pub(crate) fn is_in_buffer(shader: &Shader, place: NodeId) -> bool {
    shader.root_variable(place).is_some_and(|root| shader[root].storage == Storage::Buffer)
        || is_behind_reference(shader, place)
}

/// Whether `node` is a member whose type is one of MSL's `packed_` vectors.
pub(crate) fn is_packed(shader: &Shader, node: NodeId) -> bool {
    let (Op::Field(position), &[base]) = (shader.op(node), shader.children(node)) else {
        return false;
    };
    shader.types.fields(shader.ty(base))[position as usize].layout.has(LayoutKey::Packed)
}

/// Whether the l-value `place` is a vector of three that in MSL takes the room of four.
pub(crate) fn is_padded_vector(shader: &Shader, place: NodeId) -> bool {
    let ty = shader.ty(place);
    ty.is_vector()
        && ty.rows() == 3
        && !matches!(shader.op(place), Op::Swizzle(_))
        && !is_packed(shader, place)
}
