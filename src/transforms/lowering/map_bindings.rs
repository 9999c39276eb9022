//! Gives each resource without a binding the one that glslang's `--auto-map-bindings` gives it.
//!
//! In `uniform sampler2D unused, a, b;`, `a` and `b` get the bindings 0 and 1: those that the code
//! uses come first. Each takes the lowest that is free in its set, from the base of its kind on.

use hashbrown::HashMap;

use super::BindingShift;
use super::numbers::Numbers;
use super::shift_bindings::bases;
use crate::dialect::Api;
use crate::interface::{element_count, interface_name};
use crate::transforms::normalize::StageVariable;
use crate::tree::{LayoutKey, Shader};
use crate::tree_util::unnamed_variables;

/// What becomes of a resource that has no binding, and that the code does not use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnusedResources {
    /// It gets a binding of its own, after the others.
    Numbered,
    /// It gets binding 0, free or not, as from glslang.
    AtZero,
}

/// A resource without a binding.
struct Unbound {
    variable: StageVariable,
    base: u32,
    is_unused: bool,
}

/// Binds the resources of a program. A name gets the same binding in every stage.
pub fn map_bindings(shaders: &mut [Shader], shifts: &[BindingShift], unused: UnusedResources) {
    let mut sets: HashMap<u32, Numbers> = HashMap::new();
    let mut by_name = HashMap::new();
    let mut unbound = Vec::new();
    for (stage, shader) in shaders.iter().enumerate() {
        let is_unused = unnamed_variables(shader, |id| shader[id].storage.is_interface());
        for (id, base) in bases(shader, shifts) {
            let variable = StageVariable::new(stage, id);
            let Some(binding) = shader[id].layout.get(LayoutKey::Binding) else {
                unbound.push(Unbound { variable, base, is_unused: is_unused[id.index()] });
                continue;
            };
            let (set, name) = identity(shaders, variable);
            sets.entry(set).or_default().reserve(binding, binding_count(shaders, variable));
            by_name.insert((set, name), binding);
        }
    }
    tiny_sort::stable::sort_by_key(&mut unbound, |resource| {
        (resource.is_unused, !resource.variable.get(shaders).layout.has(LayoutKey::Set))
    });
    for Unbound { variable, base, is_unused } in unbound {
        let (set, name) = identity(shaders, variable);
        let count = binding_count(shaders, variable);
        let allocate = || match unused {
            UnusedResources::AtZero if is_unused => 0,
            _ => sets.entry(set).or_default().allocate_lowest(base, count),
        };
        let binding = *by_name.entry((set, name)).or_insert_with(allocate);
        variable.get_mut(shaders).layout.set(LayoutKey::Binding, binding);
    }
}

/// The set and the name of a resource.
fn identity(shaders: &[Shader], resource: StageVariable) -> (u32, String) {
    let shader = resource.shader(shaders);
    let variable = resource.get(shaders);
    let set = variable.layout.get(LayoutKey::Set).unwrap_or(0);
    (set, shader[interface_name(shader, variable)].into())
}

/// OpenGL gives each element of an array a binding, and Vulkan the whole array.
fn binding_count(shaders: &[Shader], resource: StageVariable) -> u32 {
    let shader = resource.shader(shaders);
    match shader.dialect.api {
        Api::OpenGl => element_count(&shader.types, resource.get(shaders).ty).max(1),
        Api::Vulkan => 1,
    }
}
