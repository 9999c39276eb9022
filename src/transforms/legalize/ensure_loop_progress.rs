//! Gives each loop a counter that ends it, for a target whose compilers assume that loops end.
//!
//! `while (c) { s; }` becomes `uint n = 0u; while (c) { n++; if (n == 0xFFFFFFFFu) break; s; }`
//!
//! From an endless loop, such a compiler may conclude anything, and remove the checks around it.

use crate::diagnostic::Result;
use crate::tree::{BinaryOp, Jump, Kind, Known, NodeId, Op, Shader, Type, Value};
use crate::tree_util::{block, has_side_effects, may_disturb, own_jumps, statements, temporary};

/// Rewrites each loop but those that count between constants.
pub fn ensure_loop_progress(shader: &mut Shader) -> Result<()> {
    let is_bounded = |node| shader.constant_trip_count(node).is_some();
    add_counters(shader, shader.find_where(Kind::Loop, |node| !is_bounded(node)))
}

/// Rewrites only the loops that plainly never end once they start, which DXC and FXC reject.
pub fn bound_endless_loops(shader: &mut Shader) -> Result<()> {
    add_counters(shader, shader.find_where(Kind::Loop, |node| is_endless(shader, node)))
}

fn is_endless(shader: &Shader, node: NodeId) -> bool {
    let [_, condition, step, body] = shader.operands(node);
    let is_always_true =
        condition == NodeId::NONE || shader.constant(condition) == Some(&[Value::Bool(true)]);
    let never_changes = || {
        let mut code = [step, body].into_iter().filter(|&it| it != NodeId::NONE);
        shader.constant(condition).is_none()
            && !code.any(|it| may_disturb(shader, it, condition))
            && !has_side_effects(shader, condition)
    };
    (is_always_true
        || step != NodeId::NONE && adds_zero_by_default(shader, step)
        || never_changes())
        && own_jumps(shader, body, Jump::Break).is_empty()
        && !shader.descendants(body).any(|it| shader.op(it) == Op::Return)
}

/// Whether `step` adds a specialisation constant that is 0 unless the host sets it.
fn adds_zero_by_default(shader: &Shader, step: NodeId) -> bool {
    let (Op::Assign(Some(BinaryOp::Add)), &[_, amount]) = (shader.op(step), shader.children(step))
    else {
        return false;
    };
    shader.symbol(amount).is_some_and(|id| match shader[id].known {
        Known::Specialized(default) => shader.values(default, shader[id].ty)[0].bits() == 0,
        _ => false,
    })
}

fn add_counters(shader: &mut Shader, loops: Vec<NodeId>) -> Result<()> {
    for node in loops {
        let zero = shader.literal(Type::UINT, &[Value::Uint(0)]);
        let (counter, declaration) = temporary(shader, zero)?;
        // Mesa takes a counter that must wrap round to 0 for one that is there from the start.
        let check =
            statements!(shader, "$counter++; if ($counter == 0xFFFFFFFFu) break;", counter)?;
        let [_, _, _, body] = shader.operands(node);
        shader.splice(body, 0..0, check);
        shader.wrap(node, |shader, node| block(shader, [declaration, node]))?;
    }
    Ok(())
}
