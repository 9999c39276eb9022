//! Finding and replacing the uses of a variable.

use super::is_written;
use crate::diagnostic::Result;
use crate::tree::{BuiltinVariable, Kind, NodeId, Op, Shader, Subtree, VariableId};

/// Each node that names `variable`.
pub fn uses_of(shader: &Shader, variable: VariableId) -> Vec<NodeId> {
    uses_where(shader, |used| used == variable).into_iter().map(|(node, _)| node).collect()
}

/// Each use of a variable that `is_wanted` likes, with the variable, found in one pass over the
/// tree.
#[inline]
pub fn uses_where(
    shader: &Shader,
    is_wanted: impl Fn(VariableId) -> bool,
) -> Vec<(NodeId, VariableId)> {
    let all = shader
        .find_including_detached(Kind::Symbol)
        .filter_map(|node| Some((node, shader.symbol(node)?)));
    let mut uses: Vec<_> =
        all.filter(|&(node, variable)| is_wanted(variable) && shader.is_attached(node)).collect();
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

/// Makes the declaration and every use of `old` be of `new`. If its type or precision differs, what
/// uses it follows.
///
/// # Errors
/// If some use does not accept the new type.
pub fn replace_variable(shader: &mut Shader, old: VariableId, new: VariableId) -> Result<()> {
    for function in shader.function_ids() {
        shader[function]
            .parameters
            .iter_mut()
            .filter(|parameter| **parameter == old)
            .for_each(|parameter| *parameter = new);
    }
    let declarations =
        shader.find_where(Kind::Declaration, |node| shader.op(node) == Op::Declaration(old));
    let uses = uses_of(shader, old).into_iter().map(|node| (node, Op::Symbol(new)));
    shader.set_ops(uses.chain(declarations.into_iter().map(|node| (node, Op::Declaration(new)))))
}

/// For each variable, whether `is_candidate` likes it and no node of the tree names it.
#[inline]
pub fn unnamed_variables(shader: &Shader, is_candidate: impl Fn(VariableId) -> bool) -> Vec<bool> {
    let mut is_unnamed: Vec<bool> = shader.variable_ids().map(is_candidate).collect();
    for node in shader.find_including_detached(Kind::Symbol) {
        if let Some(variable) = shader.symbol(node).filter(|variable| is_unnamed[variable.index()])
        {
            is_unnamed[variable.index()] = !shader.is_attached(node);
        }
    }
    is_unnamed
}

/// For each variable, whether `is_candidate` likes it and some node of the tree writes it.
pub fn written_variables(shader: &Shader, is_candidate: impl Fn(VariableId) -> bool) -> Vec<bool> {
    let mut written = vec![false; shader.variable_ids().len()];
    for (node, variable) in uses_where(shader, is_candidate) {
        written[variable.index()] |= is_written(shader, node);
    }
    written
}

/// Puts what `build` makes in the place of each use of `builtin`.
///
/// # Errors
/// Those of `build`.
#[inline]
pub fn replace_builtin(
    shader: &mut Shader,
    builtin: BuiltinVariable,
    mut build: impl FnMut(&mut Shader) -> Result<Subtree>,
) -> Result<()> {
    let uses =
        shader.find_builtin(builtin).map_or(Vec::new(), |variable| uses_of(shader, variable));
    uses.into_iter().try_for_each(|node| shader.wrap(node, |shader, _| build(shader)))
}
