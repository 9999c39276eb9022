//! Removes the functions that `main` never reaches, and the variables that nothing names.
//!
//! Engines send whole libraries with each shader, so everything later has less to do. Interface
//! variables stay.

use crate::diagnostic::Result;
use crate::tree::{
    CallGraph, Kind, Known, NodeId, Op, Shader, StaticUse, Storage, Subroutine, Variable,
    VariableId,
};
use crate::tree_util::{drop_functions, find_main, has_side_effects, unnamed_variables};

/// Drops what is unused. A shader without `main` is a library, and keeps everything.
pub fn drop_unused(shader: &mut Shader) -> Result<()> {
    let Some((main, _)) = find_main(shader) else { return Ok(()) };
    let before = shader.children(Shader::ROOT).len();
    if shader.function_ids().len() > 1 {
        let choices =
            shader.function_ids().filter(|&function| shader[function].subroutine != Subroutine::No);
        let reached = CallGraph::new(shader).reachable(choices.chain([main]));
        drop_functions(shader, |function| !reached[function.index()]);
    }
    // The source tells of most variables that they are named, which spares most shaders the search.
    let has_lost_functions = shader.children(Shader::ROOT).len() < before;
    drop_unnamed(shader, |variable| {
        variable.static_use & (StaticUse::NAMED | StaticUse::MEASURED) != StaticUse::NAMED
            || has_lost_functions && variable.storage == Storage::Global
    });
    Ok(())
}

/// Takes out the declarations of the private variables that `is_suspect` likes and that nothing
/// names.
#[inline]
pub(in crate::transforms) fn drop_unnamed(
    shader: &mut Shader,
    is_suspect: impl Fn(&Variable) -> bool,
) {
    let is_candidate = |id: VariableId| {
        is_suspect(&shader[id])
            && matches!(shader[id].storage, Storage::Local | Storage::Global)
            && !matches!(shader[id].known, Known::Specialized(_))
    };
    if !shader.variable_ids().any(is_candidate) {
        return;
    }
    let is_unnamed = unnamed_variables(shader, is_candidate);
    let is_unused = |shader: &Shader, node: NodeId| {
        matches!(shader.op(node), Op::Declaration(id) if is_unnamed[id.index()])
            && !has_side_effects(shader, node)
    };
    let unused =
        shader.find_including_detached(Kind::Declaration).filter(|&node| is_unused(shader, node));
    let holders = unused.filter_map(|node| shader.parent(node));
    let mut lists: Vec<NodeId> =
        holders.filter(|&list| matches!(shader.op(list), Op::Block | Op::Unit)).collect();
    lists.sort_unstable();
    lists.dedup();
    for list in lists {
        shader.retain_children(list, |shader, node| !is_unused(shader, node));
    }
}
