//! The drivers of macOS and iOS may evaluate the right side of `&&` and `||` when they must not.
//!
//! `a && b` becomes `a ? b : false`, and `a || b` becomes `a ? true : b`.

use crate::diagnostic::Result;
use crate::tree::{BinaryOp, NodeId, Op, Shader, Subtree};
use crate::tree_util::{boolean, find_computed};

/// Replaces each chain of `&&` or of `||`.
pub fn logic_to_ternary(shader: &mut Shader) -> Result<()> {
    for op in [BinaryOp::And, BinaryOp::Or] {
        for top in find_computed(shader, op, |node| !is_inside_chain(shader, node, op)) {
            let operands = take_chain(shader, top, op);
            let ternary = to_ternary(shader, op, operands)?;
            shader.replace(top, ternary);
        }
    }
    Ok(())
}

/// Whether `node` is the left operand of an `op`, as `a && b` is in `a && b && c`.
fn is_inside_chain(shader: &Shader, node: NodeId, op: BinaryOp) -> bool {
    shader.position(node) == 0
        && shader.parent(node).is_some_and(|parent| shader.op(parent) == Op::Binary(op))
}

/// Takes the operands of a chain of `op`, from left to right.
fn take_chain(shader: &mut Shader, mut node: NodeId, op: BinaryOp) -> Vec<Subtree> {
    let mut operands = Vec::new();
    while shader.op(node) == Op::Binary(op) {
        let [left, right] = shader.operands(node);
        operands.push(shader.take(right));
        node = left;
    }
    operands.push(shader.take(node));
    operands.reverse();
    operands
}

/// Halves the chain, since a driver's parser accepts only so many levels of parentheses.
fn to_ternary(shader: &mut Shader, op: BinaryOp, mut operands: Vec<Subtree>) -> Result<Subtree> {
    if operands.len() == 1 {
        return Ok(operands.remove(0));
    }
    let later = operands.split_off(operands.len() / 2);
    let left = to_ternary(shader, op, operands)?;
    let right = to_ternary(shader, op, later)?;
    let children = if op == BinaryOp::And {
        [left, right, boolean(shader, false)]
    } else {
        [left, boolean(shader, true), right]
    };
    shader.build(Op::Ternary, children)
}
