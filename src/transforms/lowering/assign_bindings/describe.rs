//! Tells reflection where each resource is bound, and how each texture is sampled.

use super::Bindings;
use crate::interface::{Reflection, Resource, SampleType, Slot};
use crate::transforms::lowering::counters_to_buffer::buffer_name;
use crate::transforms::lowering::resources::{Class, Identity, Resources};
use crate::tree::{Builtin, Layout, LayoutKey, Op, Requirement, Shader};
use crate::tree_util::{uses_where, whole_selection};

/// What the program does with a texture, an image or a sampler.
#[derive(Clone, Copy, Default)]
struct Usage {
    is_sampled: bool,
    is_compared: bool,
    is_atomic: bool,
}

pub(in crate::transforms::lowering) fn describe(
    shaders: &[Shader],
    resources: &Resources,
    reflection: &mut Reflection,
) {
    let bound = BoundResources { shaders, resources };
    bound.describe_buffers(reflection);
    bound.describe_textures(reflection);
}

/// The resources of a program, whose declarations state their bindings by now.
struct BoundResources<'a> {
    shaders: &'a [Shader],
    resources: &'a Resources,
}

impl BoundResources<'_> {
    /// The position and the layout of the resource that reflection has listed in this way.
    fn find(
        &self,
        class: Class,
        name: &str,
        group: Option<u32>,
        binding: Option<u32>,
    ) -> Option<(usize, &Layout)> {
        let identity = match group.zip(binding) {
            Some((group, binding)) => Identity::Bound(Slot { group, binding }),
            None => Identity::Named(class, without_indices(name)),
        };
        let position = *self.resources.positions.get(&identity)?;
        let declaration = self.resources.list[position].declarations[0];
        Some((position, &declaration.get(self.shaders).layout))
    }

    fn describe_buffers(&self, reflection: &mut Reflection) {
        if let Some(block) = &mut reflection.default_block
            && let Some((_, layout)) =
                self.find(Class::UniformBlock, Bindings::DEFAULT_BLOCK, None, None)
        {
            block.group = layout.get(LayoutKey::Set).unwrap_or(0);
            block.binding = layout.get(LayoutKey::Binding).unwrap_or(0);
        }
        let lists = [
            (Class::UniformBlock, &mut reflection.uniform_blocks),
            (Class::StorageBlock, &mut reflection.storage_blocks),
        ];
        for (class, blocks) in lists {
            for block in blocks {
                if let Some((_, layout)) = self.find(class, &block.name, block.group, block.binding)
                {
                    block.group = layout.get(LayoutKey::Set);
                    block.binding = layout.get(LayoutKey::Binding);
                    block.element_bindings = element_bindings(layout, 0, block.array_size);
                }
            }
        }
        for counter in &mut reflection.atomic_counters {
            let name = buffer_name(counter.binding.unwrap_or(0));
            if let Some((_, layout)) = self.find(Class::StorageBlock, &name, None, None) {
                counter.group = layout.get(LayoutKey::Set);
                counter.binding = layout.get(LayoutKey::Binding);
            }
        }
    }

    fn describe_textures(&self, reflection: &mut Reflection) {
        let mut usages = Vec::new();
        if !reflection.samplers.is_empty() || !reflection.images.is_empty() {
            usages = find_usages(self.shaders, self.resources);
        }
        // The leaves of one array come in its order, from the one whose indices are all 0.
        let mut next_elements = vec![0; self.resources.list.len()];
        let Reflection { samplers, images, acceleration_structures, .. } = reflection;
        for leaf in samplers.iter_mut().chain(images).chain(acceleration_structures) {
            let found = self.find(Class::Opaque, &leaf.name, leaf.group, leaf.binding);
            let Some((position, layout)) = found else { continue };
            let is_first = leaf.name.split('[').skip(1).all(|index| index.starts_with("0]"));
            let first = if is_first { 0 } else { next_elements[position] };
            next_elements[position] = first + leaf.array_size;
            describe_leaf(leaf, layout, first, usages.get(position).copied().unwrap_or_default());
        }
    }
}

/// `first` is where the leaf starts in the array that has `layout`.
fn describe_leaf(leaf: &mut Resource, layout: &Layout, first: u32, usage: Usage) {
    let is_split = layout.has(LayoutKey::ElementBinding);
    // The leaf starts either at a binding of its own, or inside the binding of the whole array.
    let own = if is_split { first } else { 0 };
    leaf.first_element = first - own;
    leaf.group = layout.get(LayoutKey::Set);
    leaf.binding = layout.element_binding(own);
    leaf.element_bindings = element_bindings(layout, first, leaf.array_size);
    let sampler = layout.get(LayoutKey::SamplerSet).zip(layout.get(LayoutKey::SamplerBinding));
    leaf.sampler =
        sampler.map(|(group, binding)| Slot { group, binding: binding.saturating_add(own) });
    leaf.filtered &= usage.is_sampled;
    leaf.atomic = usage.is_atomic;
    if usage.is_compared {
        leaf.sample_type = Some(SampleType::Depth);
    }
}

/// The binding of each of `count` elements from `first`, if the array is split.
fn element_bindings(layout: &Layout, first: u32, count: u32) -> Vec<u32> {
    if !layout.has(LayoutKey::ElementBinding) || count <= 1 {
        return Vec::new();
    }
    (first..first + count).filter_map(|element| layout.element_binding(element)).collect()
}

/// `lights.shadow` for `lights[2].shadow[0]`.
fn without_indices(name: &str) -> String {
    name.split(['[', ']']).step_by(2).collect()
}

/// The usage of each resource. Passing one to a function of the user's counts as sampling it.
fn find_usages(shaders: &[Shader], resources: &Resources) -> Vec<Usage> {
    let mut usages = vec![Usage::default(); resources.list.len()];
    for (stage, shader) in shaders.iter().enumerate() {
        let positions = texture_positions(shader, stage, resources);
        for (node, id) in uses_where(shader, |id| positions[id.index()].is_some()) {
            let Some(position) = positions[id.index()] else { continue };
            let Some(mut user) = shader.parent(whole_selection(shader, node)) else { continue };
            let usage = &mut usages[position];
            // A constructor combines a texture with a sampler.
            if shader.op(user) == Op::Construct {
                usage.is_compared |= shader.ty(user).image().is_some_and(|image| image.shadow);
                user = shader.parent(user).unwrap_or(user);
            }
            usage.is_atomic |= matches!(shader.op(user), Op::Builtin(overload)
                if overload.parameters()[0].requirement == Requirement::ImageAtomic);
            usage.is_sampled |= !shader.called_builtin(user).is_some_and(needs_no_sampler);
        }
    }
    usages
}

/// For each variable of `shader`, the position of its resource if that is opaque.
fn texture_positions(shader: &Shader, stage: usize, resources: &Resources) -> Vec<Option<usize>> {
    let mut positions = vec![None; shader.variable_ids().len()];
    for (position, resource) in resources.list.iter().enumerate() {
        for declaration in &resource.declarations {
            if declaration.stage == stage
                && shader.types.innermost(shader[declaration.id].ty).is_opaque()
            {
                positions[declaration.id.index()] = Some(position);
            }
        }
    }
    positions
}

fn needs_no_sampler(function: Builtin) -> bool {
    use Builtin::{TexelFetch, TexelFetchOffset, TextureQueryLevels, TextureSamples, TextureSize};
    matches!(
        function,
        TexelFetch | TexelFetchOffset | TextureSize | TextureQueryLevels | TextureSamples
    )
}
