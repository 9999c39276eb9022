//! Tells reflection where each resource is bound, and how each texture is sampled.

use super::Bindings;
use crate::interface::{Reflection, Resource, SampleType, Slot};
use crate::transforms::lowering::counters_to_buffer::buffer_name;
use crate::transforms::lowering::resources::{Class, Identity, Resources};

use crate::tree::{Builtin, Layout, LayoutKey, Op, Shader};
use crate::tree_util::{uses_where, whole_selection};

/// What the program does with a texture.
#[derive(Clone, Copy, Default)]
struct Usage {
    is_sampled: bool,
    is_compared: bool,
}

pub(super) fn describe(shaders: &[Shader], resources: &Resources, reflection: &mut Reflection) {
    let find = |class: Class, name: &str, group: Option<u32>, binding: Option<u32>| {
        let identity = match group.zip(binding) {
            Some((group, binding)) => Identity::Bound(Slot { group, binding }),
            None => Identity::Named(class, without_indices(name)),
        };
        let position = *resources.positions.get(&identity)?;
        let (at, id) = resources.list[position].declarations[0];
        Some((position, &shaders[at][id].layout))
    };
    let slot = |layout: &Layout| (layout.get(LayoutKey::Set), layout.get(LayoutKey::Binding));
    if let Some(block) = &mut reflection.default_block
        && let Some((_, layout)) = find(Class::UniformBlock, Bindings::DEFAULT_BLOCK, None, None)
    {
        (block.group, block.binding) = slot(layout).0.zip(slot(layout).1).unwrap_or_default();
    }
    let uniform_blocks =
        reflection.uniform_blocks.iter_mut().map(|block| (Class::UniformBlock, block));
    for (class, block) in uniform_blocks
        .chain(reflection.storage_blocks.iter_mut().map(|it| (Class::StorageBlock, it)))
    {
        if let Some((_, layout)) = find(class, &block.name, block.group, block.binding) {
            (block.group, block.binding) = slot(layout);
            block.element_bindings = element_bindings(layout, 0, block.array_size);
        }
    }
    for counter in &mut reflection.atomic_counters {
        if let Some((_, layout)) =
            find(Class::StorageBlock, &buffer_name(counter.binding.unwrap_or(0)), None, None)
        {
            (counter.group, counter.binding) = slot(layout);
        }
    }
    let usages =
        if reflection.samplers.is_empty() { Vec::new() } else { usages(shaders, resources) };
    // The leaves of one array come in its order, from the one whose indices are all 0.
    let mut next_elements = vec![0; resources.list.len()];
    for leaf in reflection.samplers.iter_mut().chain(&mut reflection.images) {
        let Some((position, layout)) = find(Class::Opaque, &leaf.name, leaf.group, leaf.binding)
        else {
            continue;
        };
        let is_first = leaf.name.split('[').skip(1).all(|index| index.starts_with("0]"));
        let first = if is_first { 0 } else { next_elements[position] };
        next_elements[position] = first + leaf.array_size;
        describe_leaf(leaf, layout, first, usages.get(position).copied().unwrap_or_default());
    }
}

/// `first` is where the leaf starts in the array that has `layout`.
fn describe_leaf(leaf: &mut Resource, layout: &Layout, first: u32, usage: Usage) {
    let is_split = layout.has(LayoutKey::ElementBinding);
    let (own, within) = if is_split { (first, 0) } else { (0, first) };
    (leaf.group, leaf.binding, leaf.first_element) =
        (layout.get(LayoutKey::Set), layout.element_binding(own), within);
    leaf.element_bindings = element_bindings(layout, first, leaf.array_size);
    let sampler = layout.get(LayoutKey::SamplerSet).zip(layout.get(LayoutKey::SamplerBinding));
    leaf.sampler =
        sampler.map(|(group, binding)| Slot { group, binding: binding.saturating_add(own) });
    leaf.filtered &= usage.is_sampled;
    if usage.is_compared && leaf.sample_type == Some(SampleType::Float) {
        leaf.sample_type = Some(SampleType::Depth);
    }
}

fn element_bindings(layout: &Layout, first: u32, count: u32) -> Vec<u32> {
    let count = if layout.has(LayoutKey::ElementBinding) && count > 1 { count } else { 0 };
    (first..first + count).filter_map(|element| layout.element_binding(element)).collect()
}

/// `lights.shadow` for `lights[2].shadow[0]`.
fn without_indices(name: &str) -> String {
    name.split(['[', ']']).step_by(2).collect()
}

/// The usage of each resource. Passing one to a function of the user's counts as sampling it.
fn usages(shaders: &[Shader], resources: &Resources) -> Vec<Usage> {
    use Builtin::*;
    let mut positions: Vec<Vec<Option<usize>>> =
        shaders.iter().map(|it| vec![None; it.variable_ids().len()]).collect();
    for (position, resource) in resources.list.iter().enumerate() {
        for &(at, id) in &resource.declarations {
            let is_image = shaders[at].types.innermost(shaders[at][id].ty).image().is_some();
            positions[at][id.index()] = is_image.then_some(position);
        }
    }
    let mut usages = vec![Usage::default(); resources.list.len()];
    for (shader, positions) in shaders.iter().zip(positions) {
        for (node, id) in uses_where(shader, |id| positions[id.index()].is_some()) {
            let found = positions[id.index()].zip(shader.parent(whole_selection(shader, node)));
            let Some((position, mut user)) = found else { continue };
            if shader.op(user) == Op::Construct {
                usages[position].is_compared |=
                    shader.ty(user).image().is_some_and(|image| image.shadow);
                user = shader.parent(user).unwrap_or(user);
            }
            usages[position].is_sampled |= !matches!(
                shader.called_builtin(user),
                Some(
                    TexelFetch
                        | TexelFetchOffset
                        | TextureSize
                        | TextureQueryLevels
                        | TextureSamples
                )
            );
        }
    }
    usages
}
