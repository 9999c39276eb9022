//! FXC has no `continue` inside a `switch`.
//!
//! `switch (x) { case 0: continue; }` becomes
//! `switch (x) { case 0: t = true; break; } if (t) continue;`

use crate::diagnostic::Result;
use crate::tree::{Kind, Shader};
use crate::tree_util::break_before_continuing;

/// Leaves each `switch` by a `break` first.
pub fn continue_after_switches(shader: &mut Shader) -> Result<()> {
    break_before_continuing(shader, shader.find(Kind::Switch))
}
