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
    let (builtin, switch, text) = match shader.stage() {
        Stage::Fragment => {
            (BuiltinVariable::SampleMask, "single_sampled", "if ($is_off) $output[0] = -1;")
        }
        _ => (BuiltinVariable::Layer, "not_layered", "if ($is_off) $output = 0;"),
    };
    let output = shader
        .find_builtin(builtin)
        .filter(|&id| shader[id].storage == Storage::Out && shader.uses(builtin));
    let Some(output) = output.filter(|_| shader.dialect.api == Api::OpenGl) else { return Ok(()) };
    let is_off = declare_uniform(shader, switch, Type::BOOL)?;
    let guard = statements!(shader, text, is_off, output)?;
    adjust_vertex_output(shader, output, guard)
}
