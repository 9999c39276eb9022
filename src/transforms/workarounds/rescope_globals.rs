//! Some compilers keep a global in memory, where a local would live in registers.
//!
//! `float g; void main() { g = 1.0; }` becomes `void main() { float g; g = 1.0; }`. A global keeps
//! its value from one call to the next, so it moves only into a function that runs at most once.

use hashbrown::HashMap;

use crate::diagnostic::Result;
use crate::tree::{
    CallGraph, FunctionId, Kind, Known, NodeId, Op, Shader, Storage, Subroutine, VariableId,
};
use crate::tree_util::{Edits, update_tree, uses_where};

/// Moves each private global that only one such function uses to the start of that function.
pub fn rescope_globals(shader: &mut Shader) -> Result<()> {
    let runs_once = functions_that_run_once(shader);
    let mut homes: HashMap<VariableId, Option<FunctionId>> = HashMap::new();
    let is_private = |id: VariableId| {
        shader[id].storage == Storage::Global && shader[id].known == Known::Nothing
    };
    for (node, global) in uses_where(shader, is_private) {
        let user = shader.enclosing_function(node).filter(|user| runs_once[user.index()]);
        let home = homes.entry(global).or_insert(user);
        *home = home.filter(|&home| Some(home) == user);
    }
    let mut edits = Edits::default();
    for (global, declaration) in Vec::from_iter(shader.globals()) {
        let Some(body) = homes.get(&global).and_then(|&home| shader.body(home?)) else { continue };
        if shader.is_computed((global, declaration)) {
            continue;
        }
        shader[global].storage = Storage::Local;
        let value = shader.take_children(declaration);
        let local = shader.build(Op::Declaration(global), value)?;
        edits.remove(declaration);
        edits.insert_before(shader.children(body)[0], local);
    }
    update_tree(shader, edits)
}

/// For each function, whether it is `main`, or has one call outside loops in another such function.
fn functions_that_run_once(shader: &Shader) -> Vec<bool> {
    let mut calls: Vec<Vec<NodeId>> = vec![Vec::new(); shader.function_ids().len()];
    for node in shader.find_any(&[Kind::Call.into(), Kind::Callback.into()]) {
        if let Op::Call(callee) | Op::Callback(callee) = shader.op(node) {
            calls[callee.index()].push(node);
        }
    }
    let mut runs_once = vec![false; calls.len()];
    let order = CallGraph::new(shader).callees_first().unwrap_or_default();
    for &function in order.iter().rev() {
        runs_once[function.index()] = match calls[function.index()][..] {
            _ if shader[function].subroutine != Subroutine::No => false,
            [] => shader[function].is_main(),
            [call] => {
                shader.op(call) == Op::Call(function)
                    && !shader.ancestors(call).any(|node| matches!(shader.op(node), Op::Loop(_)))
                    && shader.enclosing_function(call).is_some_and(|it| runs_once[it.index()])
            }
            _ => false,
        };
    }
    runs_once
}
