//! Makes rectangle and external textures plain 2D ones.
//!
//! A rectangle's coordinates count texels, so `texture(r, p)` becomes
//! `texture(r, p / vec2(textureSize(r, 0)))`.

use crate::diagnostic::Result;
use crate::tree::{Builtin, Dimension, Image, ImageKind, Shader, Subtree, Type};
use crate::tree_util::{
    call_builtin, deep_copy, expression, int, pin_indices, retype_images, sequence,
};

/// Retypes each, and scales the coordinates and gradients of a rectangle's lookups.
///
/// # Errors
/// If a function has no overload for 2D textures.
pub fn rectangles_as_2d(shader: &mut Shader) -> Result<()> {
    let is_wanted =
        |_: &_, image: Image| image.dimension == Dimension::Rect || image.dimension.is_external();
    let as_2d = |image| Image { dimension: Dimension::D2, ..image };
    retype_images(shader, is_wanted, as_2d, lookup)?;
    Ok(())
}

/// The call of `function` on a 2D texture that was an `old` one.
fn lookup(
    shader: &mut Shader,
    function: Builtin,
    old: Image,
    mut arguments: Vec<Subtree>,
) -> Result<Subtree> {
    use Builtin::{
        SparseTexelFetchARB, SparseTexelFetchOffsetARB, TexelFetch, TexelFetchOffset, TextureSize,
    };
    let mut statements = Vec::new();
    match function {
        _ if old.dimension.is_external() || old.kind == ImageKind::Storage => {}
        // A 2D texture has levels, so these need one.
        TextureSize => arguments.push(int(shader, 0)),
        TexelFetch | TexelFetchOffset | SparseTexelFetchARB | SparseTexelFetchOffsetARB => {
            arguments.insert(2, int(shader, 0));
        }
        _ => normalize_coordinates(shader, &mut arguments, &mut statements)?,
    }
    let call = call_builtin(shader, function, arguments)?;
    sequence(shader, statements, call)
}

/// Divides the coordinate and the gradients among `arguments` by the size of the texture.
fn normalize_coordinates(
    shader: &mut Shader,
    arguments: &mut [Subtree],
    statements: &mut Vec<Subtree>,
) -> Result<()> {
    let texture = arguments[0].id();
    pin_indices(shader, texture, statements)?;
    for (position, argument) in arguments.iter_mut().enumerate() {
        let is_coordinate = position == 1;
        let text = match shader.ty(argument.id()) {
            Type::VEC2 => "$p / vec2(textureSize($texture, 0))",
            Type::VEC3 if is_coordinate => "$p / vec3(textureSize($texture, 0), 1.0)",
            Type::VEC4 if is_coordinate => "$p / vec4(textureSize($texture, 0), 1.0, 1.0)",
            _ => continue,
        };
        let p = std::mem::replace(argument, Subtree::NONE);
        *argument = expression!(shader, text, p, texture = deep_copy(shader, texture))?;
    }
    Ok(())
}
