//! Sends `gl_FragColor` to every draw buffer, as desktop GLSL and `GL_EXT_draw_buffers` say.
//! Declared outputs do not do that.
//!
//! `gl_FragColor = c;` becomes `gl_FragData[0] = c;`, and at exit
//! `gl_FragData[1] = gl_FragData[0];` and so on.

use crate::diagnostic::Result;
use crate::dialect::{Extension, Limit};
use crate::tree::{BuiltinVariable, Length, Shader, StaticUse, Subtree, Type};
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
pub fn broadcast_frag_color(shader: &mut Shader, buffers: u32) -> Result<()> {
    use BuiltinVariable::*;
    if !is_frag_color_broadcast(shader) || buffers < 2 {
        return Ok(());
    }
    // A second source leaves only as many buffers as it has itself.
    let secondary = shader
        .uses(SecondaryFragColorEXT)
        .then(|| shader.limits[Limit::MaxDualSourceDrawBuffers] as u32);
    let buffers = secondary.map_or(buffers, |dual| dual.clamp(1, buffers));
    for (color, data) in [(FragColor, FragData), (SecondaryFragColorEXT, SecondaryFragDataEXT)] {
        let Some(color) = shader.find_builtin(color).filter(|_| shader.uses(color)) else {
            continue;
        };
        let data = shader.builtin(data);
        shader[data].ty = shader.types.array(Type::VEC4, Length::Fixed(buffers));
        shader[data].qualifiers = shader[color].qualifiers;
        shader[data].static_use =
            std::mem::replace(&mut shader[color].static_use, StaticUse::empty());
        for node in uses_of(shader, color) {
            let first = element(shader, data, 0)?;
            shader.replace(node, first);
        }
        let copy = |buffer: u32| {
            let target = element(shader, data, buffer)?;
            let first = element(shader, data, 0)?;
            assign(shader, target, first)
        };
        let copies: Vec<Subtree> = (1..buffers).map(copy).collect::<Result<_>>()?;
        run_at_end_of_main(shader, copies)?;
    }
    Ok(())
}
