//! Code that runs as a vertex is finished.

use super::{function, run_at_end_of_main};
use crate::diagnostic::Result;
use crate::dialect::Stage;
use crate::tree::{Builtin, NodeId, Op, Shader, Subtree, VariableId};

/// Runs `statements`, which change `output`, on each vertex that the shader emits for drawing.
///
/// That is as `main` ends, or in a geometry shader at each `EmitVertex`. The shader itself never
/// sees the change.
///
/// # Errors
/// If the shader has no `main`.
pub fn adjust_vertex_output(
    shader: &mut Shader,
    output: VariableId,
    statements: Vec<Subtree>,
) -> Result<()> {
    if shader.stage() != Stage::Geometry {
        return run_at_end_of_main(shader, statements);
    }
    // Only the first stream is drawn.
    let is_drawn = |call: &NodeId| {
        shader.children(*call).iter().all(|&stream| shader.integer(stream) == Some(0))
    };
    let mut calls =
        shader.find_any(&[Builtin::EmitVertex.into(), Builtin::EmitStreamVertex.into()]);
    calls.retain(is_drawn);
    let text = "void emitVertex() { $T own = $output; $statements; EmitVertex(); $output = own; }";
    let ty = (shader[output].ty, shader[output].precision);
    let emit = function!(shader, text, T = ty, output, statements)?;
    for call in calls {
        let adjusted = shader.build(Op::Call(emit), [])?;
        shader.replace(call, adjusted);
    }
    Ok(())
}
