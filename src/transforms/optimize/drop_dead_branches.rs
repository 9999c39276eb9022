//! Keeps only the way that a constant condition takes, and opens the blocks that are left.
//!
//! `if (false) a(); else { b(); } x = true ? y : z;` becomes `b(); x = y;`

use crate::diagnostic::Result;
use crate::transforms::normalize::prune_no_ops;
use crate::tree::{BinaryOp, Jump, Key, Kind, LoopKind, NodeId, Op, Shader, Subtree};
use crate::tree_util::block;

/// Decides each `if`, `?:`, `&&`, `||`, `switch` and loop that has a constant condition.
pub fn drop_dead_branches(shader: &mut Shader) -> Result<()> {
    let kinds = [Kind::If, Kind::Ternary, Kind::Switch, Kind::Loop].map(Key::from);
    for node in
        shader.find_any(&[&kinds[..], &[BinaryOp::And.into(), BinaryOp::Or.into()]].concat())
    {
        let taken = match shader.op(node) {
            Op::If => choice(shader, node)?,
            Op::Switch => switch(shader, node)?,
            Op::Loop(kind)
                if kind != LoopKind::DoWhile
                    && shader.boolean(shader.children(node)[1]) == Some(false) =>
            {
                let [start] = shader.take_operands(node);
                Some(block(shader, start.present())?)
            }
            _ => operand_taken(shader, node).map(|operand| shader.take(operand)),
        };
        if let Some(taken) = taken {
            shader.replace(node, taken);
        }
    }
    open_blocks(shader);
    prune_no_ops(shader)
}

fn operand_taken(shader: &Shader, node: NodeId) -> Option<NodeId> {
    match (shader.op(node), shader.children(node)) {
        (Op::Ternary, &[condition, then, otherwise]) => {
            let arm = if shader.boolean(condition)? { then } else { otherwise };
            // The other arm may be what gives the result its precision.
            (shader.precision(arm) == shader.precision(node)).then_some(arm)
        }
        (Op::Binary(op), &[left, right]) => {
            let neutral = Some(op == BinaryOp::And);
            match shader.boolean(left) {
                None => (shader.boolean(right) == neutral).then_some(left),
                known => Some(if known == neutral { right } else { left }),
            }
        }
        _ => None,
    }
}

fn choice(shader: &mut Shader, node: NodeId) -> Result<Option<Subtree>> {
    let mut parts = shader.take_children(node).into_iter();
    let mut kept = Vec::new();
    while let Some(first) = parts.next() {
        match (shader.boolean(first.id()), parts.next()) {
            (Some(false), _) => {}
            (Some(true), Some(body)) => {
                kept.push(body);
                break;
            }
            (_, body) => kept.extend([first].into_iter().chain(body)),
        }
    }
    if kept.len() % 2 == 1 && shader.children(kept[kept.len() - 1].id()).is_empty() {
        kept.pop();
    }
    if kept.len() < 2 {
        return block(shader, kept).map(Some);
    }
    shader.splice(node, 0..0, kept);
    Ok(None)
}

/// The statements that a constant selector leads to, if they can stand without the `switch`.
fn switch(shader: &mut Shader, node: NodeId) -> Result<Option<Subtree>> {
    let [selector, body] = shader.operands(node);
    let (Some(value), statements) = (shader.integer(selector), shader.children(body)) else {
        return Ok(None);
    };
    let is_match = |&it: &NodeId| {
        shader.op(it) == Op::Case && shader.integer(shader.children(it)[0]) == Some(value)
    };
    let entry = statements
        .iter()
        .position(is_match)
        .or_else(|| statements.iter().position(|&it| shader.op(it) == Op::Default));
    let (skipped, rest) = statements.split_at(entry.unwrap_or(statements.len()));
    let is_break = |it: NodeId| shader.op(it) == Op::Jump(Jump::Break);
    let run = Vec::from_iter(
        rest.iter()
            .copied()
            .take_while(|&it| !is_break(it))
            .filter(|&it| !shader.op(it).is_label()),
    );
    if skipped.iter().any(|&it| matches!(shader.op(it), Op::Declaration(_)))
        || run.iter().any(|&it| shader.descendants(it).any(is_break))
    {
        return Ok(None);
    }
    let run = Vec::from_iter(run.into_iter().map(|statement| shader.take(statement)));
    block(shader, run).map(Some)
}

/// Names are the writer's business, so a block within a block means nothing.
fn open_blocks(shader: &mut Shader) {
    let is_inner = |node: NodeId| {
        shader.op(node) == Op::Block
            && shader.parent(node).is_some_and(|it| shader.op(it) == Op::Block)
    };
    let is_outer = |node: NodeId| {
        !is_inner(node)
            && shader.parent(node).is_some_and(|it| shader.op(it) != Op::Switch)
            && shader.children(node).iter().any(|&it| is_inner(it))
    };
    for outer in shader.find_where(Kind::Block, is_outer) {
        let mut pending = shader.take_children(outer);
        let mut statements = Vec::new();
        pending.reverse();
        while let Some(statement) = pending.pop() {
            match shader.op(statement.id()) {
                Op::Block => pending.extend(shader.take_children(statement.id()).into_iter().rev()),
                _ => statements.push(statement),
            }
        }
        shader.splice(outer, 0..0, statements);
    }
}
