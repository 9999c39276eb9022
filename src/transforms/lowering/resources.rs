//! The resources of a program, each once however many stages declare it.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{Bindings, ChosenBinding, Descriptors};
use crate::dialect::Api;
use crate::interface::{Naming, Slot, interface_name};
use crate::transforms::normalize::StageVariable;
use crate::tree::{
    Dimension, ImageKind, LayoutKey, Namespace, Shader, Storage, Variable, VariableId,
};

/// Each of these has a namespace of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Class {
    Opaque,
    UniformBlock,
    StorageBlock,
}

/// What makes two declarations one resource.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Identity {
    /// Vulkan goes by the binding.
    Bound(Slot),
    Named(Class, String),
}

pub(super) struct Resource {
    pub identity: Identity,
    pub name: String,
    pub declarations: SmallVec<[StageVariable; 2]>,
    /// How many bindings its elements take, without their samplers.
    pub count: u32,
    /// Whether some declaration is an array that is too long to split, or has no size. All that
    /// share its binding then stay arrays too.
    is_whole_array: bool,
    pub has_sampler: bool,
    pub chosen: Option<ChosenBinding>,
    /// Its `binding`.
    pub stated: Option<u32>,
    /// The group that it goes to by default.
    pub group: u32,
    /// Where its first element is bound.
    pub slot: Option<Slot>,
    /// The binding of its second element, which the others follow.
    pub later_elements: Option<u32>,
    /// Where the sampler of its first element is bound, which the others follow.
    pub sampler: Option<Slot>,
}

#[derive(Default)]
pub(super) struct Resources {
    /// The default block first, and then as they are declared.
    pub list: Vec<Resource>,
    pub positions: HashMap<Identity, usize>,
}

pub(super) fn is_resource(shader: &Shader, variable: &Variable) -> bool {
    matches!(variable.storage, Storage::Uniform | Storage::Buffer)
        && (shader.types.innermost(variable.ty).is_opaque()
            || shader.types.block(variable.ty).is_some())
        && !variable.is_unbound_block()
        && !variable.layout.has(LayoutKey::DescriptorHeap)
}

impl Resources {
    pub fn collect(shaders: &[Shader], bindings: &Bindings, descriptors: Descriptors) -> Self {
        let mut declarations = Vec::new();
        let mut others = Vec::new();
        for (stage, shader) in shaders.iter().enumerate() {
            for (id, _) in shader.globals() {
                if !is_resource(shader, &shader[id]) {
                    continue;
                }
                let name = reflected_name(shader, id);
                let list =
                    if name == Bindings::DEFAULT_BLOCK { &mut declarations } else { &mut others };
                list.push((name, StageVariable::new(stage, id)));
            }
        }
        let mut resources = Self::default();
        for (name, declaration) in declarations.into_iter().chain(others) {
            let shader = declaration.shader(shaders);
            let variable = declaration.get(shaders);
            let chosen = bindings.chosen.get(&name).copied();
            let resource = resources.find_or_add(shader, variable, name, bindings.group);
            resource.declarations.push(declaration);
            resource.chosen = resource.chosen.or(chosen);
            resource.stated = resource.stated.or(variable.layout.get(LayoutKey::Binding));
            if let Descriptors::Split { longest } = descriptors {
                let length = shader.types.array_length(variable.ty);
                resource.is_whole_array |=
                    variable.ty.is_array() && length.is_none_or(|it| it > longest);
                resource.count = match length {
                    _ if resource.is_whole_array => 1,
                    length => resource.count.max(length.unwrap_or(1)),
                };
                resource.has_sampler |= needs_sampler(shader, variable);
            }
        }
        resources
    }

    fn find_or_add(
        &mut self,
        shader: &Shader,
        variable: &Variable,
        name: String,
        group: u32,
    ) -> &mut Resource {
        let set = variable.layout.get(LayoutKey::Set);
        let class = match (variable.storage, shader.types.block(variable.ty)) {
            (_, None) => Class::Opaque,
            (Storage::Buffer, _) => Class::StorageBlock,
            _ => Class::UniformBlock,
        };
        let identity = match variable.layout.get(LayoutKey::Binding) {
            Some(binding) if shader.dialect.api == Api::Vulkan => {
                Identity::Bound(Slot { group: set.unwrap_or(0), binding })
            }
            _ => Identity::Named(class, name.clone()),
        };
        let position = *self.positions.entry(identity.clone()).or_insert(self.list.len());
        if position == self.list.len() {
            self.list.push(Resource {
                identity,
                name,
                declarations: SmallVec::new(),
                count: 1,
                is_whole_array: false,
                has_sampler: false,
                chosen: None,
                stated: None,
                group: set.unwrap_or(group),
                slot: None,
                later_elements: None,
                sampler: None,
            });
        }
        &mut self.list[position]
    }
}

/// Whether `variable` is a combined sampler of a kind that can be sampled, and not only fetched.
fn needs_sampler(shader: &Shader, variable: &Variable) -> bool {
    let Some(image) = shader.types.innermost(variable.ty).image() else { return false };
    image.kind == ImageKind::Combined && !image.multisampled && image.dimension != Dimension::Buffer
}

/// The name that reflection has for a resource, without indices.
fn reflected_name(shader: &Shader, id: VariableId) -> String {
    let variable = &shader[id];
    let mut name = String::new();
    let own = &shader[variable.name];
    match (variable.namespace, shader.types.block(variable.ty)) {
        (Namespace::Internal, _) if own.starts_with("gl_") => name.push_str(own),
        (Namespace::Internal, Some(block)) => {
            Naming::default().struct_or_block(shader, block, &mut name)
        }
        (Namespace::Internal, None) => Naming::default().global(shader, id, &mut name),
        _ => name.push_str(&shader[interface_name(shader, variable)]),
    }
    name
}

impl Resource {
    /// Writes its bindings into each declaration.
    pub fn qualify(&self, shaders: &mut [Shader]) {
        for declaration in &self.declarations {
            let layout = &mut declaration.get_mut(shaders).layout;
            if let Some(slot) = self.slot {
                layout.set(LayoutKey::Set, slot.group);
                layout.set(LayoutKey::Binding, slot.binding);
            }
            if let Some(binding) = self.later_elements
                && self.count > 1
            {
                layout.set(LayoutKey::ElementBinding, binding);
            }
            if let Some(sampler) = self.sampler {
                layout.set(LayoutKey::SamplerSet, sampler.group);
                layout.set(LayoutKey::SamplerBinding, sampler.binding);
            }
        }
    }
}
