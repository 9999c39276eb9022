//! Whether a node is read or written.

use crate::tree::{Direction, NodeId, Op, Shader};

/// The outermost swizzle, index or field that selects from `node`: for the `a` of `a[i].x + 1`, the `a[i].x`.
#[inline]
pub fn whole_selection(shader: &Shader, mut node: NodeId) -> NodeId {
    while let Some(parent) =
        shader.parent(node).filter(|&it| shader.op(it).is_selection() && shader.position(node) == 0)
    {
        node = parent;
    }
    node
}

/// Whether some part of `node` is read, written or both, where it stands.
///
/// This sees through swizzles, indices and fields, and knows `out` and `inout` arguments.
#[inline]
pub fn access(shader: &Shader, node: NodeId) -> Direction {
    let whole = whole_selection(shader, node);
    // Writing through a reference only reads the reference.
    let mut bases =
        shader.selections(whole).skip(1).take_while(|&part| Some(part) != shader.children(node).first().copied());
    if whole != node && bases.any(|part| shader.ty(part).is_reference()) {
        return Direction::In;
    }
    shader.parent(whole).map_or(Direction::In, |user| shader.direction(user, shader.position(whole)))
}

/// Whether some part of `node` is assigned to where it stands.
#[inline]
pub fn is_written(shader: &Shader, node: NodeId) -> bool {
    access(shader, node) != Direction::In
}

/// Whether the value of some part of `node` is taken where it stands.
#[inline]
pub fn is_read(shader: &Shader, node: NodeId) -> bool {
    access(shader, node) != Direction::Out
}

/// The indices of a selection, in the order in which they are evaluated: `i` and `j` for `a[i].b[j]`.
pub fn indices(shader: &Shader, selection: NodeId) -> Vec<NodeId> {
    let indexed = shader.selections(selection).filter(|&part| shader.op(part) == Op::Index);
    let mut indices: Vec<NodeId> = indexed.map(|part| shader.children(part)[1]).collect();
    indices.reverse();
    indices
}

/// Whether what takes `node`, or a part of it, needs the place itself, so that no copy of its value will do.
pub fn is_place(shader: &Shader, node: NodeId) -> bool {
    let whole = whole_selection(shader, node);
    let is_by_reference = |user: NodeId| match shader.op(user) {
        Op::Builtin(overload) => {
            overload.parameters().get(shader.position(whole)).is_some_and(|it| it.requirement.is_by_reference())
        }
        _ => false,
    };
    is_written(shader, node) || shader.parent(whole).is_some_and(is_by_reference)
}
