//! Lets the host flip the picture, or turn it by quarters, from one draw to the next.
//!
//! At exit,
//! `gl_Position.xy = (u.z != 0.0 ? gl_Position.yx : gl_Position.xy) * (1.0 - 2.0 * u.xy);`
//!
//! `u` is the uniform `positionFlip`. Each of its parts is 0 or 1: `z` swaps the axes, and then `x`
//! and `y` flip one each.

use super::capture_position::adjust_position;
use crate::diagnostic::Result;
use crate::tree::{Shader, Type};
use crate::tree_util::{declare_uniform, statements};

/// Adds the adjustment. `shader` must be the last stage before rasterising.
///
/// # Errors
/// If the shader has no `main`.
pub fn flip_and_rotate_position(shader: &mut Shader) -> Result<()> {
    adjust_position(shader, |shader| {
        let flip = declare_uniform(shader, "positionFlip", Type::VEC3)?;
        let text = "gl_Position.xy =
            ($flip.z != 0.0 ? gl_Position.yx : gl_Position.xy) * (1.0 - 2.0 * $flip.xy);";
        statements!(shader, text, flip)
    })
}
