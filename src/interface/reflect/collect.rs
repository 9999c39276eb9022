//! Builds a [`Reflection`] from the declarations of each stage.

use std::ops::Range;

use hashbrown::HashMap;

use super::block::describe_members;
use super::execution::add_execution;
use super::leaves::{Leaf, Leaves, Part};
use super::ports::{add_ports, port_list};
use super::{
    Block, Reflection, Resource, SampleType, SpecializationConstant, SubroutineChoice,
    SubroutineUniform, Uniform,
};
use crate::diagnostic::{Report, Result};
use crate::dialect::{Api, Limit, StageSet};
use crate::interface::declaration::{interface_name, is_used};
use crate::interface::layout::element_count;
use crate::interface::{Naming, Rules};
use crate::tree::{
    Dimension, FunctionId, Image, ImageKind, LayoutKey, Namespace, Properties, Qualifiers, Shader,
    Storage, StructId, Subroutine, Type, TypeKind, Variable, VariableId,
};

/// The interface of `shaders`, which are one shader or the linked stages of a program, with names
/// by `naming`.
///
/// # Errors
/// If it has more leaves than [`Limit::MaxInterfaceEntries`].
pub fn reflect(shaders: &[Shader], naming: &Naming) -> Result<Reflection, Report> {
    collect(shaders, naming, (shaders.len() > 1).then(HashMap::new))
}

/// The same, with an entry of its own for each stage that declares a uniform or a block.
pub fn reflect_stages_apart(shaders: &[Shader], naming: &Naming) -> Result<Reflection, Report> {
    collect(shaders, naming, None)
}

fn collect<'a>(
    shaders: &'a [Shader],
    naming: &'a Naming,
    mut shared: Option<HashMap<Identity<'a>, Entries>>,
) -> Result<Reflection, Report> {
    let mut reflection = Reflection::default();
    let mut room = shaders.first().map_or(0, |it| it.limits.count(Limit::MaxInterfaceEntries));
    for shader in shaders {
        reserve_entries(shader, &mut reflection);
        let leaves = Leaves::new(shader, naming, room);
        let mut collector =
            Collector { shader, leaves, reflection: &mut reflection, shared: shared.as_mut() };
        for (id, _) in shader.globals() {
            collector.add(id).map_err(|error| shader.report(error.or_at(shader[id].span)))?;
        }
        room = collector.leaves.room;
        add_execution(shader, &mut collector.leaves.layouts, collector.reflection);
        reflection.entry_points.insert(shader.stage(), "main".into());
        if shader.stage().has_work_groups() && reflection.work_group_size.is_none() {
            add_work_group(&mut reflection, &shader.properties);
        }
    }
    let constants = &mut reflection.specialization_constants;
    tiny_sort::stable::sort_by(constants, |a, b| (a.id, &a.name).cmp(&(b.id, &b.name)));
    constants.dedup();
    Ok(reflection)
}

/// Makes room for one entry for each input, output and loose uniform.
fn reserve_entries(shader: &Shader, reflection: &mut Reflection) {
    let (mut inputs, mut outputs, mut uniforms) = (0, 0, 0);
    for (id, _) in shader.globals() {
        let &Variable { storage, ty, .. } = &shader[id];
        inputs += usize::from(matches!(storage, Storage::In));
        outputs += usize::from(matches!(storage, Storage::Out));
        uniforms += usize::from(matches!(storage, Storage::Uniform) & !ty.is_struct());
    }
    reflection.uniforms.reserve(uniforms);
    port_list(reflection, shader.stage(), false).reserve(inputs);
    port_list(reflection, shader.stage(), true).reserve(outputs);
}

fn add_work_group(reflection: &mut Reflection, properties: &Properties) {
    reflection.work_group_size = Some(properties.work_group_size());
    for (id, axis) in properties.work_group_ids().into_iter().zip(['x', 'y', 'z']) {
        if let Some(id) = id {
            let name = format!("gl_WorkGroupSize.{axis}");
            let constant = SpecializationConstant { name, ty: Type::UINT, id };
            reflection.specialization_constants.push(constant);
        }
    }
}

