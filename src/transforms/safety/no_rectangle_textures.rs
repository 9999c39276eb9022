//! Keeps rectangle textures from shaders, for a host that has none or keeps them to itself.
//!
//! With this pass on, the front end does not offer `GL_ARB_texture_rectangle`. The pass itself
//! rejects the types, which GLSL 1.40 has without the extension.

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::tree::{Dimension, Shader, Type};

/// Checks every variable and member of `shader`.
///
/// # Errors
/// At the first that is a rectangle texture or image.
pub fn no_rectangle_textures(shader: &Shader) -> Result<()> {
    let variables = shader.variable_ids().map(|id| (shader[id].ty, shader[id].span));
    let fields = shader.types.struct_ids().flat_map(|id| &shader[id].fields);
    let is_rectangle = |&(ty, _): &(Type, Span)| {
        shader.types.innermost(ty).image().is_some_and(|image| image.dimension == Dimension::Rect)
    };
    match variables.chain(fields.map(|field| (field.ty, field.span))).find(is_rectangle) {
        Some((_, span)) => Err(Diagnostic::error(span, "this host has no rectangle textures")),
        None => Ok(()),
    }
}
