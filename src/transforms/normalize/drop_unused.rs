//! Removes the functions that `main` never reaches, and the variables that nothing names.
//!
//! Engines send whole libraries with each shader, so everything later has less to do. Interface variables stay.

use crate::diagnostic::Result;
use crate::tree::{CallGraph, Kind, Known, NodeId, Op, Shader, Storage, Subroutine};
use crate::tree_util::{find_main, has_side_effects};

/// Drops what is unused. A shader without `main` is a library, and keeps everything.
///
/// # Errors
/// None: the signature is that of every pass.
pub fn drop_unused(shader: &mut Shader) -> Result<()> {
    let Some((main, _)) = find_main(shader) else { return Ok(()) };
    if shader.function_ids().len() > 1 {
        let choices = shader.function_ids().filter(|&function| shader[function].subroutine != Subroutine::No);
        let reached = CallGraph::new(shader).reachable(choices.chain([main]));
        shader.retain_children(
            Shader::ROOT,
            |shader, node| !matches!(shader.op(node), Op::Function(it) if !reached[it.index()]),
        );
    }
    drop_variables(shader);
    Ok(())
}

fn drop_variables(shader: &mut Shader) {
    let mut is_named = vec![false; shader.variable_ids().len()];
    for node in shader.ever_made(Kind::Symbol) {
        if let Some(variable) = shader.symbol(node).filter(|it| !is_named[it.index()]) {
            is_named[variable.index()] = shader.is_attached(node);
        }
    }
    let is_unused = |shader: &Shader, node: NodeId| {
        matches!(shader.op(node), Op::Declaration(variable) if !is_named[variable.index()]
            && matches!(shader[variable].storage, Storage::Local | Storage::Global)
            && !matches!(shader[variable].known, Known::Specialized(_))
            && !has_side_effects(shader, node))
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
