//! Comparing subtrees.

use crate::tree::{NodeId, Op, Shader, Value};

/// Whether two subtrees do the same to the same symbols. A constant equals the name of one with its
/// value.
pub fn are_equal(shader: &Shader, left: NodeId, right: NodeId) -> bool {
    let own = shader.children(left);
    let other = shader.children(right);
    let is_same_op = match (
        shader.constant(left).zip(shader.constant(right)),
        shader.op(left),
        shader.op(right),
    ) {
        (Some((own, other)), ..) => Value::are_identical(own, other),
        (None, Op::Builtin(own), Op::Builtin(other)) => own.function() == other.function(),
        (None, own, other) => own == other,
    };
    is_same_op
        && shader.ty(left) == shader.ty(right)
        && own.len() == other.len()
        && own.iter().zip(other).all(|(&own, &other)| are_equal(shader, own, other))
}
