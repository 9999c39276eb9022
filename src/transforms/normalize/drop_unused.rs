//! Removes the functions that `main` never reaches, and the variables that nothing names.
//!
//! Engines send whole libraries with each shader, so everything later has less to do. Interface variables stay.

use crate::diagnostic::Result;
use crate::tree::{CallGraph, Kind, Known, NodeId, Op, Shader, StaticUse, Storage, Subroutine, Variable};
use crate::tree_util::{find_main, has_side_effects};

/// Drops what is unused. A shader without `main` is a library, and keeps everything.
///
/// # Errors
/// None: the signature is that of every pass.
pub fn drop_unused(shader: &mut Shader) -> Result<()> {
    let Some((main, _)) = find_main(shader) else { return Ok(()) };
    let before = shader.children(Shader::ROOT).len();
    if shader.function_ids().len() > 1 {
        let choices = shader.function_ids().filter(|&function| shader[function].subroutine != Subroutine::No);
        let reached = CallGraph::new(shader).reachable(choices.chain([main]));
        shader.retain_children(
            Shader::ROOT,
            |shader, node| !matches!(shader.op(node), Op::Function(it) if !reached[it.index()]),
        );
    }
    drop_variables(shader, shader.children(Shader::ROOT).len() < before);
    Ok(())
}

fn drop_variables(shader: &mut Shader, has_lost_functions: bool) {
    // Only what the source never names, or a global that a dropped function may have named, is a candidate.
    // That spares most shaders the search.
    let is_candidate = |variable: &Variable| {
        (!variable.static_use.contains(StaticUse::NAMED) || has_lost_functions && variable.storage == Storage::Global)
            && matches!(variable.storage, Storage::Local | Storage::Global)
            && !matches!(variable.known, Known::Specialized(_))
    };
    if !shader.variable_ids().any(|variable| is_candidate(&shader[variable])) {
        return;
    }
    let mut is_needed: Vec<bool> = shader.variable_ids().map(|variable| !is_candidate(&shader[variable])).collect();
    for node in shader.ever_made(Kind::Symbol) {
        if let Some(variable) = shader.symbol(node).filter(|variable| !is_needed[variable.index()]) {
            is_needed[variable.index()] = shader.is_attached(node);
        }
    }
    let is_unused = |shader: &Shader, node: NodeId| {
        matches!(shader.op(node), Op::Declaration(variable) if !is_needed[variable.index()])
            && !has_side_effects(shader, node)
    };
    let holders = shader
        .ever_made(Kind::Declaration)
        .filter(|&node| is_unused(shader, node))
        .filter_map(|node| shader.parent(node));
    let mut lists: Vec<NodeId> = holders.filter(|&list| matches!(shader.op(list), Op::Block | Op::Unit)).collect();
    lists.sort_unstable();
    lists.dedup();
    for list in lists {
        shader.retain_children(list, |shader, node| !is_unused(shader, node));
    }
}
