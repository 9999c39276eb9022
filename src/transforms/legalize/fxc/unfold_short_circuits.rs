//! FXC evaluates both operands of `&&` and `||`.
//!
//! `a && f()` becomes `t = a; if (t) t = f();`, once the sequences are flattened.

use crate::diagnostic::Result;
use crate::transforms::legalize::find_rare;
use crate::tree::{BinaryOp, Op, Shader};
use crate::tree_util::has_side_effects;

/// Makes a sequence of each right operand that has side effects.
pub fn unfold_short_circuits(shader: &mut Shader) -> Result<()> {
    let has_effect =
        |node| shader.children(node).get(1).is_some_and(|&it| has_side_effects(shader, it));
    for node in find_rare(shader, [BinaryOp::And, BinaryOp::Or], has_effect) {
        let [_, right] = shader.operands(node);
        shader.wrap(right, |shader, right| shader.build(Op::Sequence, [right]))?;
    }
    Ok(())
}
