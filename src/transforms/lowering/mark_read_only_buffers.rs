//! Marks a storage block `readonly` where WebGPU needs to know that it is.
//!
//! In a vertex shader, `buffer B { vec4 p[]; };` becomes `readonly buffer B { vec4 p[]; };`
//!
//! A binding is read-only for all stages or for none, and a vertex shader can bind no other. So a
//! block is marked if all its members are, or if a vertex shader has it and no stage writes it.

use super::resources::Resources;
use super::{Bindings, Descriptors};
use crate::dialect::Stage;
use crate::transforms::normalize::StageVariable;
use crate::tree::{Qualifiers, Shader, Storage, Variable};
use crate::tree_util::{globals_of, written_variables};

/// Marks the blocks of a program, alike in each stage.
pub fn mark_read_only_buffers(shaders: &mut [Shader]) {
    if shaders.iter().all(|shader| globals_of(shader, Storage::Buffer).next().is_none()) {
        return;
    }
    let mut written = Vec::new();
    for shader in &*shaders {
        written.push(written_variables(shader, |id| shader[id].storage == Storage::Buffer));
    }
    for resource in Resources::collect(shaders, &Bindings::default(), Descriptors::Combined).list {
        let is_unwritten = |block: &StageVariable| {
            block.get(shaders).storage == Storage::Buffer && !written[block.stage][block.id.index()]
        };
        let needs_mark = |block: &StageVariable| {
            let shader = block.shader(shaders);
            shader.stage() == Stage::Vertex || is_declared_read_only(shader, block.get(shaders))
        };
        let blocks = resource.declarations;
        if blocks.iter().all(is_unwritten) && blocks.iter().any(needs_mark) {
            for block in blocks {
                block.get_mut(shaders).qualifiers |= Qualifiers::READONLY;
            }
        }
    }
}

fn is_declared_read_only(shader: &Shader, block: &Variable) -> bool {
    let members = shader.types.fields(shader.types.innermost(block.ty));
    members.iter().all(|field| (field.qualifiers | block.qualifiers).contains(Qualifiers::READONLY))
}
