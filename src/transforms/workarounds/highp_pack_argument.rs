//! Adreno gets `packUnorm4x8` wrong unless its argument is `highp`.
//!
//! `packUnorm4x8(v)` becomes `pack(v)`, whose parameter is a `highp` copy.

use crate::diagnostic::Result;
use crate::tree::Shader;
use crate::tree_util::rewrite;

/// Raises each argument of a lower precision.
pub fn highp_pack_argument(shader: &mut Shader) -> Result<()> {
    rewrite!(
        shader,
        "highp uint pack(highp vec4 v) { return packUnorm4x8(v); }
        packUnorm4x8($v: lowp|mediump) => pack($v);"
    )
}
