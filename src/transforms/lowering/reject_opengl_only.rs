//! Refuses what only OpenGL has and no pass has lowered: subroutines, aliased attributes and some
//! built-in variables.

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::Api;
use crate::interface::{is_subroutine, refuse_aliased_attributes};
use crate::tree::{BuiltinVariable, Kind, NodeId, Op, Shader, VariableId};
use crate::tree_util::uses_where;

/// Checks `shader`.
///
/// # Errors
/// At the first such construct.
pub fn reject_opengl_only(shader: &Shader) -> Result<()> {
    let refuse = |span: Span, what: &str, advice: &str| {
        Err(Diagnostic::error(span, format!("only OpenGL has {what}")).with_note(advice))
    };

    refuse_aliased_attributes(shader)?;
    if let Some((id, _)) =
        shader.globals().find(|&(id, _)| is_subroutine(&shader.types, &shader[id]))
    {
        return refuse(
            shader[id].span,
            "subroutines",
            "choose the function with a `switch` on a uniform",
        );
    }
    match find_variable(shader).or_else(|| find_member(shader)) {
        Some((node, builtin)) => refuse(
            shader.span(node),
            &format!("`{}`", builtin.name()),
            "declare a variable of your own for it",
        ),
        None => Ok(()),
    }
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

fn find_variable(shader: &Shader) -> Option<(NodeId, BuiltinVariable)> {
    let is_refused = |id: VariableId| {
        shader[id].builtin.is_some_and(is_opengl_only) && shader[id].storage.is_interface()
    };
    let suspects: Vec<_> =
        shader.builtins().map(|(_, id)| id).filter(|&id| is_refused(id)).collect();
    let (node, id) = *(!suspects.is_empty())
        .then(|| uses_where(shader, |id| suspects.contains(&id)))?
        .first()?;
    Some((node, shader[id].builtin?))
}

/// Such a member of `gl_in` or `gl_out`.
fn find_member(shader: &Shader) -> Option<(NodeId, BuiltinVariable)> {
    shader.find_builtin(BuiltinVariable::In).or(shader.find_builtin(BuiltinVariable::Out))?;
    shader.find(Kind::Field).into_iter().find_map(|node| {
        let Op::Field(position) = shader.op(node) else { return None };
        let builtin =
            shader.types.fields(shader.ty(shader.children(node)[0]))[position as usize].builtin?;
        is_opengl_only(builtin).then_some((node, builtin))
    })
}
