//! Gives transform feedback the position that the shader wrote, before other passes flip it or
//! convert its depth.
//!
//! At exit, `cf_Position = gl_Position;`. Reflection lists the new output as `gl_Position`: capture
//! that.

use crate::diagnostic::Result;
use crate::interface::is_captured;
use crate::tree::{
    BuiltinVariable, LayoutKey, Namespace, Shader, StaticUse, Storage, Subtree, Variable,
};
use crate::tree_util::{adjust_vertex_output, declare_global, statements};

/// Adds the output, unless it is there. It takes over the `xfb_offset` of `gl_Position`.
///
/// # Errors
/// If the shader has no `main`.
pub fn capture_position(shader: &mut Shader) -> Result<()> {
    let Some(position) = shader.find_builtin(BuiltinVariable::Position) else { return Ok(()) };
    let Variable { name, ty, precision, .. } = shader[position];
    let is_copy = |it: &Variable| it.name == name && it.namespace == Namespace::Internal;
    if shader.globals().any(|(id, _)| is_copy(&shader[id])) {
        return Ok(());
    }
    let mut copy = Variable::internal(name, ty, precision, Storage::Out);
    copy.static_use = StaticUse::NAMED;
    if is_captured(shader, &shader[position], &[]) {
        copy.layout = shader[position].layout.clone();
    }
    shader[position].layout.remove(LayoutKey::XfbOffset);
    let copy = declare_global(shader, copy, None)?;
    let store = statements!(shader, "$copy = gl_Position;", copy)?;
    adjust_vertex_output(shader, position, store)
}

/// Runs what `build` makes on each finished vertex, if the shader has a position.
pub(super) fn adjust_position(
    shader: &mut Shader,
    build: fn(&mut Shader) -> Result<Vec<Subtree>>,
) -> Result<()> {
    let Some(position) = shader.find_builtin(BuiltinVariable::Position) else { return Ok(()) };
    if is_captured(shader, &shader[position], &[]) {
        capture_position(shader)?;
    }
    let statements = build(shader)?;
    adjust_vertex_output(shader, position, statements)
}
