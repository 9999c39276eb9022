//! Emulates the upper left origin of `glClipControl`, which Qualcomm's driver before 490 gets
//! wrong.
//!
//! At exit, `gl_Position.y *= 1.0 - 2.0 * clipOrigin;`. The uniform is 1 for upper left.

use super::capture_position::adjust_position;
use crate::diagnostic::Result;
use crate::tree::{Shader, Type};
use crate::tree_util::{declare_uniform, statements};

/// Adds the flip. `shader` must be the last stage before rasterising.
///
/// # Errors
/// If the shader has no `main`.
pub fn clip_origin_uniform(shader: &mut Shader) -> Result<()> {
    adjust_position(shader, |shader| {
        let origin = declare_uniform(shader, "clipOrigin", Type::FLOAT)?;
        statements!(shader, "gl_Position.y *= 1.0 - 2.0 * $origin;", origin)
    })
}
