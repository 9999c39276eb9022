//! Finding and replacing the uses of a variable.

use super::is_written;
use crate::diagnostic::Result;
use crate::tree::{BuiltinVariable, Kind, NodeId, Op, Shader, Subtree, VariableId};

/// Each node that names `variable`.
pub fn uses_of(shader: &Shader, variable: VariableId) -> Vec<NodeId> {
    uses_where(shader, |used| used == variable).into_iter().map(|(node, _)| node).collect()
}

/// Each use of a variable for which `is_wanted` is true, with the variable. It makes one pass over
/// the tree.
pub fn uses_where(
    shader: &Shader,
    is_wanted: impl Fn(VariableId) -> bool,
) -> Vec<(NodeId, VariableId)> {
    let mut uses = Vec::new();
    for node in shader.find_including_detached(Kind::Symbol) {
        if let Some(variable) = shader.symbol(node)
            && is_wanted(variable)
        {
            uses.push((node, variable));
        }
    }
    attached_in_order(shader, uses)
}

fn attached_in_order(
    shader: &Shader,
    mut uses: Vec<(NodeId, VariableId)>,
) -> Vec<(NodeId, VariableId)> {
    uses.retain(|&(node, _)| shader.is_attached(node));
    uses.sort_unstable();
    uses.dedup();
    uses
}

/// The first use of a variable that is called `name`, of any namespace.
pub fn find_symbol_node(shader: &Shader, name: &str) -> Option<NodeId> {
    let name = shader.names.find(name)?;
    shader
        .descendants(Shader::ROOT)
        .find(|&node| shader.symbol(node).is_some_and(|variable| shader[variable].name == name))
}

/// Replaces `old` with `new` in its declaration and in every use. If their types or precisions
/// differ, those of the expressions that use it are updated.
///
/// # Errors
/// If some use does not accept the new type.
pub fn replace_variable(shader: &mut Shader, old: VariableId, new: VariableId) -> Result<()> {
    for function in shader.function_ids() {
        for parameter in shader[function].parameters.iter_mut() {
            if *parameter == old {
                *parameter = new;
            }
        }
    }
    let mut changes = Vec::new();
    for node in uses_of(shader, old) {
        changes.push((node, Op::Symbol(new)));
    }
    for node in shader.find_where(Kind::Declaration, |node| shader.op(node) == Op::Declaration(old))
    {
        changes.push((node, Op::Declaration(new)));
    }
    shader.set_ops(changes)
}

/// For each variable, whether `is_candidate` is true and no node of the tree names it.
pub fn unnamed_variables(shader: &Shader, is_candidate: impl Fn(VariableId) -> bool) -> Vec<bool> {
    let mut is_unnamed = vec![false; shader.variable_ids().len()];
    for id in shader.variable_ids() {
        is_unnamed[id.index()] = is_candidate(id);
    }
    clear_named(shader, &mut is_unnamed);
    is_unnamed
}

fn clear_named(shader: &Shader, is_unnamed: &mut [bool]) {
    for node in shader.find_including_detached(Kind::Symbol) {
        if let Some(variable) = shader.symbol(node)
            && is_unnamed[variable.index()]
            && shader.is_attached(node)
        {
            is_unnamed[variable.index()] = false;
        }
    }
}

/// For each variable, whether `is_candidate` is true and some node of the tree writes it.
pub fn written_variables(shader: &Shader, is_candidate: impl Fn(VariableId) -> bool) -> Vec<bool> {
    let mut written = vec![false; shader.variable_ids().len()];
    shader.for_each_target(&mut |target| {
        if let Some(root) = shader.selections(target).last()
            && let Some(variable) = shader.symbol(root)
            && is_candidate(variable)
        {
            written[variable.index()] |= is_written(shader, root);
        }
    });
    written
}

/// Puts what `build` makes in the place of each use of `builtin`.
///
/// # Errors
/// Those of `build`.
pub fn replace_builtin(
    shader: &mut Shader,
    builtin: BuiltinVariable,
    mut build: impl FnMut(&mut Shader) -> Result<Subtree>,
) -> Result<()> {
    match shader.find_builtin(builtin) {
        Some(variable) => replace_uses(shader, variable, &mut build),
        None => Ok(()),
    }
}

fn replace_uses(
    shader: &mut Shader,
    variable: VariableId,
    build: &mut dyn FnMut(&mut Shader) -> Result<Subtree>,
) -> Result<()> {
    for node in uses_of(shader, variable) {
        shader.wrap(node, |shader, _| build(shader))?;
    }
    Ok(())
}
