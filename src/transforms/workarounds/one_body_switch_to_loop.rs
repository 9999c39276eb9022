//! FXC miscompiles a `switch` whose labels all lead to one body.
//!
//! `switch (i) { case 1: default: b }` becomes `do { b } while (false);`, where `break` still
//! leaves. A `continue` would now only end that loop, so it sets a flag that is tested afterwards,
//! and breaks.

use crate::diagnostic::Result;
use crate::tree::{Kind, NodeId, Op, Shader};
use crate::tree_util::{block, defer_continues, has_side_effects, statement};

/// Rewrites each such `switch`. One without `default` has a second, empty body, and stays.
pub fn one_body_switch_to_loop(shader: &mut Shader) -> Result<()> {
    for switch in shader.find_where(Kind::Switch, |switch| has_one_body(shader, switch)) {
        let [selector, body] = shader.take_operands(switch);
        let mut statements = Vec::new();
        if has_side_effects(shader, selector.id()) {
            statements.push(selector);
        }
        shader.retain_children(body.id(), |shader, statement| !shader.op(statement).is_label());
        let afterwards = defer_continues(shader, body.id(), &mut statements)?;
        let body = shader.take_children(body.id());
        statements.push(statement!(shader, "do { $body; } while (false);", body)?);
        statements.extend(afterwards);
        let new = block(shader, statements)?;
        shader.replace(switch, new);
    }
    Ok(())
}

/// Whether all labels of `switch` stand at its start, and `default` is among them.
fn has_one_body(shader: &Shader, switch: NodeId) -> bool {
    let [_, body] = shader.operands(switch);
    let statements = shader.children(body);
    let is_label = |&statement: &NodeId| shader.op(statement).is_label();
    let (labels, rest) =
        statements.split_at(statements.iter().take_while(|it| is_label(it)).count());
    labels.iter().any(|&label| shader.op(label) == Op::Default) && !rest.iter().any(is_label)
}
