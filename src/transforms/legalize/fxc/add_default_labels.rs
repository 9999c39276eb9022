//! FXC runs the only case of a `switch` whatever the selector is, if it knows bounds for that.
//!
//! `switch (x & 3) { case 1: b }` becomes `switch (x & 3) { case 1: b break; default: break; }`

use crate::diagnostic::Result;
use crate::tree::{Jump, Kind, Op, Shader};

/// Gives a `default` to each `switch` that has one label, and not that one.
pub fn add_default_labels(shader: &mut Shader) -> Result<()> {
    for switch in shader.find(Kind::Switch) {
        let [_, body] = shader.operands(switch);
        let mut statements = shader.children(body).iter().map(|&statement| shader.op(statement));
        if !statements.clone().filter(|op| op.is_label()).eq([Op::Case]) {
            continue;
        }
        let is_ended = statements.next_back().is_some_and(Op::leaves);
        let added = [Op::Jump(Jump::Break), Op::Default, Op::Jump(Jump::Break)];
        for &op in &added[usize::from(is_ended)..] {
            let statement = shader.build(op, [])?;
            shader.push_child(body, statement);
        }
    }
    Ok(())
}
