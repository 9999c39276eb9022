//! Vulkan tells resources apart by set and binding, and OpenGL by name and by a binding for each
//! kind of resource.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::samplers::SamplerPlaces;
use crate::diagnostic::Diagnostic;
use crate::interface::{element_count, interface_name};
use crate::tree::{ImageKind, LayoutKey, Name, Namespace, Shader, Storage, Variable, VariableId};

/// A set and a binding.
pub(super) type Place = (u32, u32);

pub(super) fn place_of(variable: &Variable) -> Option<Place> {
    let set = variable.layout.get(LayoutKey::Set);
    let binding = variable.layout.get(LayoutKey::Binding);
    set.or(binding).map(|_| (set.unwrap_or(0), binding.unwrap_or(0)))
}

/// What OpenGL numbers apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    UniformBlock,
    StorageBlock,
    Sampler,
    Image,
}

/// What makes declarations in two stages one: the kind, the place, and for a combined pair that of
/// its sampler.
type Resource = (Kind, Place, Option<Place>);

fn kind_of(shader: &Shader, variable: &Variable) -> Option<Kind> {
    match (variable.storage, shader.types.innermost(variable.ty).image()) {
        (Storage::Buffer, _) => Some(Kind::StorageBlock),
        (_, Some(image)) => {
            Some(if image.kind == ImageKind::Storage { Kind::Image } else { Kind::Sampler })
        }
        _ => shader.types.block(variable.ty).map(|_| Kind::UniformBlock),
    }
}

/// Gives each resource of the program a binding of its kind: in set 0 its own if that is free, or
/// else the next one. An array takes one for each element.
pub(super) fn renumber(shaders: &mut [Shader], samplers: &[SamplerPlaces]) {
    let mut resources: BTreeMap<Resource, Vec<(usize, VariableId)>> = BTreeMap::new();
    for (stage, shader) in shaders.iter().enumerate() {
        for (id, _) in shader.globals() {
            if let Some((kind, place)) = kind_of(shader, &shader[id]).zip(place_of(&shader[id])) {
                resources
                    .entry((kind, place, samplers[stage].get(&id).copied()))
                    .or_default()
                    .push((stage, id));
            }
        }
    }
    let mut next = [0; 4];
    for ((kind, (set, binding), _), declarations) in resources {
        let count = |&(stage, id): &(usize, VariableId)| {
            element_count(&shaders[stage].types, shaders[stage][id].ty)
        };
        let first = next[kind as usize].max(if set == 0 { binding } else { 0 });
        next[kind as usize] =
            first.saturating_add(declarations.iter().map(count).max().unwrap_or(1));
        for (stage, id) in declarations {
            shaders[stage][id].layout.remove(LayoutKey::Set);
            shaders[stage][id].layout.set(LayoutKey::Binding, first);
        }
    }
}

/// Renames a resource that has the name of an earlier stage's, and is not declared alike.
pub(super) fn separate_names(shaders: &mut [Shader]) {
    let mut declared: HashMap<String, String> = HashMap::new();
    for shader in shaders {
        let is_resource =
            |id: &VariableId| matches!(shader[*id].storage, Storage::Uniform | Storage::Buffer);
        for id in shader.globals().map(|(id, _)| id).filter(is_resource).collect::<Vec<_>>() {
            let block = shader.types.block(shader[id].ty);
            let old = shader[interface_name(shader, &shader[id])].to_owned();
            let signature = signature(shader, id);
            if *declared.entry(old.clone()).or_insert_with(|| signature.clone()) == signature {
                continue;
            }
            let new =
                unused_name(shader, format!("{old}_{}", shader.stage().name().replace('-', "_")));
            match block {
                Some(block) => shader.types.edit_struct(block, |block| block.name = new),
                None => shader[id].name = new,
            }
            // Without an instance name, its members would still meet the other block's.
            if shader[id].name == Name::EMPTY {
                (shader[id].name, shader[id].namespace) = (new, Namespace::Internal);
            }
            let message = format!(
                "`{old}` becomes `{}`, since another stage means something else by it",
                &shader[new]
            );
            shader.warnings.push(Diagnostic::warning(shader[id].span, message));
        }
    }
}

/// What OpenGL's linker compares.
fn signature(shader: &Shader, id: VariableId) -> String {
    let variable = &shader[id];
    let fields = shader.types.fields(shader.types.innermost(variable.ty)).iter();
    let fields: Vec<_> =
        fields.map(|it| (&shader[it.name], shader.type_name(it.ty), &it.layout)).collect();
    format!(
        "{:?}",
        (shader.type_name(variable.ty), variable.name == Name::EMPTY, place_of(variable), fields)
    )
}

/// `name`, or if the shader has that, one like it.
pub(super) fn unused_name(shader: &mut Shader, mut name: String) -> Name {
    while shader.names.find(&name).is_some() {
        name.push('1');
    }
    shader.names.intern(&name)
}