/// What makes uniforms or blocks of two stages the same one.
#[derive(PartialEq, Eq, Hash)]
struct Identity<'a> {
    name: &'a str,
    namespace: Namespace,
    storage: Storage,
    is_block: bool,
    is_push_constant: bool,
    /// These two count only in Vulkan.
    set: Option<u32>,
    binding: Option<u32>,
}

impl<'a> Identity<'a> {
    fn of(shader: &'a Shader, variable: &Variable) -> Self {
        let is_vulkan = shader.dialect.api == Api::Vulkan;
        let in_vulkan = |key| if is_vulkan { variable.layout.get(key) } else { None };
        Self {
            name: &shader[interface_name(shader, variable)],
            namespace: variable.namespace,
            storage: variable.storage,
            is_block: shader.types.block(variable.ty).is_some(),
            is_push_constant: variable.layout.has(LayoutKey::PushConstant),
            set: in_vulkan(LayoutKey::Set),
            binding: in_vulkan(LayoutKey::Binding),
        }
    }
}

/// The entries that a declaration has made.
#[derive(Clone)]
struct Entries {
    /// In `uniforms`, or for a block in its own list.
    main: Range<usize>,
    /// In each of [`Reflection::resource_lists`].
    resources: [Range<usize>; 4],
}

struct Collector<'a, 'b> {
    shader: &'a Shader,
    leaves: Leaves<'a>,
    reflection: &'b mut Reflection,
    /// What earlier stages have declared. One shader alone needs no such table.
    shared: Option<&'b mut HashMap<Identity<'a>, Entries>>,
}

impl Reflection {
    pub(super) fn resource_lists(&mut self) -> [&mut Vec<Resource>; 4] {
        let Self { samplers, images, atomic_counters, acceleration_structures, .. } = self;
        [samplers, images, atomic_counters, acceleration_structures]
    }

    fn resources_like(&mut self, ty: Type) -> &mut Vec<Resource> {
        if ty == Type::ATOMIC_UINT {
            &mut self.atomic_counters
        } else if ty == Type::ACCELERATION_STRUCTURE {
            &mut self.acceleration_structures
        } else if is_image(ty) {
            &mut self.images
        } else {
            &mut self.samplers
        }
    }

    fn blocks_like(&mut self, variable: &Variable) -> &mut Vec<Block> {
        match variable.storage {
            _ if variable.layout.has(LayoutKey::ShaderRecord) => &mut self.shader_records,
            Storage::Buffer => &mut self.storage_blocks,
            _ if variable.layout.has(LayoutKey::PushConstant) => &mut self.push_constants,
            _ => &mut self.uniform_blocks,
        }
    }
}

impl Collector<'_, '_> {
    fn add(&mut self, id: VariableId) -> Result<()> {
        let types = &self.shader.types;
        let variable = &self.shader[id];
        if variable.namespace == Namespace::Builtin || variable.ty.plane_texel().is_some() {
            return Ok(());
        }
        match variable.storage {
            Storage::In | Storage::Out | Storage::InOut => {
                add_ports(self.shader, id, &mut self.leaves, self.reflection)
            }
            Storage::Uniform | Storage::Buffer => {
                if let Some(block) = types.block(variable.ty) {
                    return self.add_block(id, block);
                }
                match types.kind(types.innermost(variable.ty)) {
                    TypeKind::Subroutine(prototype) => self.add_subroutine_uniform(id, prototype),
                    _ => self.add_uniform(id),
                }
            }
            Storage::Extended(_) => Ok(()),
            Storage::Global | Storage::Shared | Storage::Local | Storage::Parameter(_) => {
                if let Some(id) = variable.layout.get(LayoutKey::ConstantId) {
                    let name = self.shader[variable.name].into();
                    let constant = SpecializationConstant { name, ty: variable.ty, id };
                    self.reflection.specialization_constants.push(constant);
                }
                Ok(())
            }
        }
    }

