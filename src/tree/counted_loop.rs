//! The one form of loop that every ESSL 1.00 compiler accepts (Appendix A, section 4).

use super::{BinaryOp, Direction, NodeId, Op, Shader, Type, VariableId};

const START: &str = "a loop must start by declaring one `int` or `float` with a constant value";
const CONDITION: &str = "a loop's condition must compare its index with a constant";
const STEP: &str = "a loop must step its index by `++`, `--`, or `+=` or `-=` a constant";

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
    header: [NodeId; 3],
) -> Result<CountedLoop, (NodeId, &'static str)> {
    counted_loop_to(shader, header, |bound| shader.constant(bound).is_some())
}

/// The same, with any bound that `is_bound` accepts.
pub(crate) fn counted_loop_to(
    shader: &Shader,
    [start, condition, step]: [NodeId; 3],
    is_bound: impl Fn(NodeId) -> bool,
) -> Result<CountedLoop, (NodeId, &'static str)> {
    let is_constant = |node: NodeId| shader.constant(node).is_some();
    let (Op::Declaration(index), &[first]) = (shader.op(start), shader.children(start)) else {
        return Err((start, START));
    };
    if !matches!(shader[index].ty, Type::INT | Type::FLOAT) || !is_constant(first) {
        return Err((start, START));
    }

    let is_index = |node: NodeId| shader.symbol(node) == Some(index);
    let Op::Binary(comparison) = shader.op(condition) else { return Err((condition, CONDITION)) };
    let [compared, bound] = shader.operands(condition);
    let compares = comparison.is_ordering() || comparison.is_equality();
    if !compares || !is_index(compared) || !is_bound(bound) {
        return Err((condition, CONDITION));
    }

    let (direction, amount) = match (shader.op(step), shader.children(step)) {
        (Op::Unary(op), &[operand]) if is_index(operand) => (op.step(), None),
        (Op::Assign(op), &[target, amount]) if is_index(target) && is_constant(amount) => {
            (op, Some(amount))
        }
        _ => (None, None),
    };
    let Some(direction @ (BinaryOp::Add | BinaryOp::Subtract)) = direction else {
        return Err((step, STEP));
    };
    Ok(CountedLoop { index, first, comparison, bound, direction, step: amount })
}

impl Shader {
    /// How often the loop `node` runs at most, if it counts an integer up by 1 between constants.
    pub(crate) fn constant_trip_count(&self, node: NodeId) -> Option<u64> {
        let [start, condition, step, body] = self.operands(node);
        let (Op::Declaration(index), &[first]) = (self.op(start), self.children(start)) else {
            return None;
        };
        let (Op::Binary(comparison), &[compared, bound]) =
            (self.op(condition), self.children(condition))
        else {
            return None;
        };
        let is_index = |node: NodeId| self.symbol(node) == Some(index);
        let counts_up = matches!(self.op(step), Op::Unary(op) if op.step() == Some(BinaryOp::Add))
            && is_index(self.children(step)[0]);
        let is_written = |part: NodeId| {
            let user = self.parent(part).filter(|_| is_index(part));
            user.is_some_and(|it| self.direction(it, self.position(part)) != Direction::In)
        };
        let count = self.integer(bound)?.checked_sub(self.integer(first)?)?;
        let count = match comparison {
            BinaryOp::Less => count,
            BinaryOp::LessEqual if self.integer(bound)? < i16::MAX.into() => count + 1,
            _ => return None,
        };
        let is_counted = counts_up && is_index(compared) && self[index].ty.scalar()?.bits() >= 16;
        (is_counted && !self.descendants(body).any(is_written)).then_some(count.max(0) as u64)
    }
}
