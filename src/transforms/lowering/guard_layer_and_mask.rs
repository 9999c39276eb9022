//! Lets the host switch off `gl_Layer` and `gl_SampleMask`.
//!
//! OpenGL ignores the layer when the target has no layers, and the mask when it has one sample.
//! Vulkan heeds both. So each vertex ends with `if (cf_not_layered) gl_Layer = 0;`, and each
//! fragment with `if (cf_single_sampled) gl_SampleMask[0] = -1;`.

use crate::diagnostic::Result;
use crate::dialect::{Api, Stage};
use crate::tree::{BuiltinVariable, Shader, Storage, Type};
use crate::tree_util::{adjust_vertex_output, declare_uniform, statements};

/// Guards those of the two that a shader for OpenGL writes.
///
/// # Errors
/// If it has no `main`.
pub fn guard_layer_and_mask(shader: &mut Shader) -> Result<()> {
    if shader.dialect.api != Api::OpenGl {
        return Ok(());
    }
    if shader.stage() == Stage::Fragment {
        guard(
            shader,
            BuiltinVariable::SampleMask,
            "single_sampled",
            "if ($is_off) $output[0] = -1;",
        )
    } else {
        guard(shader, BuiltinVariable::Layer, "not_layered", "if ($is_off) $output = 0;")
    }
}

/// If the shader has the output `builtin`, ends it with `text`, which tests `uniform`.
fn guard(shader: &mut Shader, builtin: BuiltinVariable, uniform: &str, text: &str) -> Result<()> {
    let Some(output) = shader.find_builtin(builtin) else { return Ok(()) };
    if shader[output].storage != Storage::Out || !shader.uses(builtin) {
        return Ok(());
    }
    let is_off = declare_uniform(shader, uniform, Type::BOOL)?;
    let guard = statements!(shader, text, is_off, output)?;
    adjust_vertex_output(shader, output, guard)
}