    fn add_subroutine_uniform(&mut self, id: VariableId, prototype: FunctionId) -> Result<()> {
        let shader = self.shader;
        let variable = &self.shader[id];
        let naming = self.leaves.naming;
        let mut choices = Vec::new();
        for (function, _) in shader.definitions() {
            if let Subroutine::Choice(types, index) = &shader[function].subroutine
                && types.contains(&prototype)
            {
                let mut output_name = String::new();
                naming.function(shader, function, &mut output_name);
                self.leaves.charge(output_name.len())?;
                choices.push(SubroutineChoice {
                    name: shader[shader[function].name].into(),
                    output_name,
                    index: *index,
                });
            }
        }
        let mut output_name = String::new();
        naming.global(shader, id, &mut output_name);
        self.reflection.subroutine_uniforms.push(SubroutineUniform {
            name: shader[variable.name].into(),
            output_name,
            array_size: element_count(&shader.types, variable.ty),
            static_use: is_used(variable),
            stage: shader.stage(),
            location: variable.layout.get(LayoutKey::Location),
            choices,
        });
        Ok(())
    }

    /// The entries that an earlier stage has made for `variable`.
    fn earlier(&self, variable: &Variable) -> Option<Entries> {
        self.shared.as_ref()?.get(&Identity::of(self.shader, variable)).cloned()
    }

    fn remember(&mut self, variable: &Variable, entries: Entries) {
        if let Some(shared) = &mut self.shared {
            shared.insert(Identity::of(self.shader, variable), entries);
        }
    }

    fn add_uniform(&mut self, id: VariableId) -> Result<()> {
        let variable = &self.shader[id];
        let entries = match self.earlier(variable) {
            Some(entries) => entries,
            None => self.list_uniform(id)?,
        };
        self.qualify_uniform(variable, &entries);
        self.remember(variable, entries);
        Ok(())
    }

    /// Makes the entries of a loose uniform, with what its type says.
    fn list_uniform(&mut self, id: VariableId) -> Result<Entries> {
        let shader = self.shader;
        let variable = &shader[id];
        let reflection = &mut *self.reflection;
        let first = reflection.uniforms.len();
        let mut resources = reflection.resource_lists().map(|list| list.len()..list.len());
        self.leaves.visit_variable(
            id,
            Part { ty: variable.ty, precision: variable.precision },
            &mut |leaf| {
                let Part { ty, precision } = leaf.part;
                if ty.is_opaque() {
                    reflection.resources_like(ty).push(resource(shader, variable, &leaf));
                }
                let uniform =
                    Uniform::new(leaf.name, leaf.output_name, ty, leaf.array_size, precision);
                reflection.uniforms.push(uniform);
            },
        )?;
        for (range, list) in resources.iter_mut().zip(reflection.resource_lists()) {
            range.end = list.len();
        }
        Ok(Entries { main: first..reflection.uniforms.len(), resources })
    }

    /// Adds what this stage's declaration says. Another stage may leave out a location or a
    /// binding.
    fn qualify_uniform(&mut self, variable: &Variable, entries: &Entries) {
        let stage = self.shader.stage();
        let layout = &variable.layout;
        let mut earlier_elements = 0u32;
        for uniform in &mut self.reflection.uniforms[entries.main.clone()] {
            uniform.stages.insert(stage);
            uniform.static_use |= is_used(variable);
            if let Some(first) = layout.get(LayoutKey::Location) {
                uniform.location = Some(first.saturating_add(earlier_elements));
            }
            if uniform.ty == Type::ATOMIC_UINT {
                let bytes = earlier_elements.saturating_mul(4);
                uniform.offset = layout.get(LayoutKey::Offset).map(|it| it.saturating_add(bytes));
                uniform.array_stride = if variable.ty.is_array() { 4 } else { 0 };
            }
            earlier_elements = earlier_elements.saturating_add(uniform.array_size);
        }
        // In OpenGL each element has a texture or image unit of its own.
        let binds_elements = self.shader.dialect.api == Api::OpenGl;
        for (list, range) in self.reflection.resource_lists().into_iter().zip(&entries.resources) {
            let mut next = layout.get(LayoutKey::Binding);
            for resource in &mut list[range.clone()] {
                resource.stages.insert(stage);
                resource.binding = next.or(resource.binding);
                if binds_elements && resource.ty != Type::ATOMIC_UINT {
                    next = next.map(|binding| binding.saturating_add(resource.array_size));
                }
            }
        }
    }

