//! Finding and replacing the uses of a variable.

use crate::diagnostic::Result;
use crate::tree::{FunctionId, Kind, NodeId, Op, Qualifiers, Shader, Storage, Variable, VariableId};

/// Each node that names `variable`.
pub fn uses_of(shader: &Shader, variable: VariableId) -> Vec<NodeId> {
    shader.find_where(Kind::Symbol, |node| shader.op(node) == Op::Symbol(variable))
}

/// The first use of a variable that is called `name`, of any namespace.
pub fn find_symbol_node(shader: &Shader, name: &str) -> Option<NodeId> {
    let name = shader.names.find(name)?;
    shader
        .descendants(Shader::ROOT)
        .find(|&node| shader.symbol(node).is_some_and(|variable| shader[variable].name == name))
}

/// Makes the declaration and every use of `old` be of `new`. If its type or precision differs, what uses it follows.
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
    let declarations = shader.find_where(Kind::Declaration, |node| shader.op(node) == Op::Declaration(old));
    let uses = uses_of(shader, old).into_iter().map(|node| (node, Op::Symbol(new)));
    shader.set_ops(uses.chain(declarations.into_iter().map(|node| (node, Op::Declaration(new)))))
}

/// Makes the interface variable `variable` a private global, and returns a new one that takes its place in the interface.
///
/// # Errors
/// If the tree is ill formed.
pub fn stand_in_for(shader: &mut Shader, variable: VariableId) -> Result<VariableId> {
    let Variable { name, ty, precision, qualifiers, .. } = shader[variable];
    let private = Variable::internal(name, ty, precision, Storage::Global);
    let public =
        std::mem::replace(&mut shader[variable], Variable { qualifiers: qualifiers & Qualifiers::PRECISE, ..private });
    super::declare_global(shader, public, None)
}

/// For each variable, whether `is_candidate` likes it and no node of the tree names it.
#[inline]
pub fn unnamed_variables(shader: &Shader, is_candidate: impl Fn(VariableId) -> bool) -> Vec<bool> {
    let mut is_unnamed: Vec<bool> = shader.variable_ids().map(is_candidate).collect();
    for node in shader.ever_made(Kind::Symbol) {
        if let Some(variable) = shader.symbol(node).filter(|variable| is_unnamed[variable.index()]) {
            is_unnamed[variable.index()] = !shader.is_attached(node);
        }
    }
    is_unnamed
}

/// Takes out the declarations outside functions of the variables that `goes` likes.
#[inline]
pub fn drop_globals(shader: &mut Shader, goes: impl Fn(&Shader, VariableId) -> bool) {
    shader.retain_children(
        Shader::ROOT,
        |shader, node| !matches!(shader.op(node), Op::Declaration(id) if goes(shader, id)),
    );
}

/// Takes out the definitions of the functions that `goes` likes.
#[inline]
pub fn drop_functions(shader: &mut Shader, goes: impl Fn(FunctionId) -> bool) {
    shader.retain_children(Shader::ROOT, |shader, node| !matches!(shader.op(node), Op::Function(id) if goes(id)));
}
