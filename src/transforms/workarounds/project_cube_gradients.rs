//! Apple's GPUs treat the gradients of a cube lookup as if they already lay on the cube's face.
//!
//! `textureGrad(s, P, dx, dy)` becomes `textureGrad(s, P, project(P, dx), project(P, dy))`.

use crate::diagnostic::Result;
use crate::tree::Shader;
use crate::tree_util::rewrite;

/// Projects the gradients of each lookup in a cube. On other GPUs that changes the level of detail.
pub fn project_cube_gradients(shader: &mut Shader) -> Result<()> {
    rewrite!(shader, include_str!("../../../shaders/workarounds/project_cube_gradients.rules"))
}
