//! Rejects what only OpenGL has and no pass has lowered: subroutines, aliased attributes and some
//! built-in variables.

use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Api;
use crate::interface::{is_subroutine, reject_aliased_attributes};
use crate::tree::{BuiltinVariable, Kind, NodeId, Op, Shader};
use crate::tree_util::uses_where;

/// Checks `shader`.
///
/// # Errors
/// At the first such construct.
pub fn reject_opengl_only(shader: &Shader) -> Result<()> {
    reject_aliased_attributes(shader)?;
    for (id, _) in shader.globals() {
        if is_subroutine(&shader.types, &shader[id]) {
            let error = Diagnostic::error(shader[id].span, "only OpenGL has subroutines");
            return Err(error.with_note("choose the function with a `switch` on a uniform"));
        }
    }
    if let Some((node, builtin)) = find_variable(shader).or_else(|| find_member(shader)) {
        let message = format!("only OpenGL has `{}`", builtin.name());
        let error = Diagnostic::error(shader.span(node), message);
        return Err(error.with_note("declare a variable of your own for it"));
    }
    Ok(())
}

fn is_opengl_only(builtin: BuiltinVariable) -> bool {
    use BuiltinVariable::{
        LastFragColorARM, LastFragData, SecondaryFragColorEXT, SecondaryFragDataEXT, ViewIDOVR,
    };
    matches!(
        builtin,
        LastFragColorARM | LastFragData | SecondaryFragColorEXT | SecondaryFragDataEXT | ViewIDOVR
    ) || builtin.spellings().all(|(_, availability)| availability.api == Some(Api::OpenGl))
}

/// The first use of a built-in variable that only OpenGL has.
fn find_variable(shader: &Shader) -> Option<(NodeId, BuiltinVariable)> {
    let mut suspects = Vec::new();
    for (_, id) in shader.builtins() {
        if shader[id].builtin.is_some_and(is_opengl_only) && shader[id].storage.is_interface() {
            suspects.push(id);
        }
    }
    if suspects.is_empty() {
        return None;
    }
    let &(node, id) = uses_where(shader, |id| suspects.contains(&id)).first()?;
    Some((node, shader[id].builtin?))
}

/// The first use of such a member of `gl_in` or `gl_out`.
fn find_member(shader: &Shader) -> Option<(NodeId, BuiltinVariable)> {
    let has = |builtin: BuiltinVariable| shader.find_builtin(builtin).is_some();
    if !has(BuiltinVariable::In) && !has(BuiltinVariable::Out) {
        return None;
    }
    for node in shader.find(Kind::Field) {
        let [base] = shader.operands(node);
        if let Op::Field(position) = shader.op(node)
            && let Some(builtin) = shader.types.fields(shader.ty(base))[position as usize].builtin
            && is_opengl_only(builtin)
        {
            return Some((node, builtin));
        }
    }
    None
}
