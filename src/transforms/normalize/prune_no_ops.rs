//! Drops statements that do nothing or are never reached, which some drivers refuse or mishandle.
//!
//! `2.0; return; x = 1.0;` becomes `return;`, and `switch (f()) { case 0: }` becomes `f();`

use super::add_missing_return;
use crate::diagnostic::Result;
use crate::tree::{Kind, NodeId, Op, Shader};
use crate::tree_util::{block, has_side_effects};

/// Prunes every block, and then each `switch`.
pub fn prune_no_ops(shader: &mut Shader) -> Result<()> {
    let mut has_cut = false;
    for block in shader.find(Kind::Block) {
        has_cut |= prune_block(shader, block);
    }
    // What followed a `discard` may have been a function's only `return`, and GLSL demands one.
    if has_cut {
        add_missing_return(shader)?;
    }
    shader.find(Kind::Switch).into_iter().try_for_each(|switch| prune_switch(shader, switch))
}

/// Returns whether some statement was never reached.
fn prune_block(shader: &mut Shader, block: NodeId) -> bool {
    // A later `case` can use what an unreached statement declares.
    let is_switch = shader.parent(block).is_some_and(|parent| shader.op(parent) == Op::Switch);
    let mut is_reached = true;
    let mut has_cut = false;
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
        has_cut |= !is_reached;
        is_reached &= !op.leaves();
        is_kept
    });
    has_cut
}

/// Labels at the end lead nowhere. They can only go if no `default` before them would take their
/// values.
fn prune_switch(shader: &mut Shader, switch: NodeId) -> Result<()> {
    let [selector, body] = shader.operands(switch);
    let statements = shader.children(body);
    let end = statements
        .iter()
        .rposition(|&statement| !shader.op(statement).is_label())
        .map_or(0, |last| last + 1);
    let count = statements.len();
    let has_default = statements[..end].iter().any(|&it| shader.op(it) == Op::Default);
    if end == 0 {
        let effects = has_side_effects(shader, selector).then(|| shader.take(selector));
        let rest = block(shader, effects)?;
        shader.replace(switch, rest);
    } else if has_default && end < count {
        let leave = shader.build(Op::Jump(crate::tree::Jump::Break), [])?;
        shader.push_child(body, leave);
    } else {
        shader.splice(body, end..count, []);
    }
    Ok(())
}
