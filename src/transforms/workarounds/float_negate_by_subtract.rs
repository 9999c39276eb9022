//! Before macOS 10.12, the driver for Intel gets the negation of a `float` wrong.
//!
//! `-x` becomes `0.0 - x`, which for a zero is never negative. `-0.0 - x` would be exact, but
//! compilers make `-x` of it.

use crate::diagnostic::Result;
use crate::tree::Shader;
use crate::tree_util::rewrite;

/// Replaces each negation of `float`s.
pub fn float_negate_by_subtract(shader: &mut Shader) -> Result<()> {
    rewrite!(shader, "-$x: genFType => 0.0 - $x;")
}
