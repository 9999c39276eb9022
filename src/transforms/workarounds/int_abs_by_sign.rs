//! Apple's driver for Intel gets `abs` of an `int` wrong in vertex shaders.
//!
//! `abs(i)` becomes `i * sign(i)`.

use crate::diagnostic::Result;
use crate::tree::Shader;
use crate::tree_util::rewrite;

/// Replaces each `abs` of a scalar `int`, in a vertex shader.
pub fn int_abs_by_sign(shader: &mut Shader) -> Result<()> {
    rewrite!(shader, "abs($i: int) if vertex => $i * sign($i);")
}
