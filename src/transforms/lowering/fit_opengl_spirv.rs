//! Fits OpenGL's GLSL to what `GL_ARB_gl_spirv` leaves of it.
//!
//! - `gl_FragColor`, `shadow2D` and their like go as they do for modern GLSL
//! - a storage block that states no layout gets `std430`, as from glslang
//! - a function that takes an image or a counter is copied for each that it is called with

use super::{Descriptors, drop_unused_opaques, specialise_opaque_calls};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Api, Version};
use crate::interface::reject_aliased_attributes;
use crate::transforms::retarget::retarget_dialect;
use crate::tree::{Holds, LayoutGroup, LayoutKey, Shader, Storage, Variable, VariableId};
use crate::tree_util::globals_of;

/// Rewrites one stage.
///
/// # Errors
/// If it is in Vulkan's GLSL, or the host could not find one of its uniforms or blocks.
pub fn fit_opengl_spirv(shader: &mut Shader) -> Result<()> {
    if shader.dialect.api == Api::Vulkan {
        let message = "Vulkan's GLSL cannot be compiled to SPIR-V for OpenGL";
        return Err(Diagnostic::error(Span::NONE, message));
    }
    reject_aliased_attributes(shader)?;
    for (id, _) in shader.globals() {
        require_number(shader, &shader[id])?;
    }
    let buffers: Vec<VariableId> = globals_of(shader, Storage::Buffer).collect();
    for id in buffers {
        if shader[id].layout.choice(LayoutGroup::Packing).is_none() {
            shader[id].layout.set(LayoutKey::Std430, 0);
        }
    }
    retarget_dialect(shader, Version::gl(460))?;
    drop_unused_opaques(shader)?;
    specialise_opaque_calls(shader, Descriptors::Combined)
}

/// A sampler or an image needs neither number: it starts on unit 0.
fn require_number(shader: &Shader, variable: &Variable) -> Result<()> {
    if !matches!(variable.storage, Storage::Uniform | Storage::Buffer) {
        return Ok(());
    }
    let (key, flags) = if shader.types.block(variable.ty).is_some() {
        (LayoutKey::Binding, "`--amb` or `-fauto-bind-uniforms`")
    } else if !shader.types.holds(variable.ty).contains(Holds::OPAQUE) {
        (LayoutKey::Location, "`--aml` or `-fauto-map-locations`")
    } else {
        return Ok(());
    };
    if variable.layout.has(key) {
        return Ok(());
    }
    let message = format!("in SPIR-V for OpenGL, this needs a `{}`", key.name());
    Err(Diagnostic::error(variable.span, message).with_note(format!("state one, or pass {flags}")))
}
