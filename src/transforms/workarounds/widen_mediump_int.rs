//! On Mali-G71, a `mediump int` is inexact beyond ±2048.
//!
//! `mediump int i;` becomes `highp int i;`. Uniforms must match across stages, so all stages need
//! this, or none.

use crate::diagnostic::Result;
use crate::dialect::Limit;
use crate::tree::{Precision, Shader};
use crate::tree_util::change_precisions;

/// Raises the precision of every integer that the shader declares, if all stages have `highp`.
pub fn widen_mediump_int(shader: &mut Shader) -> Result<()> {
    if !shader.dialect.version.is_es() || shader.limits[Limit::FragmentPrecisionHigh] == 0 {
        return Ok(());
    }
    shader.properties.int_precision = Precision::High;
    change_precisions(shader, |shader, ty, precision| {
        if shader.types.innermost(ty).is_integer() { Precision::High } else { precision }
    })
}
