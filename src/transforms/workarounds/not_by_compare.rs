//! Qualcomm's driver for OpenGL gets `!` wrong. On Intel's for Windows, it is the comparison that
//! is wrong.
//!
//! `!b` becomes `b == false`.

use crate::diagnostic::Result;
use crate::tree::Shader;
use crate::tree_util::rewrite;

/// Replaces each `!`.
pub fn not_by_compare(shader: &mut Shader) -> Result<()> {
    rewrite!(shader, "!$b => $b == false;")
}
