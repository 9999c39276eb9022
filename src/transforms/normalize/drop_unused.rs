//! Removes the functions that `main` never reaches, and the variables that nothing names.
//!
//! `float f() { ... } void main() { float unused; o = v; }` becomes `void main() { o = v; }`
//!
//! Engines send whole libraries with each shader, so this leaves every later pass less to do.
//! Interface variables stay.

use crate::diagnostic::Result;
use crate::tree::{
    CallGraph, Kind, Known, NodeId, Op, Shader, StaticUse, Storage, Subroutine, Variable,
    VariableId,
};
use crate::tree_util::{drop_functions, find_main, has_side_effects, unnamed_variables};

/// Drops what is unused. A shader without `main` is a library, and keeps everything.
pub fn drop_unused(shader: &mut Shader) -> Result<()> {
    let Some((main, _)) = find_main(shader) else { return Ok(()) };
    let count_before = shader.children(Shader::ROOT).len();
    if shader.function_ids().len() > 1 {
        // The host may select any subroutine.
        let subroutines =
            shader.function_ids().filter(|&function| shader[function].subroutine != Subroutine::No);
        let reached = CallGraph::new(shader).reachable(subroutines.chain([main]));
        drop_functions(shader, |function| !reached[function.index()]);
    }
    let has_lost_functions = shader.children(Shader::ROOT).len() < count_before;
    // The parser has noted which variables are named, which spares most shaders the search.
    drop_unnamed(shader, |variable| {
        let may_be_unnamed = !variable.static_use.contains(StaticUse::NAMED)
            || variable.static_use.contains(StaticUse::MEASURED);
        may_be_unnamed || (has_lost_functions && variable.storage == Storage::Global)
    });
    Ok(())
}

/// Removes the declarations of the private variables that `is_suspect` accepts and that nothing
/// names.
pub(in crate::transforms) fn drop_unnamed(
    shader: &mut Shader,
    is_suspect: impl Fn(&Variable) -> bool,
) {
    let is_candidate = |id: VariableId| {
        is_suspect(&shader[id])
            && matches!(shader[id].storage, Storage::Local | Storage::Global)
            && !matches!(shader[id].known, Known::Specialized(_))
    };
    if shader.variable_ids().any(is_candidate) {
        let is_unnamed = unnamed_variables(shader, is_candidate);
        drop_declarations(shader, &is_unnamed);
    }
}

/// Keeps those whose initialiser has side effects, and those that start a loop.
fn drop_declarations(shader: &mut Shader, is_unnamed: &[bool]) {
    let is_unused = |shader: &Shader, node: NodeId| {
        shader.declared(node).is_some_and(|id| is_unnamed[id.index()])
            && !has_side_effects(shader, node)
    };
    let mut lists = Vec::new();
    for declaration in shader.find_including_detached(Kind::Declaration) {
        if is_unused(shader, declaration)
            && let Some(list) = shader.parent(declaration)
            && matches!(shader.op(list), Op::Block | Op::Unit)
        {
            lists.push(list);
        }
    }
    lists.sort_unstable();
    lists.dedup();
    for list in lists {
        shader.retain_children(list, |shader, node| !is_unused(shader, node));
    }
}
