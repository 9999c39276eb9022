//! Apple's driver for Intel miscompiles the simple conditions of `for` and `while`.
//!
//! `while (c)` becomes `while (c && true)`. It runs after all folding.

use crate::diagnostic::Result;
use crate::tree::{BinaryOp, Kind, LoopKind, Op, Shader};
use crate::tree_util::boolean;

/// Extends each condition.
pub fn loop_and_true(shader: &mut Shader) -> Result<()> {
    let tests_first = |node| shader.op(node) != Op::Loop(LoopKind::DoWhile);
    for node in shader.find_where(Kind::Loop, tests_first) {
        if let Some(condition) = shader.children(node)[1].present() {
            let yes = boolean(shader, true);
            shader.wrap(condition, |shader, condition| {
                shader.build(Op::Binary(BinaryOp::And), [condition, yes])
            })?;
        }
    }
    Ok(())
}
