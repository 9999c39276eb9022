//! Builds a [`Reflection`] from the declarations of each stage.

use std::ops::Range;

use hashbrown::HashMap;

use super::block::describe_members;
use super::leaves::{Leaf, Leaves, Part};
use super::{
    Block, Port, Reflection, Resource, SampleType, SpecializationConstant, SubroutineChoice,
    SubroutineUniform, Uniform, reflected_type,
};
use crate::diagnostic::{Report, Result};
use crate::dialect::{Api, Limit, Stage};
use crate::interface::declaration::{interface_name, is_member_used, is_used};
use crate::interface::layout::element_count;
use crate::interface::{Layouts, Naming, Rules, per_vertex_type};
use crate::tree::{
    Dimension, FunctionId, Image, ImageKind, Layout, LayoutKey, Namespace, Properties, Qualifiers,
    Shader, Storage, StructId, Subroutine, Type, TypeKind, Variable, VariableId,
};

/// The interface of `shaders`, which are one shader or the linked stages of a program, with names
/// by `naming`.
///
/// # Errors
/// If it has more leaves than [`Limit::MaxInterfaceEntries`].
pub fn reflect(shaders: &[Shader], naming: &Naming) -> Result<Reflection, Report> {
    let mut reflection = Reflection::default();
    let mut shared = (shaders.len() > 1).then(HashMap::new);
    let mut room =
        shaders.first().map_or(0, |shader| shader.limits.count(Limit::MaxInterfaceEntries));
    for shader in shaders {
        reflection.uniforms.reserve(
            shader.globals().filter(|&(id, _)| shader[id].storage == Storage::Uniform).count(),
        );
        let leaves = Leaves::new(shader, naming, room);
        let mut collector =
            Collector { shader, leaves, reflection: &mut reflection, shared: shared.as_mut() };
        for (id, _) in shader.globals() {
            collector
                .add(id)
                .map_err(|error| Report::new(&shader.sources, [error.or_at(shader[id].span)]))?;
        }
        room = collector.leaves.room;
        reflection.entry_points.insert(shader.stage(), "main".into());
        if shader.stage() == Stage::Compute {
            add_work_group(&mut reflection, &shader.properties);
        }
    }
    let constants = &mut reflection.specialization_constants;
    constants.sort_by(|a, b| (a.id, &a.name).cmp(&(b.id, &b.name)));
    constants.dedup();
    Ok(reflection)
}

fn add_work_group(reflection: &mut Reflection, properties: &Properties) {
    reflection.work_group_size = Some(properties.work_group_size());
    for (id, axis) in properties.work_group_ids().into_iter().zip(['x', 'y', 'z']) {
        let constant = |id| SpecializationConstant {
            name: format!("gl_WorkGroupSize.{axis}"),
            ty: Type::UINT,
            id,
        };
        reflection.specialization_constants.extend(id.map(constant));
    }
}

/// What makes declarations in two stages one: the name, whether it is a block's, and in Vulkan the
/// set and binding.
type Identity<'a> = (&'a str, Namespace, Storage, bool, [Option<u32>; 3]);

/// The entries that a declaration has made. A block has one, in `main`.
#[derive(Clone)]
struct Entries {
    main: Range<usize>,
    resources: [Range<usize>; 3],
}

struct Collector<'a, 'b> {
    shader: &'a Shader,
    leaves: Leaves<'a>,
    reflection: &'b mut Reflection,
    /// What earlier stages have declared. One shader alone needs no such table.
    shared: Option<&'b mut HashMap<Identity<'a>, Entries>>,
}

impl Reflection {
    fn resources(&mut self) -> [&mut Vec<Resource>; 3] {
        [&mut self.samplers, &mut self.images, &mut self.atomic_counters]
    }

    fn blocks_like(&mut self, variable: &Variable) -> &mut Vec<Block> {
        match variable.storage {
            Storage::Buffer => &mut self.storage_blocks,
            _ if variable.layout.has(LayoutKey::PushConstant) => &mut self.push_constants,
            _ => &mut self.uniform_blocks,
        }
    }
}

