//! Removes the uniforms, blocks and inputs that a stage does not use, as OpenGL's linker does.
//!
//! WebGPU counts all that is declared against its limits, and wants an output for every input. An
//! output that the next stage does not read becomes a plain variable.

use crate::dialect::{Api, Stage};
use crate::interface::{connected_varyings, is_captured};
use crate::tree::{LayoutKey, NodeId, Op, Shader, Storage, VariableId};
use crate::tree_util::{globals_of, make_private, unnamed_variables};

/// Drops them from each stage of OpenGL's GLSL. Varyings stay where the stage at their other end is
/// not given. So does what transform feedback captures: outputs that have an `xfb_offset`, or are
/// among `captured`.
pub fn drop_inactive_interface(shaders: &mut [Shader], captured: &[String]) {
    let is_opengl = |shader: &Shader| shader.dialect.api == Api::OpenGl;
    for (position, shader) in shaders.iter_mut().enumerate().filter(|(_, shader)| is_opengl(shader))
    {
        drop_unnamed(shader, position > 0 || shader.stage() == Stage::Vertex);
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
    let can_go = |shader: &Shader, id: VariableId, declaration: NodeId| match shader[id].storage {
        Storage::In => drops_inputs,
        // What it states holds for the other stages too.
        Storage::Uniform | Storage::Buffer => {
            let is_placed = shader[id].layout.has(LayoutKey::Binding)
                || shader[id].layout.has(LayoutKey::Location);
            !is_placed && shader.children(declaration).is_empty()
        }
        _ => false,
    };
    shader.retain_children(Shader::ROOT, |shader, node| {
        !matches!(shader.op(node), Op::Declaration(id) if is_unnamed[id.index()] && can_go(shader, id, node))
    });
}

fn drop_unread_outputs(shaders: &mut [Shader], producer: usize, captured: &[String]) {
    let mut is_read = vec![false; shaders[producer].variable_ids().len()];
    connected_varyings(shaders, producer)
        .into_iter()
        .for_each(|[output, _]| is_read[output.index()] = true);
    let shader = &mut shaders[producer];
    let unread: Vec<_> = globals_of(shader, Storage::Out)
        .filter(|&id| !is_read[id.index()] && !is_captured(shader, &shader[id], captured))
        .collect();
    unread.into_iter().for_each(|id| make_private(shader, id));
}
