//! Android and NVIDIA drivers do not clamp `gl_PointSize` to the range that they report.
//!
//! At exit, `gl_PointSize = clamp(gl_PointSize, 1.0, 1023.0);`

use crate::diagnostic::Result;
use crate::dialect::Limit;
use crate::tree::{BuiltinVariable, Shader};
use crate::tree_util::{adjust_vertex_output, statements};

/// Clamps the size to the shader's limits, if it uses the size. `shader` must be the last stage
/// before rasterising.
///
/// # Errors
/// If the shader has no `main`.
pub fn clamp_point_size(shader: &mut Shader) -> Result<()> {
    if !shader.uses(BuiltinVariable::PointSize) {
        return Ok(());
    }
    let min = shader.limits[Limit::MinPointSize] as f32;
    let max = shader.limits[Limit::MaxPointSize] as f32;
    let size = shader.builtin(BuiltinVariable::PointSize);
    let clamp = statements!(shader, "$size = clamp($size, $min, $max);", size, min, max)?;
    adjust_vertex_output(shader, size, clamp)
}
