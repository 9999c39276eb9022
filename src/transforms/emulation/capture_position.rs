//! Gives transform feedback the position that the shader wrote, before other passes flip it or
//! convert its depth.
//!
//! At exit, `cf_Position = gl_Position;`. Reflection lists the new output as `gl_Position`: capture
//! that.

use crate::diagnostic::Result;
use crate::interface::is_captured;
use crate::tree::{
    BuiltinVariable, Layout, LayoutKey, Namespace, Shader, StaticUse, Storage, Subtree, Variable,
};
use crate::tree_util::{adjust_vertex_output, declare_global, statements};

/// Adds the output, unless it is there. It takes over the `xfb_offset` of `gl_Position`.
///
/// # Errors
/// If the shader has no `main`.
pub fn capture_position(shader: &mut Shader) -> Result<()> {
    let Some(position) = shader.find_builtin(BuiltinVariable::Position) else { return Ok(()) };
    let Variable { name, ty, precision, .. } = shader[position];
    if shader
        .globals()
        .any(|(it, _)| (shader[it].name, shader[it].namespace) == (name, Namespace::Internal))
    {
        return Ok(());
    }
    let layout = if is_captured(shader, &shader[position], &[]) {
        shader[position].layout.clone()
    } else {
        Layout::default()
    };
    shader[position].layout.remove(LayoutKey::XfbOffset);
    let copy = Variable {
        layout,
        static_use: StaticUse::NAMED,
        ..Variable::internal(name, ty, precision, Storage::Out)
    };
    let copy = declare_global(shader, copy, None)?;
    let store = statements!(shader, "$copy = gl_Position;", copy)?;
    adjust_vertex_output(shader, position, store)
}

/// Runs what `build` makes on each finished vertex, if the shader has a position.
pub(super) fn adjust_position(
    shader: &mut Shader,
    build: impl FnOnce(&mut Shader) -> Result<Vec<Subtree>>,
) -> Result<()> {
    let Some(position) = shader.find_builtin(BuiltinVariable::Position) else { return Ok(()) };
    if is_captured(shader, &shader[position], &[]) {
        capture_position(shader)?;
    }
    let statements = build(shader)?;
    adjust_vertex_output(shader, position, statements)
}
