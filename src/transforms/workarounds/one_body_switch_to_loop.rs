//! FXC miscompiles a `switch` whose labels all lead to one body.
//!
//! `switch (i) { case 1: default: b }` becomes `do { b } while (false);`, where `break` still
//! leaves. A `continue` would now only end that loop, so it sets a flag that is tested afterwards,
//! and breaks.

use crate::diagnostic::Result;
use crate::tree::{Kind, NodeId, Op, Shader};
use crate::tree_util::{
    block, break_before_continuing, defer_continues, has_side_effects, statement,
};

/// Rewrites each such `switch`. One without `default` has a second, empty body, and stays.
pub fn one_body_switch_to_loop(shader: &mut Shader) -> Result<()> {
    // A `break` in one of these would not reach the new loop.
    let is_inner = |switch| shader.ancestors(switch).any(|outer| has_one_body(shader, outer));
    break_before_continuing(shader, shader.find_where(Kind::Switch, is_inner))?;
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

/// Whether `node` is a `switch` whose labels all stand at its start, with `default` among them.
fn has_one_body(shader: &Shader, node: NodeId) -> bool {
    let (Op::Switch, &[_, body]) = (shader.op(node), shader.children(node)) else { return false };
    let statements = shader.children(body);
    let is_label = |&statement: &NodeId| shader.op(statement).is_label();
    let (labels, rest) =
        statements.split_at(statements.iter().take_while(|it| is_label(it)).count());
    labels.iter().any(|&label| shader.op(label) == Op::Default) && !rest.iter().any(is_label)
}
