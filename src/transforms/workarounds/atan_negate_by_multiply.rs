//! Intel's drivers mistake a negated second argument of `atan` for an integer.
//!
//! `atan(y, -x)` becomes `atan(y, -1.0 * x)`.

use crate::diagnostic::Result;
use crate::tree::Shader;
use crate::tree_util::rewrite;

/// Replaces each such negation.
pub fn atan_negate_by_multiply(shader: &mut Shader) -> Result<()> {
    rewrite!(shader, "atan($y, -$x: genFType) => atan($y, -1.0 * $x);")
}
