//! The driver of macOS for AMD gets `ldexp` with a negated exponent wrong.
//!
//! `ldexp(a, -n)` becomes `ldexp(a, n * -1)`.

use crate::diagnostic::Result;
use crate::tree::Shader;
use crate::tree_util::rewrite;

/// Replaces each such negation.
pub fn ldexp_negate_by_multiply(shader: &mut Shader) -> Result<()> {
    rewrite!(shader, "ldexp($a, -$n) => ldexp($a, $n * -1);")
}
