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
        |_: &_, image: Image| matches!(image.dimension, Dimension::Rect | Dimension::External);
    retype_images(shader, is_wanted, |image| Image { dimension: Dimension::D2, ..image }, lookup)
        .map(|_| ())
}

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
        _ if old.dimension == Dimension::External || old.kind == ImageKind::Storage => {}
        TextureSize => arguments.push(int(shader, 0)),
        TexelFetch | TexelFetchOffset | SparseTexelFetchARB | SparseTexelFetchOffsetARB => {
            arguments.insert(2, int(shader, 0));
        }
        _ => {
            let texture = arguments[0].id();
            pin_indices(shader, texture, &mut statements)?;
            for (position, argument) in arguments.iter_mut().enumerate() {
                let text = match shader.ty(argument.id()) {
                    Type::VEC2 => "$p / vec2(textureSize($texture, 0))",
                    Type::VEC3 if position == 1 => "$p / vec3(textureSize($texture, 0), 1.0)",
                    Type::VEC4 if position == 1 => "$p / vec4(textureSize($texture, 0), 1.0, 1.0)",
                    _ => continue,
                };
                let p = std::mem::replace(argument, Subtree::NONE);
                *argument = expression!(shader, text, p, texture = deep_copy(shader, texture))?;
            }
        }
    }
    let call = call_builtin(shader, function, arguments)?;
    sequence(shader, statements, call)
}
