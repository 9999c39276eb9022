//! Gives a location to each uniform outside a block, since OpenGL cannot look up a name in SPIR-V.
//!
//! `uniform vec4 a[2], b;` gets the locations 0 and 2.

use hashbrown::HashMap;

use super::numbers::Numbers;
use crate::interface::Layouts;
use crate::transforms::normalize::StageVariable;
use crate::tree::{LayoutKey, Shader, Storage, Type};
use crate::tree_util::globals_of;

/// Numbers them as they are declared. A name gets the same location in every stage.
pub fn map_uniform_locations(shaders: &mut [Shader]) {
    let mut numbers = Numbers::default();
    let mut by_name = HashMap::new();
    let mut unplaced = Vec::new();
    for (stage, shader) in shaders.iter().enumerate() {
        let mut layouts = Layouts::new(&shader.types);
        for id in globals_of(shader, Storage::Uniform) {
            let uniform = &shader[id];
            let is_counter = shader.types.innermost(uniform.ty) == Type::ATOMIC_UINT;
            let is_plane = uniform.ty.plane_texel().is_some();
            if is_counter || is_plane || shader.types.block(uniform.ty).is_some() {
                continue;
            }
            let name = shader[uniform.name].to_owned();
            let count = layouts.uniform_locations(uniform.ty);
            if let Some(location) = uniform.layout.get(LayoutKey::Location) {
                numbers.reserve(location, count);
                by_name.insert(name, location);
            } else {
                unplaced.push((StageVariable::new(stage, id), name, count));
            }
        }
    }
    for (uniform, name, count) in unplaced {
        let location = *by_name.entry(name).or_insert_with(|| numbers.allocate(0, count));
        uniform.get_mut(shaders).layout.set(LayoutKey::Location, location);
    }
}