impl<'a> Collector<'a, '_> {
    fn add(&mut self, id: VariableId) -> Result<()> {
        let types = &self.shader.types;
        let variable = &self.shader[id];
        match (variable.storage, types.block(variable.ty)) {
            _ if variable.namespace == Namespace::Builtin => Ok(()),
            (Storage::In | Storage::Out | Storage::InOut, block) => self.add_ports(id, block),
            (Storage::Uniform | Storage::Buffer, Some(block)) => self.add_block(id, block),
            (Storage::Uniform, None) => match types.kind(types.innermost(variable.ty)) {
                TypeKind::Subroutine(prototype) => self.add_subroutine_uniform(id, prototype),
                _ => self.add_uniform(id),
            },
            _ => {
                let constant = variable.layout.get(LayoutKey::ConstantId);
                let constant = constant.map(|id| SpecializationConstant {
                    name: self.shader[variable.name].into(),
                    ty: variable.ty,
                    id,
                });
                self.reflection.specialization_constants.extend(constant);
                Ok(())
            }
        }
    }

    fn add_ports(&mut self, id: VariableId, block: Option<StructId>) -> Result<()> {
        let shader = self.shader;
        let variable = &self.shader[id];
        let stage = shader.stage();
        let is_output = variable.storage != Storage::In;
        let list = match (stage, is_output) {
            (Stage::Vertex, false) => &mut self.reflection.attributes,
            (Stage::Fragment, true) => &mut self.reflection.outputs,
            _ => &mut self.reflection.varyings,
        };
        let mut next = None;
        let mut add = |leaves: &mut Leaves<'_>, part, layout: &Layout, qualifiers, static_use| {
            next = layout
                .get(LayoutKey::Location)
                .or(next)
                .or(variable.layout.get(LayoutKey::Location));
            leaves.visit(part, &mut |Leaf { name, output_name, part, array_size }| {
                list.push(Port {
                    name,
                    output_name,
                    ty: reflected_type(part.ty),
                    array_size,
                    precision: part.precision,
                    qualifiers,
                    static_use,
                    stage,
                    is_output,
                    location: next,
                    component: layout.get(LayoutKey::Component).unwrap_or(0),
                    index: layout.get(LayoutKey::Index).unwrap_or(0),
                });
                let taken =
                    || Layouts::new(&shader.types).locations(part.ty).saturating_mul(array_size);
                next = next.map(|location: u32| location.saturating_add(taken()));
            })
        };
        let Some(block) = block else {
            self.leaves.start(id);
            let part =
                Part { ty: per_vertex_type(shader, variable), precision: variable.precision };
            return add(
                &mut self.leaves,
                part,
                &variable.layout,
                variable.qualifiers,
                is_used(variable),
            );
        };
        self.leaves.start_block(block);
        self.leaves.in_each_element(per_vertex_type(shader, variable), &mut |leaves| {
            for (index, field) in
                shader[block].fields.iter().enumerate().filter(|(_, field)| field.builtin.is_none())
            {
                let part = Part { ty: field.ty, precision: field.precision };
                let qualifiers = variable.qualifiers | field.qualifiers;
                let is_used = is_member_used(variable, field);
                leaves.in_member(block, index, |it| {
                    add(it, part, &field.layout, qualifiers, is_used)
                })?;
            }
            Ok(())
        })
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

    fn identity(&self, variable: &Variable) -> Identity<'a> {
        let shader = self.shader;
        let place = [LayoutKey::PushConstant, LayoutKey::Set, LayoutKey::Binding]
            .map(|key| variable.layout.get(key));
        let place = if shader.dialect.api == Api::Vulkan { place } else { [place[0], None, None] };
        let is_block = shader.types.block(variable.ty).is_some();
        (
            &shader[interface_name(shader, variable)],
            variable.namespace,
            variable.storage,
            is_block,
            place,
        )
    }

    fn earlier(&self, variable: &Variable) -> Option<Entries> {
        self.shared.as_ref()?.get(&self.identity(variable)).cloned()
    }

    fn remember(&mut self, variable: &Variable, entries: Entries) {
        let identity = self.shared.is_some().then(|| self.identity(variable));
        if let Some((shared, identity)) = self.shared.as_mut().zip(identity) {
            shared.insert(identity, entries);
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
        let variable = &self.shader[id];
        let reflection = &mut *self.reflection;
        let first = reflection.uniforms.len();
        let firsts = reflection.resources().map(|list| list.len());
        self.leaves.start(id);
        self.leaves.visit(
            Part { ty: variable.ty, precision: variable.precision },
            &mut |leaf| {
                let ty = leaf.part.ty;
                if ty.is_opaque() {
                    let is_image = ty.image().is_some_and(|it| {
                        matches!(it.kind, ImageKind::Storage | ImageKind::Subpass)
                    });
                    reflection.resources()
                        [if ty == Type::ATOMIC_UINT { 2 } else { is_image.into() }]
                    .push(Resource {
                        name: leaf.name.clone(),
                        ty,
                        array_size: leaf.array_size,
                        qualifiers: variable.qualifiers & Qualifiers::MEMORY,
                        stages: Default::default(),
                        group: group(self.shader, variable),
                        binding: None,
                        first_element: 0,
                        element_bindings: Vec::new(),
                        sampler: None,
                        sample_type: ty.image().map(SampleType::of),
                        filtered: !is_image && ty.image().is_some_and(can_be_filtered),
                        format: variable.layout.format(),
                        input_attachment_index: variable
                            .layout
                            .get(LayoutKey::InputAttachmentIndex),
                    });
                }
                reflection.uniforms.push(Uniform::new(
                    leaf.name,
                    leaf.output_name,
                    ty,
                    leaf.array_size,
                    leaf.part.precision,
                ));
            },
        )?;
        let ends = reflection.resources().map(|list| list.len());
        Ok(Entries {
            main: first..reflection.uniforms.len(),
            resources: [0, 1, 2].map(|at| firsts[at]..ends[at]),
        })
    }

    /// Adds what this stage's declaration says. Another stage may leave out a location or a
    /// binding.
    fn qualify_uniform(&mut self, variable: &Variable, entries: &Entries) {
        let stage = self.shader.stage();
        let layout = &variable.layout;
        let mut before = 0u32;
        for uniform in &mut self.reflection.uniforms[entries.main.clone()] {
            uniform.stages.insert(stage);
            uniform.static_use |= is_used(variable);
            uniform.location = layout
                .get(LayoutKey::Location)
                .map(|it| it.saturating_add(before))
                .or(uniform.location);
            if uniform.ty == Type::ATOMIC_UINT {
                uniform.offset = layout
                    .get(LayoutKey::Offset)
                    .map(|it| it.saturating_add(before.saturating_mul(4)));
                uniform.array_stride = if variable.ty.is_array() { 4 } else { 0 };
            }
            before = before.saturating_add(uniform.array_size);
        }
        let takes_units = self.shader.dialect.api == Api::OpenGl;
        for (list, range) in self.reflection.resources().into_iter().zip(entries.resources.clone())
        {
            let mut next = layout.get(LayoutKey::Binding);
            for resource in &mut list[range] {
                resource.stages.insert(stage);
                resource.binding = next.or(resource.binding);
                if takes_units && resource.ty != Type::ATOMIC_UINT {
                    next = next.map(|binding| binding.saturating_add(resource.array_size));
                }
            }
        }
    }

    fn add_block(&mut self, id: VariableId, block: StructId) -> Result<()> {
        let shader = self.shader;
        let variable = &self.shader[id];
        let earlier = self.earlier(variable).map(|entries| entries.main.start);
        // Vulkan's stages may each see a buffer in their own way.
        let at = match earlier {
            Some(at) if shader.dialect.api == Api::OpenGl && !is_used(variable) => at,
            _ => {
                let listed = self.list_block(id, block)?;
                let list = self.reflection.blocks_like(variable);
                let is_alike = |at: usize| list[at].members.has_layout_of(&listed.members);
                if let Some(at) =
                    earlier.filter(|&at| shader.dialect.api == Api::OpenGl || is_alike(at))
                {
                    for (old, new) in
                        list[at].members.fields_mut().iter_mut().zip(listed.members.fields())
                    {
                        old.uniform.static_use |= new.uniform.static_use;
                    }
                    at
                } else {
                    list.push(listed);
                    list.len() - 1
                }
            }
        };
        let listed = &mut self.reflection.blocks_like(variable)[at];
        listed.stages.insert(shader.stage());
        listed.static_use |= is_used(variable);
        listed.qualifiers &= variable.qualifiers;
        listed.binding = variable.layout.get(LayoutKey::Binding).or(listed.binding);
        listed
            .members
            .fields_mut()
            .iter_mut()
            .for_each(|field| field.uniform.stages = listed.stages);
        self.remember(variable, Entries { main: at..at + 1, resources: Default::default() });
        Ok(())
    }

    fn list_block(&mut self, id: VariableId, block: StructId) -> Result<Block> {
        let shader = self.shader;
        let variable = &self.shader[id];
        let leaves = &mut self.leaves;
        let rules = Rules::of_block(shader, id);
        leaves.start_block(block);
        let (name, output_name) = leaves.take_entry()?;
        let members = describe_members(shader, id, block, leaves)?;
        let is_unsized = shader.types.dimensions(variable.ty).any(|length| length.get().is_none());
        Ok(Block {
            name,
            output_name,
            array_size: if is_unsized { 0 } else { element_count(&shader.types, variable.ty) },
            qualifiers: variable.qualifiers & Qualifiers::MEMORY,
            static_use: false,
            stages: Default::default(),
            group: group(shader, variable),
            binding: None,
            element_bindings: Vec::new(),
            packing: rules.packing,
            size: leaves.layouts.block_size(block, rules),
            members,
        })
    }
}

fn can_be_filtered(texture: Image) -> bool {
    texture.texel.is_float() && !texture.multisampled && texture.dimension != Dimension::Buffer
}

/// In Vulkan, what has no `set` is in set 0.
fn group(shader: &Shader, variable: &Variable) -> Option<u32> {
    let is_in_set =
        shader.dialect.api == Api::Vulkan && !variable.layout.has(LayoutKey::PushConstant);
    variable.layout.get(LayoutKey::Set).or(is_in_set.then_some(0))
}
