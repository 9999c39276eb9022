//! Drops statements that do nothing or are never reached, which some drivers reject or mishandle.
//!
//! `2.0; return; x = 1.0;` becomes `return;`, and `switch (f()) { case 0: }` becomes `f();`

use super::add_missing_return;
use crate::diagnostic::Result;
use crate::tree::{Jump, Kind, NodeId, Op, Shader};
use crate::tree_util::{block, has_side_effects};

/// Prunes every block, and then each `switch`.
pub fn prune_no_ops(shader: &mut Shader) -> Result<()> {
    let mut has_unreachable = false;
    for block in shader.find_where(Kind::Block, |block| !is_plainly_whole(shader, block)) {
        has_unreachable |= prune_block(shader, block);
    }
    // What followed a `discard` may have been a function's only `return`, and GLSL demands one.
    if has_unreachable {
        add_missing_return(shader)?;
    }
    for switch in shader.find(Kind::Switch) {
        prune_switch(shader, switch)?;
    }
    Ok(())
}

/// A quick test for the usual case: `block` has nothing to drop.
fn is_plainly_whole(shader: &Shader, block: NodeId) -> bool {
    let statements = shader.children(block);
    statements.iter().all(|statement| match shader.op(*statement) {
        Op::Declaration(_) | Op::Assign(_) | Op::Call(_) | Op::If | Op::Loop(_) => true,
        op => op.leaves() && Some(statement) == statements.last(),
    })
}

/// Returns whether some statement was never reached.
fn prune_block(shader: &mut Shader, block: NodeId) -> bool {
    // A later `case` can use what an unreached statement declares.
    let is_switch = shader.parent(block).is_some_and(|parent| shader.op(parent) == Op::Switch);
    let mut is_reached = true;
    let mut has_unreachable = false;
    shader.retain_children(block, |shader, statement| {
        let op = shader.op(statement);
        let is_kept = match op {
            Op::Case | Op::Default => {
                is_reached = true;
                true
            }
            Op::Declaration(_) => is_reached || is_switch,
            Op::Assign(_) => is_reached,
            Op::Block => is_reached && !shader.children(statement).is_empty(),
            _ => is_reached && (!op.is_expression() || has_side_effects(shader, statement)),
        };
        has_unreachable |= !is_reached;
        is_reached &= !op.leaves();
        is_kept
    });
    has_unreachable
}

/// Drops the labels at the end of a `switch`, which lead nowhere. If a `default` before them would
/// then catch their values, they get a `break` instead.
fn prune_switch(shader: &mut Shader, switch: NodeId) -> Result<()> {
    let [selector, body] = shader.operands(switch);
    let statements = shader.children(body);
    let count = statements.len();
    let Some(last_statement) = statements.iter().rposition(|&it| !shader.op(it).is_label()) else {
        let mut effects = Vec::new();
        if has_side_effects(shader, selector) {
            effects.push(shader.take(selector));
        }
        let rest = block(shader, effects)?;
        shader.replace(switch, rest);
        return Ok(());
    };
    let end = last_statement + 1;
    let has_default = statements[..end].iter().any(|&it| shader.op(it) == Op::Default);
    if has_default && end < count {
        let leave = shader.build(Op::Jump(Jump::Break), [])?;
        shader.push_child(body, leave);
    } else {
        shader.splice(body, end..count, []);
    }
    Ok(())
}
