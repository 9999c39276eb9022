//! Marks a storage block `readonly` where WebGPU needs to know that it is.
//!
//! A binding is read-only for all stages or for none, and a vertex shader can bind no other. So a
//! block is marked if all its members are, or if a vertex shader has it and no stage writes it.

use super::resources::Resources;
use super::{Bindings, Descriptors};
use crate::dialect::Stage;
use crate::tree::{Qualifiers, Shader, Storage, VariableId};
use crate::tree_util::{globals_of, is_written, uses_where};

/// Marks the blocks of a program, alike in each stage.
pub fn mark_read_only_buffers(shaders: &mut [Shader]) {
    if shaders.iter().all(|shader| globals_of(shader, Storage::Buffer).next().is_none()) {
        return;
    }
    let written: Vec<Vec<bool>> = shaders.iter().map(written_buffers).collect();
    for resource in Resources::collect(shaders, &Bindings::default(), Descriptors::Combined).list {
        let all = || {
            resource
                .declarations
                .iter()
                .map(|&(at, id)| (&shaders[at], id, written[at][id.index()]))
        };
        let is_unwritten = all()
            .all(|(shader, id, is_written)| shader[id].storage == Storage::Buffer && !is_written);
        if is_unwritten
            && all().any(|(shader, id, _)| shader.stage() == Stage::Vertex || says_so(shader, id))
        {
            resource
                .declarations
                .iter()
                .for_each(|&(at, id)| shaders[at][id].qualifiers |= Qualifiers::READONLY);
        }
    }
}

/// For each variable, whether it is a buffer that the shader writes.
fn written_buffers(shader: &Shader) -> Vec<bool> {
    let mut written = vec![false; shader.variable_ids().len()];
    for (node, id) in uses_where(shader, |id| shader[id].storage == Storage::Buffer) {
        written[id.index()] |= is_written(shader, node);
    }
    written
}

fn says_so(shader: &Shader, block: VariableId) -> bool {
    let mut members = shader.types.fields(shader.types.innermost(shader[block].ty)).iter();
    members
        .all(|field| (field.qualifiers | shader[block].qualifiers).contains(Qualifiers::READONLY))
}
