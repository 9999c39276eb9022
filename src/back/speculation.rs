//! Whether an expression may be evaluated although control does not reach it.
//!
//! `&&`, `||` and `?:` skip an operand. A writer that evaluates it anyway saves a branch.

use crate::tree::{BinaryOp, Length, NodeId, Op, Shader, Writers, writers};

/// Whether evaluating `expression` is harmless where the source would skip it, and worth it.
///
/// The cost is the writer's to judge: the expression must have at most `max_nodes` nodes, and
/// `is_cheap` must accept each of them.
pub(super) fn can_speculate(
    shader: &Shader,
    expression: NodeId,
    max_nodes: usize,
    is_cheap: impl Fn(NodeId) -> bool,
) -> bool {
    for (count, node) in shader.descendants(expression).enumerate() {
        if count == max_nodes || !is_harmless(shader, node) || !is_cheap(node) {
            return false;
        }
    }
    true
}

/// Whether `node` itself has no effect and cannot fault, whatever the values of its operands.
fn is_harmless(shader: &Shader, node: NodeId) -> bool {
    match shader.op(node) {
        // The skipped read of a buffer may be out of bounds, or race with another invocation.
        Op::Symbol(_) | Op::Field(_) => writers(shader, node) < Writers::Aliases,
        Op::Index => is_in_bounds(shader, node),
        Op::Unary(op) => op.step().is_none(),
        // Dividing an integer by zero is undefined behaviour.
        Op::Binary(BinaryOp::Divide | BinaryOp::Remainder) => shader.ty(node).is_float(),
        Op::Constant(_) | Op::Swizzle(_) | Op::Binary(_) | Op::Ternary | Op::Construct => true,
        Op::Builtin(overload) => overload.function().is_constant(),
        _ => false,
    }
}

/// An element of an array of blocks does not count, because the host need not have bound it.
fn is_in_bounds(shader: &Shader, selection: NodeId) -> bool {
    let [base, index] = shader.operands(selection);
    let base = shader.ty(base);
    shader.constant(index).is_some()
        && shader.types.block(base).is_none()
        && matches!(shader.types.element(base), Some((_, Length::Fixed(_))))
}
