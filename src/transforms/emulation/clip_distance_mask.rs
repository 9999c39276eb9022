//! Emulates `glDisable(GL_CLIP_DISTANCE0 + i)`. Vulkan has no such switch, and Qualcomm's driver
//! ignores it.
//!
//! At exit, `if ((disabledClipDistances & 1) != 0) gl_ClipDistance[0] = 0.0;` and so on.

use crate::diagnostic::Result;
use crate::tree::{BuiltinVariable, Shader, Type};
use crate::tree_util::{adjust_vertex_output, declare_uniform, statement};

/// Masks the distances. `shader` must be the last stage before rasterising.
///
/// # Errors
/// If the shader has no `main`.
pub fn clip_distance_mask(shader: &mut Shader) -> Result<()> {
    if !shader.uses(BuiltinVariable::ClipDistance) {
        return Ok(());
    }
    let distances = shader.builtin(BuiltinVariable::ClipDistance);
    let mask = declare_uniform(shader, "disabledClipDistances", Type::INT)?;
    let count = shader.types.components(shader[distances].ty).min(i32::BITS.into()) as i32;
    let text = "if (($mask & 1 << $i) != 0) gl_ClipDistance[$i] = 0.0;";
    let mut stores = Vec::new();
    for i in 0..count {
        stores.push(statement!(shader, text, mask, i)?);
    }
    adjust_vertex_output(shader, distances, stores)
}
