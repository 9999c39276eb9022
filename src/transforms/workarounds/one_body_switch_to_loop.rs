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
    for switch in
        shader.find_where(Kind::Switch, |switch| has_one_body(shader, shader.children(switch)[1]))
    {
        let [selector, body] = shader.take_operands(switch);
        let mut statements =
            Vec::from_iter(has_side_effects(shader, selector.id()).then_some(selector));
        shader.retain_children(body.id(), |shader, statement| !shader.op(statement).is_label());
        let afterwards = defer_continues(shader, body.id(), &mut statements)?;
        statements.push(statement!(
            shader,
            "do { $body; } while (false);",
            body = shader.take_children(body.id())
        )?);
        let new = block(shader, statements.into_iter().chain(afterwards))?;
        shader.replace(switch, new);
    }
    Ok(())
}

fn has_one_body(shader: &Shader, body: NodeId) -> bool {
    let ops = || shader.children(body).iter().map(|&statement| shader.op(statement));
    ops().any(|op| op == Op::Default) && !ops().skip_while(|op| op.is_label()).any(Op::is_label)
}
