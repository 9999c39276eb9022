//! Gives resources the bindings and names that OpenGL needs.
//!
//! Vulkan tells resources apart by set and binding. OpenGL tells them apart by name, and numbers
//! each kind of resource separately.

use hashbrown::HashMap;

use super::samplers::SamplerBindings;
use crate::diagnostic::Diagnostic;
use crate::interface::{element_count, interface_name};
use crate::tree::{ImageKind, LayoutKey, Name, Namespace, Shader, Storage, Variable, VariableId};

/// Where Vulkan binds a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct DescriptorBinding {
    set: u32,
    binding: u32,
}

impl DescriptorBinding {
    /// `None` if `variable` states neither number.
    pub fn of(variable: &Variable) -> Option<Self> {
        let set = variable.layout.get(LayoutKey::Set);
        let binding = variable.layout.get(LayoutKey::Binding);
        if set.is_none() && binding.is_none() {
            return None;
        }
        Some(Self { set: set.unwrap_or(0), binding: binding.unwrap_or(0) })
    }
}

/// The kinds of resource that OpenGL numbers separately.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ResourceKind {
    UniformBlock,
    StorageBlock,
    Sampler,
    Image,
}

impl ResourceKind {
    fn of(shader: &Shader, variable: &Variable) -> Option<Self> {
        if variable.storage == Storage::Buffer {
            return Some(Self::StorageBlock);
        }
        match shader.types.innermost(variable.ty).image() {
            Some(image) if image.kind == ImageKind::Storage => Some(Self::Image),
            Some(_) => Some(Self::Sampler),
            None => shader.types.block(variable.ty).map(|_| Self::UniformBlock),
        }
    }
}

/// What makes the declarations of several stages one resource.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Resource {
    kind: ResourceKind,
    descriptor: DescriptorBinding,
    /// For a texture that was combined with a sampler, the sampler's binding.
    sampler: Option<DescriptorBinding>,
}

struct Declaration {
    resource: Resource,
    /// The index of its shader.
    stage: usize,
    id: VariableId,
    /// How many bindings it needs in OpenGL: one for each element of an array.
    count: u32,
}

/// Gives each resource of the program a binding among those of its kind. A resource of set 0 keeps
/// its own if that is free. Any other gets the next free one.
pub(super) fn renumber(shaders: &mut [Shader], samplers: &[SamplerBindings]) {
    let mut declarations = declarations(shaders, samplers);
    tiny_sort::unstable::sort_by_key(&mut declarations, |declaration| declaration.resource);
    for of_one_kind in declarations.chunk_by(|a, b| a.resource.kind == b.resource.kind) {
        let mut next = 0;
        for of_one_resource in of_one_kind.chunk_by(|a, b| a.resource == b.resource) {
            let DescriptorBinding { set, binding } = of_one_resource[0].resource.descriptor;
            let first = if set == 0 { binding.max(next) } else { next };
            for &Declaration { stage, id, count, .. } in of_one_resource {
                let layout = &mut shaders[stage][id].layout;
                layout.remove(LayoutKey::Set);
                layout.set(LayoutKey::Binding, first);
                next = next.max(first.saturating_add(count));
            }
        }
    }
}

fn declarations(shaders: &[Shader], samplers: &[SamplerBindings]) -> Vec<Declaration> {
    let mut declarations = Vec::new();
    for (stage, shader) in shaders.iter().enumerate() {
        for (id, _) in shader.globals() {
            let variable = &shader[id];
            let Some(kind) = ResourceKind::of(shader, variable) else { continue };
            let Some(descriptor) = DescriptorBinding::of(variable) else { continue };
            let sampler = samplers[stage].get(&id).copied();
            let resource = Resource { kind, descriptor, sampler };
            let count = element_count(&shader.types, variable.ty);
            declarations.push(Declaration { resource, stage, id, count });
        }
    }
    declarations
}

/// Renames each resource that has the name of an earlier stage's, but is declared differently.
pub(super) fn separate_names(shaders: &mut [Shader]) {
    let mut signatures: HashMap<String, String> = HashMap::new();
    for shader in shaders {
        let mut clashing = Vec::new();
        for (id, _) in shader.globals() {
            if !matches!(shader[id].storage, Storage::Uniform | Storage::Buffer) {
                continue;
            }
            let name = shader[interface_name(shader, &shader[id])].to_owned();
            let signature = signature(shader, id);
            if *signatures.entry(name).or_insert_with(|| signature.clone()) != signature {
                clashing.push(id);
            }
        }
        for id in clashing {
            rename_after_stage(shader, id);
        }
    }
}

fn rename_after_stage(shader: &mut Shader, id: VariableId) {
    let old = shader[interface_name(shader, &shader[id])].to_owned();
    let stage = shader.stage().name().replace('-', "_");
    let new = unused_name(shader, format!("{old}_{stage}"));
    match shader.types.block(shader[id].ty) {
        Some(block) => shader.types.edit_struct(block, |block| block.name = new),
        None => shader[id].name = new,
    }
    // Without an instance name, its members would still clash with the other block's.
    if shader[id].name == Name::EMPTY {
        shader[id].name = new;
        shader[id].namespace = Namespace::Internal;
    }
    let new = &shader[new];
    let message =
        format!("`{old}` becomes `{new}`, since another stage means something else by it");
    shader.warnings.push(Diagnostic::warning(shader[id].span, message));
}

/// All that OpenGL's linker compares, as text.
fn signature(shader: &Shader, id: VariableId) -> String {
    let variable = &shader[id];
    let ty = shader.type_name(variable.ty);
    let has_instance_name = variable.name != Name::EMPTY;
    let mut text = format!("{ty} {has_instance_name} {:?}", DescriptorBinding::of(variable));
    for field in shader.types.fields(shader.types.innermost(variable.ty)) {
        let ty = shader.type_name(field.ty);
        text += &format!("; {ty} {} {:?}", &shader[field.name], field.layout);
    }
    text
}

/// `name`, or a longer one if the shader already has that.
pub(super) fn unused_name(shader: &mut Shader, mut name: String) -> Name {
    while shader.names.find(&name).is_some() {
        name.push('1');
    }
    shader.names.intern(&name)
}
