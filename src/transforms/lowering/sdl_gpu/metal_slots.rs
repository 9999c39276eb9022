//! Moves each resource to the index at which SDL sets it in Metal's argument tables.
//!
//! The textures are the sampled ones, the read-only ones, and then the written ones. A sampler has
//! the index of its texture. The buffers are the uniform ones, the read-only ones, and then the
//! written ones. Resources that the code does not use count too.

use super::kinds::group;
use crate::diagnostic::{Diagnostic, Result};
use crate::interface::{MetalSlot, MetalTable, Reflection, SdlGpuKind, SdlGpuShader};
use crate::transforms::lowering::assign_bindings::SAMPLER_DISTANCE;
use crate::tree::{Holds, Kind, LayoutKey, Shader, VariableId};

/// Renumbers the slots of a shader that is bound for SDL, here and in `reflection`.
///
/// # Errors
/// If it needs the sizes of its buffers, which SDL does not pass.
pub fn sdl_gpu_metal_slots(shader: &mut Shader, reflection: &mut Reflection) -> Result<()> {
    reject_runtime_lengths(shader)?;
    let stage = shader.stage();
    let Some(counts) = reflection.sdl_gpu.iter().find(|it| it.stage == stage) else {
        return Ok(());
    };
    let globals: Vec<VariableId> = shader.globals().map(|(id, _)| id).collect();
    for slot in reflection.metal_slots.iter_mut().filter(|slot| slot.stage == stage) {
        slot.index = index(counts, slot);
        for &id in &globals {
            let layout = &mut shader[id].layout;
            let is_bound_there = layout.set_and_binding() == Some((slot.group, slot.binding));
            if is_bound_there && layout.has(LayoutKey::MetalSlot) {
                layout.set(LayoutKey::MetalSlot, slot.index);
            }
        }
    }
    Ok(())
}

fn index(counts: &SdlGpuShader, slot: &MetalSlot) -> u32 {
    let is_with = |kind| slot.group == group(counts.stage, kind);
    let binding = slot.binding;
    let read_textures = counts.num_samplers + counts.num_storage_textures;
    match slot.table {
        MetalTable::Sampler => binding - SAMPLER_DISTANCE,
        MetalTable::Texture if is_with(SdlGpuKind::Sampler) => binding,
        MetalTable::Texture => read_textures + binding,
        MetalTable::Buffer if is_with(SdlGpuKind::UniformBuffer) => binding,
        MetalTable::Buffer if is_with(SdlGpuKind::StorageBuffer) => {
            counts.num_uniform_buffers + (binding - read_textures)
        }
        MetalTable::Buffer => {
            let earlier = counts.num_uniform_buffers + counts.num_storage_buffers;
            earlier + (binding - counts.num_readwrite_storage_textures)
        }
    }
}

fn reject_runtime_lengths(shader: &Shader) -> Result<()> {
    for length in shader.find(Kind::Length) {
        let [array] = shader.operands(length);
        if shader.types.holds(shader.ty(array)).contains(Holds::UNSIZED) {
            let message = "SDL does not tell a shader of MSL how long this array is";
            let advice = "pass its length in a uniform. `--harden` needs the length too";
            return Err(Diagnostic::error(shader.span(array), message).with_note(advice));
        }
    }
    Ok(())
}
