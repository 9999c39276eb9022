//! Keeps the planes of `GL_ANGLE_shader_pixel_local_storage` in colour attachments, which
//! framebuffer fetch reads.
//!
//! `layout(binding = 1, rgba8) uniform pixelLocalANGLE p;` becomes
//! `layout(location = 6) inout vec4 cf_plane1;`. The planes count down from the last attachment.

use super::planes::{Plane, hold_planes_in_globals};
use crate::diagnostic::Result;
use crate::dialect::Limit;
use crate::tree::{LayoutKey, Precision, Shader, StaticUse, Storage, Variable};
use crate::tree_util::{declare_global, expression, run_at_end_of_main, run_at_start_of_main};

/// Loads every plane as `main` starts. It stores even the untouched ones at exit, since an
/// attachment that is not written may become undefined.
///
/// # Errors
/// If the outputs leave no attachment for a plane, or the shader has no `main`.
pub fn pls_to_fetch(shader: &mut Shader) -> Result<()> {
    let planes = hold_planes_in_globals(shader)?;
    if planes.is_empty() {
        return Ok(());
    }
    let taken = locate_outputs(shader);
    let mut loads = Vec::new();
    let mut stores = Vec::new();
    for plane in planes {
        let name = shader.names.intern(&plane.name());
        let ty = shader[plane.value].ty;
        let mut color = Variable::internal(name, ty, Precision::None, Storage::InOut);
        color.static_use = StaticUse::NAMED;
        color.span = plane.span;
        color.layout.set(LayoutKey::Location, location(shader, &plane, taken)?);
        let color = declare_global(shader, color, None)?;
        loads.push(expression!(shader, "$store($color)", store = plane.store(shader)?, color)?);
        stores.push(expression!(shader, "$color = $value", color, value = plane.value)?);
    }
    run_at_start_of_main(shader, loads)?;
    run_at_end_of_main(shader, stores)
}

/// States the location of a lone output. Returns how many attachments the outputs reach.
fn locate_outputs(shader: &mut Shader) -> u32 {
    let mut taken = 0;
    for (id, _) in Vec::from_iter(shader.globals()) {
        if matches!(shader[id].storage, Storage::Out | Storage::InOut) {
            let first = shader[id].layout.get(LayoutKey::Location).unwrap_or(0);
            shader[id].layout.set(LayoutKey::Location, first);
            let count = shader.types.array_length(shader[id].ty).unwrap_or(1);
            taken = first.saturating_add(count).max(taken);
        }
    }
    taken
}

fn location(shader: &Shader, plane: &Plane, taken: u32) -> Result<u32> {
    const ATTACHMENTS: Limit = Limit::MaxCombinedDrawBuffersAndPixelLocalStoragePlanes;
    let needed = taken as usize + plane.binding as usize + 1;
    let message = "the outputs leave no attachment for this plane";
    shader.limits.check(needed, ATTACHMENTS, plane.span, message)?;
    Ok(shader.limits.count(ATTACHMENTS) as u32 - 1 - plane.binding)
}
