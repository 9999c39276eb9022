//! The drivers of macOS and iOS may evaluate the right side of `&&` and `||` when they must not.
//!
//! `a && b` becomes `a ? b : false`, and `a || b` becomes `a ? true : b`.

use crate::diagnostic::Result;
use crate::tree::{BinaryOp, NodeId, Op, Shader, Subtree};
use crate::tree_util::{boolean, find_computed};

/// Replaces each chain of `&&` or of `||`.
pub fn logic_to_ternary(shader: &mut Shader) -> Result<()> {
    for op in [BinaryOp::And, BinaryOp::Or] {
        let is_link = |shader: &Shader, node: NodeId| shader.op(node) == Op::Binary(op);
        let is_top = |node| {
            shader.position(node) > 0 || !shader.parent(node).is_some_and(|it| is_link(shader, it))
        };
        for top in find_computed(shader, op, is_top) {
            let mut first = top;
            let mut operands = Vec::new();
            while is_link(shader, first) {
                operands.push(shader.take(shader.children(first)[1]));
                first = shader.children(first)[0];
            }
            operands.push(shader.take(first));
            operands.reverse();
            let choice = choice(shader, op, operands)?;
            shader.replace(top, choice);
        }
    }
    Ok(())
}

/// Halves the chain, since a driver's parser takes only so many levels of parentheses.
fn choice(shader: &mut Shader, op: BinaryOp, mut operands: Vec<Subtree>) -> Result<Subtree> {
    if operands.len() == 1 {
        return Ok(operands.remove(0));
    }
    let later = operands.split_off(operands.len() / 2);
    let a = choice(shader, op, operands)?;
    let b = choice(shader, op, later)?;
    let known = boolean(shader, op == BinaryOp::Or);
    shader.build(Op::Ternary, if op == BinaryOp::And { [a, b, known] } else { [a, known, b] })
}
