//! Makes a statement of each assignment, `++` and `--`, for a target where those have no value.
//!
//! `a[i++] = b = c` becomes `t = i; i++; b = c; a[t] = b;`
//!
//! The comma operator goes too, except as the step of a loop.

use super::{STEPS, find_rare, make_target_repeatable, take_update, with_statements};
use crate::diagnostic::Result;
use crate::tree::{Kind, NodeId, Op, Shader, Subtree};
use crate::tree_util::{
    Writers, all_writers, assign, deep_copy, has_side_effects, may_disturb, pin_operand, temporary,
};

/// Leaves sequences, which `flatten-sequences` turns into statements.
pub fn effects_to_statements(shader: &mut Shader) -> Result<()> {
    let commas = find_rare(shader, [Kind::Comma], |comma| !is_plain_step(shader, comma));
    shader.set_ops(commas.into_iter().map(|comma| (comma, Op::Sequence)))?;

    for node in find_rare(shader, [Kind::Assign], |node| reads_target_late(shader, node)) {
        with_statements(shader, node, |shader, assignment, statements| {
            for position in 0..2 {
                pin_operand(shader, shader.children(node)[position], statements)?;
            }
            Ok(assignment)
        })?;
    }
    let mut updates = find_rare(shader, [Kind::Assign], |node| !is_statement(shader, node));
    updates.extend(find_rare(shader, STEPS, |node| !is_statement(shader, node)));
    for node in updates {
        with_statements(shader, node, value_after_statement)?;
    }
    Ok(())
}

/// DXC cannot write SPIR-V for a comma between matrices.
fn is_plain_step(shader: &Shader, comma: NodeId) -> bool {
    shader.position(comma) == 2
        && shader.parent(comma).is_some_and(|parent| matches!(shader.op(parent), Op::Loop(_)))
        && !shader.children(comma).iter().any(|&operand| shader.ty(operand).is_matrix())
}

/// Whether nothing uses the value of `node`.
fn is_statement(shader: &Shader, node: NodeId) -> bool {
    let Some(parent) = shader.parent(node) else { return true };
    match shader.op(parent) {
        Op::Block => true,
        Op::Loop(_) => shader.position(node) != 1,
        Op::Comma | Op::Sequence => {
            shader.position(node) + 1 < shader.children(parent).len()
                || is_statement(shader, parent)
        }
        _ => false,
    }
}

/// In `x += f()`, GLSL reads `x` after the call, and other languages before it.
fn reads_target_late(shader: &Shader, node: NodeId) -> bool {
    let Op::Assign(Some(_)) = shader.op(node) else { return false };
    let &[target, value] = shader.children(node) else { return false };
    has_side_effects(shader, value) && may_disturb(shader, value, target)
}

/// Adds `update` to `statements`, and returns the value that it had as an expression.
fn value_after_statement(
    shader: &mut Shader,
    update: Subtree,
    statements: &mut Vec<Subtree>,
) -> Result<Subtree> {
    let node = update.id();
    make_target_repeatable(shader, node, statements)?;
    let [target] = shader.operands(node);
    let again = deep_copy(shader, target);
    let (op, value) = match shader.op(node) {
        Op::Unary(op) if op.is_postfix() => {
            let (old, declaration) = temporary(shader, again)?;
            statements.extend([declaration, update]);
            return Ok(shader.name(old));
        }
        // Reading memory back could give what another invocation has written.
        _ if all_writers(shader, target) <= Writers::Invocation => {
            statements.push(update);
            return Ok(again);
        }
        _ => take_update(shader, node),
    };
    let new = match op {
        Some(op) => shader.build(Op::Binary(op), [again, value])?,
        None => value,
    };
    let (new, declaration) = temporary(shader, new)?;
    let [target, stored] = [shader.take(target), shader.name(new)];
    statements.extend([declaration, assign(shader, target, stored)?]);
    Ok(shader.name(new))
}
