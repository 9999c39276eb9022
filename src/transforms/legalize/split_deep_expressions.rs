//! Names parts of each expression that is deeper than a target's compiler follows.
//!
//! `x = sin(sin(... sin(a) ...))` becomes `t = sin(... sin(a) ...); x = sin(sin(... t ...))`.

use super::with_statements;
use crate::diagnostic::Result;
use crate::tree::{NodeId, Op, Shader, Type};
use crate::tree_util::{evaluate_once, is_written};

/// Chrome takes 512 levels of operations, but only 127 of brackets and braces together.
const DEEPEST: u32 = 480;

/// What a level counts if it may be written in brackets.
const BRACKETS: u32 = 20;

/// Leaves sequences, which `flatten-sequences` turns into statements.
pub fn split_deep_expressions(shader: &mut Shader) -> Result<()> {
    // The root, a function and its body lie above each statement.
    if !shader.may_be_deeper_than((DEEPEST / BRACKETS + 3) as u8) {
        return Ok(());
    }
    let mut parts = Vec::new();
    for (_, body) in shader.definitions() {
        find_parts(shader, body, &mut parts);
    }
    for part in parts {
        with_statements(shader, part, evaluate_once)?;
    }
    Ok(())
}

/// Adds the parts of `node` that must be named, innermost first. Returns the depth that is left.
fn find_parts(shader: &Shader, node: NodeId, parts: &mut Vec<NodeId>) -> u32 {
    let op = shader.op(node);
    let mut depth = 0;
    for (position, &child) in shader.children(node).iter().enumerate() {
        let is_leaf = shader.children(child).is_empty();
        let mut below = if is_leaf { 0 } else { find_parts(shader, child, parts) };
        // A statement starts afresh. The value of a sequence takes the place of the whole.
        if !op.is_expression() || matches!(op, Op::Sequence | Op::Comma) {
            depth = if op == Op::Sequence { below } else { 0 };
            continue;
        }
        let level = if position == 0 && continues(op, shader.op(child)) { 1 } else { BRACKETS };
        if below + level > DEEPEST && can_be_named(shader, child) {
            parts.push(child);
            below = 0;
        }
        depth = depth.max(below + level);
    }
    depth
}

/// Whether `op` follows its first operand without brackets.
fn continues(op: Op, first: Op) -> bool {
    match (op, first) {
        (Op::Binary(op), Op::Binary(first)) => op.precedence() == first.precedence(),
        _ => op.is_selection() && first.is_selection(),
    }
}

fn can_be_named(shader: &Shader, node: NodeId) -> bool {
    let ty = shader.ty(node);
    let is_value =
        ty.is_numeric() || ty != Type::VOID && !ty.is_opaque() && !shader.op(node).is_selection();
    is_value && shader.op(node).is_expression() && !is_written(shader, node)
}
