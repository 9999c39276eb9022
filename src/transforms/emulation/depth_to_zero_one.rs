//! Converts OpenGL's clip space, where depth runs from -w to w, to that of the other APIs, where it
//! runs from 0 to w.
//!
//! At exit, `gl_Position.z = (gl_Position.z + gl_Position.w) * 0.5;`

use super::capture_position::adjust_position;
use crate::diagnostic::Result;
use crate::tree::Shader;
use crate::tree_util::statements;

/// Converts the depth. `shader` must be the last stage before rasterising.
///
/// # Errors
/// If the shader has no `main`.
pub fn depth_to_zero_one(shader: &mut Shader) -> Result<()> {
    adjust_position(shader, |shader| {
        statements!(shader, "gl_Position.z = (gl_Position.z + gl_Position.w) * 0.5;")
    })
}
