//! On Haswell and Broadwell, older drivers for Direct3D get the negation of an integer wrong.
//!
//! `-i` becomes `~i + 1`.

use crate::diagnostic::Result;
use crate::tree::Shader;
use crate::tree_util::rewrite;

/// Replaces each negation of `int`s. The target must have `~`.
pub fn int_negate_by_not(shader: &mut Shader) -> Result<()> {
    rewrite!(shader, "-$i: genIType => ~$i + 1;")
}
