//! Gives each loop a counter that ends it, for a target whose compilers assume that loops end.
//!
//! `while (c) { s; }` becomes `uint n = 0u; while (c) { n++; if (n == 0u) break; s; }`
//!
//! From an endless loop, such a compiler may conclude anything, and remove the checks around it.

use crate::diagnostic::Result;
use crate::tree::{Kind, Shader, Type, Value};
use crate::tree_util::{block, statements, temporary};

/// Rewrites each loop but those that count between constants.
pub fn ensure_loop_progress(shader: &mut Shader) -> Result<()> {
    let is_bounded = |node| shader.constant_trip_count(node).is_some();
    for node in shader.find_where(Kind::Loop, |node| !is_bounded(node)) {
        let zero = shader.literal(Type::UINT, &[Value::Uint(0)]);
        let (counter, declaration) = temporary(shader, zero)?;
        let check = statements!(shader, "$counter++; if ($counter == 0u) break;", counter)?;
        let [_, _, _, body] = shader.operands(node);
        shader.splice(body, 0..0, check);
        shader.wrap(node, |shader, node| block(shader, [declaration, node]))?;
    }
    Ok(())
}
