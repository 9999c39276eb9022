//! NVIDIA's 331 series gets `pow` with a constant exponent wrong.
//!
//! `pow(x, 2.5)` becomes `exp2(2.5 * log2(x))`.

use crate::diagnostic::Result;
use crate::tree::Shader;
use crate::tree_util::rewrite;

/// Replaces each `pow` with a constant exponent.
pub fn pow_by_exp2(shader: &mut Shader) -> Result<()> {
    rewrite!(shader, "pow($x, $k: const) => exp2($k * log2($x));")
}
