//! Turns the picture upside down, for a shader whose clip space has y the other way.
//!
//! At exit, `gl_Position.y = -gl_Position.y;`.

use crate::diagnostic::Result;
use crate::tree::{BuiltinVariable, Shader};
use crate::tree_util::{adjust_vertex_output, statements};

/// Adds the flip, which transform feedback sees too. `shader` must be the last stage before
/// rasterising.
///
/// # Errors
/// If the shader has no `main`.
pub fn invert_y(shader: &mut Shader) -> Result<()> {
    let Some(position) = shader.find_builtin(BuiltinVariable::Position) else { return Ok(()) };
    let flip = statements!(shader, "gl_Position.y = -gl_Position.y;")?;
    adjust_vertex_output(shader, position, flip)
}