    fn add_block(&mut self, id: VariableId, block: StructId) -> Result<()> {
        let variable = &self.shader[id];
        let position = self.find_or_list_block(id, block)?;
        let listed = &mut self.reflection.blocks_like(variable)[position];
        listed.stages.insert(self.shader.stage());
        listed.static_use |= is_used(variable);
        listed.qualifiers &= variable.qualifiers;
        listed.binding = variable.layout.get(LayoutKey::Binding).or(listed.binding);
        for field in listed.members.fields_mut() {
            field.uniform.stages = listed.stages;
        }
        let entries = Entries { main: position..position + 1, resources: Default::default() };
        self.remember(variable, entries);
        Ok(())
    }

    /// The position of the block's entry, which has the members that this stage uses marked.
    fn find_or_list_block(&mut self, id: VariableId, block: StructId) -> Result<usize> {
        let variable = &self.shader[id];
        let is_opengl = self.shader.dialect.api == Api::OpenGl;
        let earlier = self.earlier(variable).map(|entries| entries.main.start);
        if let Some(position) = earlier
            && is_opengl
            && !is_used(variable)
        {
            return Ok(position);
        }
        let own = self.list_block(id, block)?;
        let list = self.reflection.blocks_like(variable);
        // Vulkan's stages may each see a buffer in their own way.
        let is_same = |&at: &usize| is_opengl || list[at].members.has_layout_of(&own.members);
        let Some(position) = earlier.filter(is_same) else {
            list.push(own);
            return Ok(list.len() - 1);
        };
        for (old, new) in list[position].members.fields_mut().iter_mut().zip(own.members.fields()) {
            old.uniform.static_use |= new.uniform.static_use;
        }
        Ok(position)
    }

    fn list_block(&mut self, id: VariableId, block: StructId) -> Result<Block> {
        let shader = self.shader;
        let variable = &self.shader[id];
        let leaves = &mut self.leaves;
        let rules = Rules::of_block(shader, id);
        leaves.start_block(block);
        let (name, output_name) = leaves.take_entry()?;
        let placed = leaves.layouts.members(block, rules);
        let members = describe_members(shader, id, block, &placed, leaves)?;
        let is_unsized = shader.types.dimensions(variable.ty).any(|length| length.get().is_none());
        Ok(Block {
            name,
            output_name,
            array_size: if is_unsized { 0 } else { element_count(&shader.types, variable.ty) },
            qualifiers: variable.qualifiers & Qualifiers::MEMORY,
            static_use: false,
            stages: StageSet::NONE,
            group: group(shader, variable),
            binding: None,
            element_bindings: Vec::new(),
            packing: rules.packing,
            size: rules.block_size(&placed),
            members,
        })
    }
}

/// The entry for an opaque `leaf` of `variable`, in no stage and with no binding yet.
fn resource(shader: &Shader, variable: &Variable, leaf: &Leaf) -> Resource {
    let ty = leaf.part.ty;
    Resource {
        name: leaf.name.clone(),
        ty,
        array_size: leaf.array_size,
        qualifiers: variable.qualifiers & Qualifiers::MEMORY,
        stages: StageSet::NONE,
        group: group(shader, variable),
        binding: None,
        first_element: 0,
        element_bindings: Vec::new(),
        sampler: None,
        sample_type: ty.image().map(SampleType::of),
        filtered: !is_image(ty) && ty.image().is_some_and(can_be_filtered),
        atomic: false,
        format: variable.layout.format(),
        input_attachment_index: variable.layout.get(LayoutKey::InputAttachmentIndex),
    }
}

fn is_image(ty: Type) -> bool {
    ty.image().is_some_and(|image| matches!(image.kind, ImageKind::Storage | ImageKind::Subpass))
}

fn can_be_filtered(texture: Image) -> bool {
    texture.texel.is_float() && !texture.multisampled && texture.dimension != Dimension::Buffer
}

/// In Vulkan, what has no `set` is in set 0.
fn group(shader: &Shader, variable: &Variable) -> Option<u32> {
    let is_in_set = shader.dialect.api == Api::Vulkan && !variable.is_unbound_block();
    variable.layout.get(LayoutKey::Set).or(is_in_set.then_some(0))
}
