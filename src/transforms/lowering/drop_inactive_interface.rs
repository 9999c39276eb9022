//! Removes the uniforms, blocks and inputs that a stage does not use, as OpenGL's linker does.
//!
//! `uniform sampler2D unused;` goes, and `out vec2 uv;` becomes `vec2 uv;` if the next stage does
//! not read it.
//!
//! WebGPU counts all that is declared against its limits, and wants an output for every input.

use crate::dialect::{Api, Stage};
use crate::interface::{connected_varyings, is_captured};
use crate::tree::{LayoutKey, Shader, Storage, VariableId};
use crate::tree_util::{globals_of, make_private, unnamed_variables};

/// Drops them from each stage of OpenGL's GLSL. Varyings stay where the stage at their other end is
/// not given. So does what transform feedback captures: outputs that have an `xfb_offset`, or are
/// among `captured`.
pub fn drop_inactive_interface(shaders: &mut [Shader], captured: &[String]) {
    let is_opengl = |shader: &Shader| shader.dialect.api == Api::OpenGl;
    for (position, shader) in shaders.iter_mut().enumerate() {
        if is_opengl(shader) {
            let drops_inputs = position > 0 || shader.stage() == Stage::Vertex;
            drop_unnamed(shader, drops_inputs);
        }
    }
    for producer in 0..shaders.len().saturating_sub(1) {
        // The invocations of a tessellation control shader read each other's outputs.
        if shaders[producer..=producer + 1].iter().all(is_opengl)
            && shaders[producer].stage() != Stage::TessControl
        {
            drop_unread_outputs(shaders, producer, captured);
        }
    }
}

fn drop_unnamed(shader: &mut Shader, drops_inputs: bool) {
    let is_unnamed = unnamed_variables(shader, |id| shader[id].storage.is_interface());
    shader.retain_children(Shader::ROOT, |shader, node| {
        let Some(id) = shader.declared(node) else { return true };
        match shader[id].storage {
            _ if !is_unnamed[id.index()] => true,
            Storage::In => !drops_inputs,
            // A binding, a location or an initialiser holds for the other stages too.
            Storage::Uniform | Storage::Buffer => {
                shader[id].layout.has(LayoutKey::Binding)
                    || shader[id].layout.has(LayoutKey::Location)
                    || !shader.children(node).is_empty()
            }
            _ => true,
        }
    });
}

fn drop_unread_outputs(shaders: &mut [Shader], producer: usize, captured: &[String]) {
    let mut is_read = vec![false; shaders[producer].variable_ids().len()];
    for [output, _] in connected_varyings(shaders, producer) {
        is_read[output.index()] = true;
    }
    let shader = &mut shaders[producer];
    let mut unread: Vec<VariableId> = globals_of(shader, Storage::Out).collect();
    unread.retain(|&id| !is_read[id.index()] && !is_captured(shader, &shader[id], captured));
    for id in unread {
        make_private(shader, id);
    }
}
