//! FXC loses a `return` in an inner loop, if it evaluates that loop while it compiles.
//!
//! `for (a) for (b) if (c) return;` becomes `for (a) [[dont_unroll]] for (b) if (c) return;`

use crate::diagnostic::Result;
use crate::tree::{Hint, HintKind, Kind, Op, Shader};

/// Gives the hint to all loops around each `return`, but the outermost.
pub fn keep_returning_loops(shader: &mut Shader) -> Result<()> {
    for node in shader.find(Kind::Return) {
        let is_loop = |&it: &_| matches!(shader.op(it), Op::Loop(_));
        let mut loops = Vec::from_iter(shader.ancestors(node).filter(is_loop));
        loops.pop();
        for inner in loops {
            shader.add_hint(inner, Hint { kind: HintKind::DontUnroll, number: 0 });
        }
    }
    Ok(())
}
