//! Before macOS 10.11, `do` loops can hang. FXC drops the code of one whose body always returns.
//!
//! `do b while (c);` becomes
//! `bool again = false; while (true) { if (again) { if (!c) break; } again = true; b }`.
//! The test stands first, so that `continue` reaches it.

use crate::diagnostic::Result;
use crate::tree::{Kind, LoopKind, NodeId, Op, Shader};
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
    let loops = shader.find_where(Kind::Loop, |node| is_do_while(shader, node));
    rewrite(shader, loops)
}

/// Rewrites each `do` loop that holds a `return`.
pub fn returning_do_to_while(shader: &mut Shader) -> Result<()> {
    let is_return = |node| shader.op(node) == Op::Return;
    let loops = shader.find_where(Kind::Loop, |node| {
        is_do_while(shader, node) && shader.descendants(node).any(is_return)
    });
    rewrite(shader, loops)
}

fn is_do_while(shader: &Shader, node: NodeId) -> bool {
    shader.op(node) == Op::Loop(LoopKind::DoWhile)
}

fn rewrite(shader: &mut Shader, loops: Vec<NodeId>) -> Result<()> {
    for node in loops {
        let [_, condition, _, body] = shader.take_operands(node);
        let new = statement!(shader, LOOP, condition, body)?;
        shader.replace(node, new);
    }
    Ok(())
}
