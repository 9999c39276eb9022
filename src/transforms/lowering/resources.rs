//! The resources of a program, each once however many stages declare it.

use hashbrown::HashMap;

use super::{Bindings, ChosenBinding, Descriptors};
use crate::dialect::Api;
use crate::interface::{Naming, Slot, interface_name};
use crate::tree::{
    Dimension, ImageKind, LayoutKey, Namespace, Shader, Storage, Variable, VariableId,
};

/// Names are apart for each of these.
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
    /// Each with the position of its stage.
    pub declarations: Vec<(usize, VariableId)>,
    /// How many bindings its elements take, without their samplers.
    pub count: u32,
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
        && !variable.layout.has(LayoutKey::PushConstant)
        && !variable.layout.has(LayoutKey::DescriptorHeap)
}

impl Resources {
    pub fn collect(shaders: &[Shader], bindings: &Bindings, descriptors: Descriptors) -> Self {
        let mut declarations = Vec::new();
        for (at, shader) in shaders.iter().enumerate() {
            let resources = shader.globals().filter(|&(id, _)| is_resource(shader, &shader[id]));
            declarations.extend(resources.map(|(id, _)| (reflected_name(shader, id), at, id)));
        }
        declarations.sort_by_key(|(name, ..)| name != Bindings::DEFAULT_BLOCK);
        let mut resources = Self::default();
        for (name, at, id) in declarations {
            let shader = &shaders[at];
            let variable = &shaders[at][id];
            let chosen = bindings.chosen.get(&name).copied();
            let resource = resources.find_or_add(shader, variable, name, bindings.group);
            resource.declarations.push((at, id));
            resource.chosen = resource.chosen.or(chosen);
            resource.stated = resource.stated.or(variable.layout.get(LayoutKey::Binding));
            if let Descriptors::Split { longest } = descriptors {
                let length = shader.types.array_length(variable.ty);
                resource.count =
                    resource.count.max(length.filter(|&it| it <= longest).unwrap_or(1));
                resource.has_sampler |=
                    shader.types.innermost(variable.ty).image().is_some_and(|image| {
                        image.kind == ImageKind::Combined
                            && !image.multisampled
                            && image.dimension != Dimension::Buffer
                    });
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
        let identity = match variable
            .layout
            .get(LayoutKey::Binding)
            .filter(|_| shader.dialect.api == Api::Vulkan)
        {
            Some(binding) => Identity::Bound(Slot { group: set.unwrap_or(0), binding }),
            None => Identity::Named(class, name.clone()),
        };
        let position = *self.positions.entry(identity.clone()).or_insert(self.list.len());
        if position == self.list.len() {
            self.list.push(Resource {
                identity,
                name,
                declarations: Vec::new(),
                count: 1,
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
        let entries = [
            (LayoutKey::Set, self.slot.map(|it| it.group)),
            (LayoutKey::Binding, self.slot.map(|it| it.binding)),
            (LayoutKey::ElementBinding, self.later_elements.filter(|_| self.count > 1)),
            (LayoutKey::SamplerSet, self.sampler.map(|it| it.group)),
            (LayoutKey::SamplerBinding, self.sampler.map(|it| it.binding)),
        ];
        for &(at, id) in &self.declarations {
            for (key, value) in entries.into_iter().filter_map(|(key, value)| Some((key, value?))) {
                shaders[at][id].layout.set(key, value);
            }
        }
    }
}
