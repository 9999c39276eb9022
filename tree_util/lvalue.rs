//! Whether a node is read or written.

use super::int;
use crate::diagnostic::Result;
use crate::dialect::Stage;
use crate::tree::{
    Direction, Length, NodeId, Op, Scalar, Shader, Subtree, Swizzle, Type, Value, whole_selection,
};

/// Whether some part of `node` is read, written or both, where it stands.
///
/// This sees through swizzles, indices and fields, and knows `out` and `inout` arguments.
#[inline]
pub fn access(shader: &Shader, node: NodeId) -> Direction {
    let whole = whole_selection(shader, node);
    // Writing through a reference only reads the reference.
    if whole != node && passes_through_reference(shader, whole, node) {
        return Direction::In;
    }
    match shader.parent(whole) {
        Some(user) => shader.direction(user, shader.position(whole)),
        None => Direction::In,
    }
}

/// Whether `whole` selects from a buffer reference on its way down to `base`, which may be that
/// reference.
fn passes_through_reference(shader: &Shader, whole: NodeId, base: NodeId) -> bool {
    let mut part = whole;
    while part != base {
        part = shader.children(part)[0];
        if shader.ty(part).is_reference() {
            return true;
        }
    }
    false
}

/// Whether some part of `node` is assigned to where it stands.
#[inline]
pub fn is_written(shader: &Shader, node: NodeId) -> bool {
    access(shader, node) != Direction::In
}

/// Whether the value of some part of `node` is used where it stands.
#[inline]
pub fn is_read(shader: &Shader, node: NodeId) -> bool {
    access(shader, node) != Direction::Out
}

/// What decides which place a selection names, in the order of evaluation: `i` and `j` for
/// `a[i].b[j]`.
///
/// A buffer reference is an index into all of memory, so if `a[i]` is one, the result is `a[i]` and
/// `j`.
pub fn indices(shader: &Shader, selection: NodeId) -> Vec<NodeId> {
    let mut indices = Vec::new();
    for part in shader.selections(selection) {
        if part != selection && shader.ty(part).is_reference() {
            indices.push(part);
            break;
        }
        if shader.op(part) == Op::Index {
            indices.push(shader.children(part)[1]);
        }
    }
    indices.reverse();
    indices
}

/// Merges the swizzles under `selection`, which is a swizzle or an index, into it. It stays an
/// l-value.
///
/// `v.zyx.xy` becomes `v.zy`, and `v.zyx[i]` becomes `v[ivec3(2, 1, 0)[i]]`.
pub fn merge_swizzles(shader: &mut Shader, selection: NodeId) -> Result<()> {
    while let [base] = shader.operands(selection)
        && let Op::Swizzle(inner) = shader.op(base)
    {
        let [vector] = shader.take_operands(base);
        shader.replace(base, vector);
        if let Op::Swizzle(outer) = shader.op(selection) {
            shader.set_ops([(selection, Op::Swizzle(outer.after(Some(inner))))])?;
            continue;
        }
        shader.wrap(shader.children(selection)[1], |shader, index| {
            match shader.integer(index.id()) {
                Some(position) => Ok(int(shader, inner.get(position as u32).into())),
                None => {
                    let table = component_table(shader, inner);
                    shader.build(Op::Index, [table, index])
                }
            }
        })?;
    }
    Ok(())
}

/// The components that `swizzle` selects, as a constant that can be indexed.
fn component_table(shader: &mut Shader, swizzle: Swizzle) -> Subtree {
    let components: Vec<Value> = swizzle.iter().map(|it| Value::Int(it.into())).collect();
    // Mesa stores to the wrong component of a control shader's output if the table is a vector.
    let ty = if shader.stage() == Stage::TessControl {
        shader.types.array(Type::INT, Length::Fixed(swizzle.size()))
    } else {
        Type::vector(Scalar::Int, swizzle.size())
    };
    shader.literal(ty, &components)
}

/// Whether the user of `node`, or of a part of it, needs the l-value itself, so that no copy of its
/// value will do.
pub fn needs_lvalue(shader: &Shader, node: NodeId) -> bool {
    let whole = whole_selection(shader, node);
    let is_by_reference = |user: NodeId| match shader.op(user) {
        Op::Builtin(overload) => {
            let parameter = overload.parameters().get(shader.position(whole));
            parameter.is_some_and(|parameter| parameter.requirement.is_by_reference())
        }
        _ => false,
    };
    is_written(shader, node) || shader.parent(whole).is_some_and(is_by_reference)
}
