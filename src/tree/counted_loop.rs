//! The one form of loop that every ESSL 1.00 compiler takes (Appendix A, section 4).

use super::{BinaryOp, NodeId, Op, Shader, Type, VariableId};

/// The parts of `for (int i = first; i < bound; i += step)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CountedLoop {
    /// An `int` or a `float`.
    pub index: VariableId,
    /// A constant.
    pub first: NodeId,
    /// How the index is compared with the bound.
    pub comparison: BinaryOp,
    /// A constant.
    pub bound: NodeId,
    /// `Add` or `Subtract`.
    pub direction: BinaryOp,
    /// A constant, or `None` for `++` and `--`.
    pub step: Option<NodeId>,
}

/// Takes apart the start, condition and step of a `for`. Whether the body writes the index is not
/// looked at.
///
/// # Errors
/// The part that has another form, and what it should be.
pub fn counted_loop(
    shader: &Shader,
    [start, condition, step]: [NodeId; 3],
) -> Result<CountedLoop, (NodeId, &'static str)> {
    let is_constant = |node: NodeId| shader.constant(node).is_some();
    let (index, first) = match (shader.op(start), shader.children(start)) {
        (Op::Declaration(index), &[first])
            if matches!(shader[index].ty, Type::INT | Type::FLOAT) && is_constant(first) =>
        {
            (index, first)
        }
        _ => {
            return Err((
                start,
                "a loop must start by declaring one `int` or `float` with a constant value",
            ));
        }
    };
    let is_index = |node: NodeId| shader.symbol(node) == Some(index);
    let (comparison, bound) = match (shader.op(condition), shader.children(condition)) {
        (Op::Binary(op), &[left, bound])
            if (op.is_ordering() || op.is_equality()) && is_index(left) && is_constant(bound) =>
        {
            (op, bound)
        }
        _ => return Err((condition, "a loop's condition must compare its index with a constant")),
    };
    let stepped = match (shader.op(step), shader.children(step)) {
        (Op::Unary(op), &[operand]) if is_index(operand) => {
            op.step().map(|direction| (direction, None))
        }
        (Op::Assign(Some(op @ (BinaryOp::Add | BinaryOp::Subtract))), &[target, amount])
            if is_index(target) && is_constant(amount) =>
        {
            Some((op, Some(amount)))
        }
        _ => None,
    };
    let (direction, step) = stepped
        .ok_or((step, "a loop must step its index by `++`, `--`, or `+=` or `-=` a constant"))?;
    Ok(CountedLoop { index, first, comparison, bound, direction, step })
}
