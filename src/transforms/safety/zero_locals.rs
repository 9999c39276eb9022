//! Gives zero to each local and plain global that has no initialiser, and to each `out` parameter,
//! unless it is surely written before it is read.
//!
//! - `vec2 v;` becomes `vec2 v = vec2(0.0);`
//! - `float a[9];` becomes `float a[9]; for (int t = 0; t < 9; ++t) a[t] = 0.0;`

use crate::analysis::retain_read_unwritten;
use crate::diagnostic::Result;
use crate::tree::{
    Direction, Kind, Namespace, NodeId, Op, Shader, Storage, Subtree, Variable, VariableId,
};
use crate::tree_util::{
    Edits, Zeroing, block, find_main, run_at_start_of_main, store_zero, update_tree, zero,
};

/// Zeroes the user's variables.
///
/// # Errors
/// If that takes too much code.
pub fn zero_locals(shader: &mut Shader, how: Zeroing) -> Result<()> {
    let declarations = uninitialized_declarations(shader);
    let mut unwritten: Vec<VariableId> = declarations.iter().map(|&(id, _)| id).collect();
    push_out_parameters(shader, &mut unwritten);
    retain_read_unwritten(shader, &mut unwritten);
    if unwritten.is_empty() {
        return Ok(());
    }
    unwritten.sort_unstable();
    let mut edits = Edits::default();
    let mut at_start = Vec::new();
    for (variable, declaration) in declarations {
        if unwritten.binary_search(&variable).is_err() {
            continue;
        }
        let Variable { ty, storage, .. } = shader[variable];
        move_where_it_runs(shader, declaration)?;
        if Zeroing::uses_constant(shader, ty) {
            let zero = zero(shader, ty)?;
            shader.push_child(declaration, zero);
        } else if storage == Storage::Local {
            edits.insert_after(declaration, stores(shader, variable, how)?);
        } else if find_main(shader).is_some() {
            at_start.extend(stores(shader, variable, how)?);
        }
    }
    update_tree(shader, edits)?;
    zero_out_parameters(shader, &unwritten, how)?;
    run_at_start_of_main(shader, at_start)
}

/// The user's locals and plain globals that have no initialiser, sorted.
fn uninitialized_declarations(shader: &Shader) -> Vec<(VariableId, NodeId)> {
    let mut declarations = Vec::new();
    for node in shader.find_including_detached(Kind::Declaration) {
        if let Some(id) = shader.declared(node)
            && matches!(shader[id].storage, Storage::Local | Storage::Global)
            && shader.children(node).is_empty()
            && shader[id].namespace == Namespace::User
            && shader.is_attached(node)
        {
            declarations.push((id, node));
        }
    }
    tiny_sort::stable::sort(&mut declarations);
    declarations.dedup();
    declarations
}

fn push_out_parameters(shader: &Shader, variables: &mut Vec<VariableId>) {
    for (function, _) in shader.definitions() {
        for &id in &shader[function].parameters {
            if shader[id].storage == Storage::Parameter(Direction::Out)
                && shader[id].namespace == Namespace::User
            {
                variables.push(id);
            }
        }
    }
}

fn stores(shader: &mut Shader, variable: VariableId, how: Zeroing) -> Result<Vec<Subtree>> {
    let target = shader.name(variable);
    let mut stores = Vec::new();
    store_zero(shader, target, how, &mut stores)
        .map_err(|error| error.or_at(shader[variable].span))?;
    Ok(stores)
}

/// A loop's header has no room for stores, and a `switch` may jump over them. So a declaration in
/// either moves in front of it.
fn move_where_it_runs(shader: &mut Shader, declaration: NodeId) -> Result<()> {
    let Some(parent) = shader.parent(declaration) else { return Ok(()) };
    let (statement, gap) = if matches!(shader.op(parent), Op::Loop(_)) {
        (parent, Subtree::NONE)
    } else if let Some(grandparent) = shader.parent(parent)
        && shader.op(grandparent) == Op::Switch
    {
        (grandparent, block(shader, [])?)
    } else {
        return Ok(());
    };
    let moved = shader.swap(declaration, gap);
    shader.wrap(statement, |shader, statement| block(shader, [moved, statement]))
}

/// Zeroes the parameters among `unwritten`, which is sorted, as their functions start.
fn zero_out_parameters(shader: &mut Shader, unwritten: &[VariableId], how: Zeroing) -> Result<()> {
    for function in shader.function_ids() {
        let Some(body) = shader.body(function) else { continue };
        for position in (0..shader[function].parameters.len()).rev() {
            let parameter = shader[function].parameters[position];
            if unwritten.binary_search(&parameter).is_ok() {
                let stores = stores(shader, parameter, how)?;
                shader.splice(body, 0..0, stores);
            }
        }
    }
    Ok(())
}
