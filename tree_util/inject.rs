//! GLSL that is read as a part of the shader: it sees the shader's names, and what it declares has
//! exactly the name that it gives.

use crate::diagnostic::Result;
use crate::front::{SnippetKind, parse_injected};
use crate::tree::{NodeId, Shader, Subtree};

/// Adds the variables, structs and functions that `text` declares.
///
/// The text may use all that the shader declares outside functions, and may define a function of
/// which the shader has a prototype. Like any [snippet](super::expression!), it has every built-in
/// and no preprocessor.
///
/// # Errors
/// If `text` has an error, or declares a name again. The error points into it.
pub fn inject(shader: &mut Shader, text: &str) -> Result<()> {
    parse_injected(shader, SnippetKind::Globals, text, Shader::ROOT).map(drop)
}

/// An expression that sees the names which are in scope at `place`. At [`Shader::ROOT`], those are
/// all that the shader declares outside functions.
///
/// # Errors
/// If `text` is not one well-typed expression there.
pub fn expression_at(shader: &mut Shader, place: NodeId, text: &str) -> Result<Subtree> {
    Ok(parse_injected(shader, SnippetKind::Expression, text, place)?.remove(0))
}

/// Statements that see the names which are in scope at `place`. They are not yet in the tree.
///
/// # Errors
/// If `text` is not well-typed statements there.
pub fn statements_at(shader: &mut Shader, place: NodeId, text: &str) -> Result<Vec<Subtree>> {
    parse_injected(shader, SnippetKind::Statements, text, place)
}
