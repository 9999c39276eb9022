//! Keeps only the branch that a constant condition selects, and merges nested blocks.
//!
//! `if (false) a(); else { b(); } x = true ? y : z;` becomes `b(); x = y;`

use crate::diagnostic::Result;
use crate::transforms::normalize::prune_no_ops;
use crate::tree::{BinaryOp, Jump, Kind, LoopKind, NodeId, Op, Shader, Subtree};
use crate::tree_util::block;

/// Decides each `if`, `?:`, `&&`, `||`, `switch` and loop that has a constant condition.
pub fn drop_dead_branches(shader: &mut Shader) -> Result<()> {
    let branching = [
        Kind::If.into(),
        Kind::Ternary.into(),
        Kind::Switch.into(),
        Kind::Loop.into(),
        BinaryOp::And.into(),
        BinaryOp::Or.into(),
    ];
    for node in shader.find_any(&branching) {
        let replacement = match shader.op(node) {
            Op::If => decide_if(shader, node)?,
            Op::Switch => decide_switch(shader, node)?,
            Op::Loop(kind) => decide_loop(shader, node, kind)?,
            _ => selected_operand(shader, node).map(|operand| shader.take(operand)),
        };
        if let Some(replacement) = replacement {
            shader.replace(node, replacement);
        }
    }
    merge_nested_blocks(shader);
    prune_no_ops(shader)
}

/// The operand that has the value of a `?:`, `&&` or `||`, if a constant says which.
fn selected_operand(shader: &Shader, node: NodeId) -> Option<NodeId> {
    match (shader.op(node), shader.children(node)) {
        (Op::Ternary, &[condition, then, otherwise]) => {
            let arm = if shader.boolean(condition)? { then } else { otherwise };
            // The other arm may be what gives the result its precision.
            (shader.precision(arm) == shader.precision(node)).then_some(arm)
        }
        (Op::Binary(op), &[left, right]) => {
            // `true` changes nothing in `&&`, and `false` nothing in `||`.
            let neutral = op == BinaryOp::And;
            match shader.boolean(left) {
                Some(value) if value == neutral => Some(right),
                Some(_) => Some(left),
                None if shader.boolean(right) == Some(neutral) => Some(left),
                None => None,
            }
        }
        _ => None,
    }
}

/// Drops the arms that never run. If no condition is left, returns the block that replaces `node`.
fn decide_if(shader: &mut Shader, node: NodeId) -> Result<Option<Subtree>> {
    let mut parts = shader.take_children(node).into_iter();
    let mut kept = Vec::new();
    while let Some(condition) = parts.next() {
        let Some(body) = parts.next() else {
            // What stands alone at the end is the `else`.
            kept.push(condition);
            break;
        };
        match shader.boolean(condition.id()) {
            Some(false) => {}
            Some(true) => {
                kept.push(body);
                break;
            }
            None => kept.extend([condition, body]),
        }
    }
    if kept.len() % 2 == 1 {
        kept.pop_if(|otherwise| shader.children(otherwise.id()).is_empty());
    }
    if kept.len() < 2 {
        return block(shader, kept).map(Some);
    }
    shader.splice(node, 0..0, kept);
    Ok(None)
}

/// The start of a loop whose body never runs.
fn decide_loop(shader: &mut Shader, node: NodeId, kind: LoopKind) -> Result<Option<Subtree>> {
    let [_, condition] = shader.operands(node);
    if kind == LoopKind::DoWhile || shader.boolean(condition) != Some(false) {
        return Ok(None);
    }
    let [start] = shader.take_operands(node);
    block(shader, start.present()).map(Some)
}

/// The statements that a constant selector leads to, if they can stand without the `switch`.
fn decide_switch(shader: &mut Shader, node: NodeId) -> Result<Option<Subtree>> {
    let [selector, body] = shader.operands(node);
    let Some(value) = shader.integer(selector) else { return Ok(None) };
    let statements = shader.children(body);
    let (skipped, rest) = statements.split_at(entry_position(shader, statements, value));
    if skipped.iter().any(|&statement| shader.declared(statement).is_some()) {
        return Ok(None);
    }
    let is_break = |node: NodeId| shader.op(node) == Op::Jump(Jump::Break);
    let mut executed = Vec::new();
    for &statement in rest {
        if is_break(statement) {
            break;
        }
        if shader.descendants(statement).any(is_break) {
            return Ok(None);
        }
        if !shader.op(statement).is_label() {
            executed.push(statement);
        }
    }
    let executed: Vec<Subtree> = executed.into_iter().map(|it| shader.take(it)).collect();
    block(shader, executed).map(Some)
}

/// Where among its `statements` a `switch` on `value` goes. That is the end if no label matches.
fn entry_position(shader: &Shader, statements: &[NodeId], value: i64) -> usize {
    let is_case = |&label: &NodeId| {
        shader.op(label) == Op::Case && shader.integer(shader.children(label)[0]) == Some(value)
    };
    let case = statements.iter().position(is_case);
    let default = statements.iter().position(|&label| shader.op(label) == Op::Default);
    case.or(default).unwrap_or(statements.len())
}

/// The writer makes names unique, so a block within a block means nothing.
fn merge_nested_blocks(shader: &mut Shader) {
    let is_block = |node: NodeId| shader.op(node) == Op::Block;
    let is_outermost = |node: NodeId| {
        shader.parent(node).is_some_and(|it| !matches!(shader.op(it), Op::Block | Op::Switch))
            && shader.children(node).iter().any(|&child| is_block(child))
    };
    for outer in shader.find_where(Kind::Block, is_outermost) {
        let mut statements = Vec::new();
        take_statements(shader, outer, &mut statements);
        shader.splice(outer, 0..0, statements);
    }
}

/// Moves the statements of `list`, and of the blocks among them, to `statements`.
fn take_statements(shader: &mut Shader, list: NodeId, statements: &mut Vec<Subtree>) {
    for statement in shader.take_children(list) {
        if shader.op(statement.id()) == Op::Block {
            take_statements(shader, statement.id(), statements);
        } else {
            statements.push(statement);
        }
    }
}
