//! Before macOS 10.11, `do` loops can hang.
//!
//! `do b while (c);` becomes
//! `bool again = false; while (true) { if (again) { if (!c) break; } again = true; b }`.
//! The test stands first, so that `continue` reaches it.

use crate::diagnostic::Result;
use crate::tree::{Kind, LoopKind, Op, Shader};
use crate::tree_util::statement;

const LOOP: &str = "
    bool again = false;
    while (true) {
        if (again) { if (!$condition) break; }
        again = true;
        $body;
    }";

/// Rewrites each `do` loop.
pub fn do_while_to_while(shader: &mut Shader) -> Result<()> {
    let is_do_while = |node| shader.op(node) == Op::Loop(LoopKind::DoWhile);
    for node in shader.find_where(Kind::Loop, is_do_while) {
        let [_, condition, _, body] = shader.take_operands(node);
        let new = statement!(shader, LOOP, condition, body)?;
        shader.replace(node, new);
    }
    Ok(())
}
