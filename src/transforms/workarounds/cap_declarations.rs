//! PowerVR's driver crashes on too many declared outputs or uniform blocks, whether the shader uses
//! them or not.
//!
//! This changes nothing, and rejects such a shader.

use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Limit;
use crate::interface::{element_count, per_vertex_type};
use crate::tree::{Shader, Storage};

const MOST_OUTPUT_COMPONENTS: u64 = 1024;

/// Counts what is declared.
///
/// # Errors
/// At the declaration that passes 1024 output components, or [`Limit::MaxUniformBlocks`].
pub fn cap_declarations(shader: &mut Shader) -> Result<()> {
    let types = &shader.types;
    let mut components = 0_u64;
    let mut blocks = 0_usize;
    for (id, _) in shader.globals() {
        let variable = &shader[id];
        if variable.storage == Storage::Out && shader.stage().is_pre_rasterization() {
            let ty = per_vertex_type(shader, variable);
            components = components.saturating_add(types.components(ty));
            if components > MOST_OUTPUT_COMPONENTS {
                let message = format!(
                    "this driver accepts outputs of at most {MOST_OUTPUT_COMPONENTS} components \
                     in all"
                );
                return Err(Diagnostic::error(variable.span, message));
            }
        } else if variable.storage == Storage::Uniform && types.block(variable.ty).is_some() {
            blocks = blocks.saturating_add(element_count(types, variable.ty) as usize);
            let message = "too many uniform blocks are declared";
            shader.limits.check(blocks, Limit::MaxUniformBlocks, variable.span, message)?;
        }
    }
    Ok(())
}
