//! Sends `gl_FragColor` to every draw buffer, as desktop GLSL and `GL_EXT_draw_buffers` say.
//! Declared outputs do not do that.
//!
//! `gl_FragColor = c;` becomes `gl_FragData[0] = c;`, and at exit
//! `gl_FragData[1] = gl_FragData[0];` and so on.

use crate::diagnostic::Result;
use crate::dialect::{Extension, Limit};
use crate::tree::{BuiltinVariable, Length, Shader, Type};
use crate::tree_util::{assign, element, run_at_end_of_main, uses_of};

/// Whether the language of `shader` sends `gl_FragColor` to every draw buffer.
pub fn is_frag_color_broadcast(shader: &Shader) -> bool {
    !shader.dialect.version.is_es()
        || shader.dialect.extensions.contains(Extension::EXT_draw_buffers)
}

/// Broadcasts the colour, and the secondary colour, to at most `buffers` buffers.
///
/// # Errors
/// If the shader has no `main`.
pub fn broadcast_frag_color(shader: &mut Shader, mut buffers: u32) -> Result<()> {
    use BuiltinVariable::{FragColor, FragData, SecondaryFragColorEXT, SecondaryFragDataEXT};
    if !is_frag_color_broadcast(shader) || buffers < 2 {
        return Ok(());
    }
    // A second source leaves only as many buffers as it has itself.
    if shader.uses(SecondaryFragColorEXT) {
        buffers = (shader.limits[Limit::MaxDualSourceDrawBuffers] as u32).clamp(1, buffers);
    }
    broadcast(shader, FragColor, FragData, buffers)?;
    broadcast(shader, SecondaryFragColorEXT, SecondaryFragDataEXT, buffers)
}

/// Replaces `color` with the first element of the array `data`, and copies that to the others.
fn broadcast(
    shader: &mut Shader,
    color: BuiltinVariable,
    data: BuiltinVariable,
    buffers: u32,
) -> Result<()> {
    if !shader.uses(color) {
        return Ok(());
    }
    let color = shader.builtin(color);
    let data = shader.builtin(data);
    shader[data].ty = shader.types.array(Type::VEC4, Length::Fixed(buffers));
    shader[data].qualifiers = shader[color].qualifiers;
    shader[data].static_use = std::mem::take(&mut shader[color].static_use);
    for node in uses_of(shader, color) {
        let first = element(shader, data, 0)?;
        shader.replace(node, first);
    }
    let mut copies = Vec::new();
    for buffer in 1..buffers {
        let target = element(shader, data, buffer)?;
        let first = element(shader, data, 0)?;
        copies.push(assign(shader, target, first)?);
    }
    run_at_end_of_main(shader, copies)
}
