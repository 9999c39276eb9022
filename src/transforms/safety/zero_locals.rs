//! Gives zero to each local and plain global that has no initialiser, and to each `out` parameter,
//! unless it is surely written before it is read.
//!
//! `vec2 v; float a[9];` becomes `vec2 v = vec2(0.0); float a[9]; for (int t = 0; t < 9; ++t) a[t]
//! = 0.0;`

use crate::analysis::retain_read_unwritten;
use crate::diagnostic::Result;
use crate::tree::{Direction, Kind, Namespace, NodeId, Op, Shader, Storage, Subtree, VariableId};
use crate::tree_util::{
    Edits, Zeroing, block, find_main, run_at_start_of_main, store_zero, update_tree, zero,
};

/// Zeroes the user's variables.
///
/// # Errors
/// If that takes too much code.
pub fn zero_locals(shader: &mut Shader, how: Zeroing) -> Result<()> {
    let bare = |node: NodeId| {
        let Op::Declaration(id) = shader.op(node) else { return None };
        let is_wanted = matches!(shader[id].storage, Storage::Local | Storage::Global)
            && shader.children(node).is_empty()
            && shader[id].namespace == Namespace::User;
        (is_wanted && shader.is_attached(node)).then_some((id, node))
    };
    let mut declarations =
        Vec::from_iter(shader.find_including_detached(Kind::Declaration).filter_map(bare));
    declarations.sort_unstable();
    declarations.dedup();
    let parameters =
        shader.definitions().flat_map(|(function, _)| shader[function].parameters.iter().copied());
    let is_output = |&id: &VariableId| {
        shader[id].storage == Storage::Parameter(Direction::Out)
            && shader[id].namespace == Namespace::User
    };
    let mut needy =
        Vec::from_iter(declarations.iter().map(|&(id, _)| id).chain(parameters.filter(is_output)));
    retain_read_unwritten(shader, &mut needy);
    if needy.is_empty() {
        return Ok(());
    }
    needy.sort_unstable();
    let mut edits = Edits::default();
    let mut at_start = Vec::new();
    for (variable, declaration) in
        declarations.into_iter().filter(|(id, _)| needy.binary_search(id).is_ok())
    {
        let ty = shader[variable].ty;
        let storage = shader[variable].storage;
        let declaration = move_where_it_runs(shader, declaration)?;
        if Zeroing::takes_constant(shader, ty) {
            let zero = zero(shader, ty)?;
            shader.push_child(declaration, zero);
        } else if storage == Storage::Local {
            edits.insert_after(declaration, stores(shader, variable, how)?);
        } else if find_main(shader).is_some() {
            at_start.extend(stores(shader, variable, how)?);
        }
    }
    update_tree(shader, edits)?;
    zero_out_parameters(shader, &needy, how)?;
    run_at_start_of_main(shader, at_start)
}

fn stores(shader: &mut Shader, variable: VariableId, how: Zeroing) -> Result<Vec<Subtree>> {
    let target = shader.name(variable);
    let mut stores = Vec::new();
    store_zero(shader, target, how, &mut stores)
        .map_err(|error| error.or_at(shader[variable].span))?;
    Ok(stores)
}

/// A loop's header has no room for stores, and a `switch` may jump over them. There the declaration
/// goes in front.
fn move_where_it_runs(shader: &mut Shader, declaration: NodeId) -> Result<NodeId> {
    let holder =
        shader.ancestors(declaration).take(2).enumerate().find(|&(level, it)| {
            match shader.op(it) {
                Op::Loop(_) => level == 0,
                op => op == Op::Switch,
            }
        });
    if let Some((_, holder)) = holder {
        let gap = if shader.op(holder) == Op::Switch { block(shader, [])? } else { Subtree::NONE };
        let moved = shader.swap(declaration, gap);
        shader.wrap(holder, |shader, holder| block(shader, [moved, holder]))?;
    }
    Ok(declaration)
}

fn zero_out_parameters(shader: &mut Shader, needy: &[VariableId], how: Zeroing) -> Result<()> {
    for function in shader.function_ids() {
        for position in (0..shader[function].parameters.len()).rev() {
            let parameter = shader[function].parameters[position];
            if let Some(body) =
                shader.body(function).filter(|_| needy.binary_search(&parameter).is_ok())
            {
                let stores = stores(shader, parameter, how)?;
                shader.splice(body, 0..0, stores);
            }
        }
    }
    Ok(())
}
