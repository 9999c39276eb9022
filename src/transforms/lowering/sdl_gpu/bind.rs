//! Gives each stage its own default block, and binds its resources where SDL expects them.
//!
//! In a fragment shader, `uniform sampler2D map; uniform vec4 tint;` becomes
//! `layout(set = 2, binding = 0) uniform sampler2D map;` and a block at set 3, binding 0.
//!
//! A group holds its kinds one after the other, with no gaps. Within a kind, the default block
//! comes first, then the resources that state a binding, in its order, and then the others.

use std::slice;

use hashbrown::HashMap;

use super::kinds::{STAGES, group, kind_of, limit};
use crate::diagnostic::{Diagnostic, Report, Result, Span};
use crate::interface::{
    Layouts, Reflection, Rules, SdlGpuKind, SdlGpuResource, SdlGpuShader, Slot, Uniform,
};
use crate::target::SdlGpuFormat;
use crate::transforms::lowering::assign_bindings::{SAMPLER_DISTANCE, describe};
use crate::transforms::lowering::resources::{Resource, Resources};
use crate::transforms::lowering::{Bindings, Descriptors, gather_uniforms};
use crate::tree::Shader;

/// The bytes of a uniform buffer that SDL binds on Vulkan.
const UNIFORM_RANGE: u32 = 4096;

/// Binds the resources of a program. Its `reflection` lists those of each stage apart.
///
/// # Errors
/// If SDL lacks a stage or a kind of resource, or has too few slots.
pub fn bind_for_sdl_gpu(
    shaders: &mut [Shader],
    format: SdlGpuFormat,
    reflection: &mut Reflection,
) -> Result<(), Report> {
    let mut stages = Vec::new();
    for shader in &mut *shaders {
        let mut own = reflection.of_stage(shader.stage());
        gather_uniforms(slice::from_mut(shader), &mut own)?;
        bind_stage(shader, format, &mut own).map_err(|error| shader.report(error))?;
        stages.push(own);
    }
    if let [only] = &stages[..] {
        reflection.default_block.clone_from(&only.default_block);
    }
    reflection.host.initial_values = stages.iter().any(|own| own.host.initial_values);
    reflection.uniforms = joined(&mut stages, |own| &mut own.uniforms);
    reflection.uniform_blocks = joined(&mut stages, |own| &mut own.uniform_blocks);
    reflection.storage_blocks = joined(&mut stages, |own| &mut own.storage_blocks);
    reflection.samplers = joined(&mut stages, |own| &mut own.samplers);
    reflection.images = joined(&mut stages, |own| &mut own.images);
    reflection.atomic_counters = joined(&mut stages, |own| &mut own.atomic_counters);
    reflection.sdl_gpu = joined(&mut stages, |own| &mut own.sdl_gpu);
    share_initial_values(&mut reflection.uniforms);
    Ok(())
}

fn joined<T>(stages: &mut [Reflection], list: fn(&mut Reflection) -> &mut Vec<T>) -> Vec<T> {
    stages.iter_mut().flat_map(|own| std::mem::take(list(own))).collect()
}

/// One stage's initialiser holds for the others too (GLSL 4.60, 4.3.5).
fn share_initial_values(uniforms: &mut [Uniform]) {
    let initialized = uniforms.iter().filter(|uniform| !uniform.initial_value.is_empty());
    let values: HashMap<String, Vec<f64>> =
        initialized.map(|it| (it.name.clone(), it.initial_value.clone())).collect();
    for uniform in uniforms {
        if let Some(value) = values.get(&uniform.name) {
            uniform.initial_value.clone_from(value);
        }
    }
}

fn bind_stage(shader: &mut Shader, format: SdlGpuFormat, own: &mut Reflection) -> Result<()> {
    let stage = shader.stage();
    if !STAGES.contains(&stage) {
        return Err(Diagnostic::error(Span::NONE, format!("SDL has no {stage} shaders")));
    }
    // Each of SDL's bindings has one descriptor, even on Vulkan.
    let descriptors = Descriptors::Split { longest: u32::MAX };
    let mut resources =
        Resources::collect(slice::from_ref(shader), &Bindings::default(), descriptors);
    let mut listed: Vec<SdlGpuResource> = Vec::new();
    let mut next_bindings = [0; 4];
    for (kind, position) in in_slot_order(shader, &resources)? {
        let resource = &mut resources.list[position];
        let count = resource.count;
        let slot = listed.last().filter(|it| it.kind == kind).map_or(0, |it| it.slot + it.count);
        let (most, plural) = limit(kind);
        if count > most - slot {
            let message = format!("SDL has only {most} {plural} for each stage");
            return Err(Diagnostic::error(shader[resource.declarations[0].id].span, message));
        }
        let group = group(stage, kind);
        place(resource, Slot { group, binding: next_bindings[group as usize] }, format);
        next_bindings[group as usize] += count;
        resource.qualify(slice::from_mut(shader));
        if kind == SdlGpuKind::UniformBuffer && format == SdlGpuFormat::Spirv {
            warn_if_out_of_range(shader, resource);
        }
        listed.push(SdlGpuResource { name: resource.name.clone(), kind, slot, count });
    }
    describe(slice::from_ref(shader), &resources, own);
    own.sdl_gpu.push(SdlGpuShader::new(stage, listed, own.default_block.clone()));
    Ok(())
}

/// The kind and the position of each resource.
fn in_slot_order(shader: &Shader, resources: &Resources) -> Result<Vec<(SdlGpuKind, usize)>> {
    let mut order = Vec::new();
    for (position, resource) in resources.list.iter().enumerate() {
        let kind = kind_of(shader, &shader[resource.declarations[0].id])?;
        for other in &resource.declarations[1..] {
            if kind_of(shader, &shader[other.id])? != kind {
                let message = "SDL cannot share a binding between resources of different kinds";
                return Err(Diagnostic::error(shader[other.id].span, message));
            }
        }
        order.push((kind, position));
    }
    tiny_sort::stable::sort_by_key(&mut order, |&(kind, position)| {
        let Resource { name, stated, group, .. } = &resources.list[position];
        let stated = stated.map(|binding| (*group, binding));
        (kind, name != Bindings::DEFAULT_BLOCK, stated.is_none(), stated)
    });
    Ok(order)
}

fn place(resource: &mut Resource, slot: Slot, format: SdlGpuFormat) {
    resource.slot = Some(slot);
    resource.later_elements = Some(slot.binding + 1);
    resource.sampler = match format {
        SdlGpuFormat::Hlsl if resource.has_sampler => Some(slot),
        SdlGpuFormat::Msl if resource.has_sampler => {
            Some(Slot { binding: slot.binding + SAMPLER_DISTANCE, ..slot })
        }
        _ => None,
    };
}

fn warn_if_out_of_range(shader: &mut Shader, buffer: &Resource) {
    let id = buffer.declarations[0].id;
    let Some(block) = shader.types.block(shader[id].ty) else { return };
    let size = Layouts::new(&shader.types).block_size(block, Rules::of_block(shader, id));
    if size > UNIFORM_RANGE {
        let message = format!(
            "`{}` has {size} bytes, and on Vulkan SDL binds only {UNIFORM_RANGE} of them",
            buffer.name
        );
        let warning = Diagnostic::warning(shader[id].span, message);
        shader.warnings.push(warning.with_note("move large arrays to a storage buffer"));
    }
}
