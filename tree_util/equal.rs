//! Comparing subtrees.

use crate::tree::{NodeId, Op, Shader, Value};

/// Whether two subtrees do the same to the same symbols. A constant equals the name of one with its
/// value.
pub fn are_equal(shader: &Shader, left: NodeId, right: NodeId) -> bool {
    let left_operands = shader.children(left);
    let right_operands = shader.children(right);
    have_same_op(shader, left, right)
        && shader.ty(left) == shader.ty(right)
        && left_operands.len() == right_operands.len()
        && left_operands.iter().zip(right_operands).all(|(&a, &b)| are_equal(shader, a, b))
}

fn have_same_op(shader: &Shader, left: NodeId, right: NodeId) -> bool {
    if let Some(left) = shader.constant(left)
        && let Some(right) = shader.constant(right)
    {
        return Value::are_identical(left, right);
    }
    match (shader.op(left), shader.op(right)) {
        (Op::Builtin(left), Op::Builtin(right)) => left.function() == right.function(),
        (left, right) => left == right,
    }
}
