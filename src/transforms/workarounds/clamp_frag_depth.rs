//! NVIDIA's drivers do not clamp `gl_FragDepth` for a floating-point depth buffer.
//!
//! At exit, `gl_FragDepth = clamp(gl_FragDepth, 0.0, 1.0);`

use crate::diagnostic::Result;
use crate::tree::{BuiltinVariable, Shader};
use crate::tree_util::{run_at_end_of_main, statement};

/// Clamps the depth, if the shader uses it.
///
/// # Errors
/// If the shader has no `main`.
pub fn clamp_frag_depth(shader: &mut Shader) -> Result<()> {
    if !shader.uses(BuiltinVariable::FragDepth) {
        return Ok(());
    }
    let clamp = statement!(shader, "gl_FragDepth = clamp(gl_FragDepth, 0.0, 1.0);")?;
    run_at_end_of_main(shader, clamp)
}
