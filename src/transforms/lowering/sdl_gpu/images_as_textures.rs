//! Makes each image that is only read a texture, as which SDL binds it: a sampled image on Vulkan,
//! and a shader resource view on Direct3D.
//!
//! `imageLoad(i, p)` becomes `texelFetch(i, p, 0)`.

use crate::diagnostic::{Diagnostic, Result};
use crate::tree::{
    Builtin, Dimension, Image, ImageKind, Qualifiers, Shader, Storage, Subtree, Variable,
};
use crate::tree_util::{call_builtin, int, retype_images};

/// Retypes each image that is marked `readonly`. Functions have been specialised.
///
/// # Errors
/// If a texture cannot be read in the same way.
pub fn read_only_images_as_textures(shader: &mut Shader) -> Result<()> {
    let is_wanted = |variable: &Variable, image: Image| {
        image.kind == ImageKind::Storage
            && variable.storage == Storage::Uniform
            && variable.qualifiers.contains(Qualifiers::READONLY)
    };
    let as_texture = |image| Image { kind: ImageKind::Texture, ..image };
    for id in retype_images(shader, is_wanted, as_texture, access)? {
        let variable = &mut shader[id];
        variable.qualifiers -= Qualifiers::MEMORY;
        if let Some(format) = variable.layout.format() {
            variable.layout.remove(format);
        }
    }
    Ok(())
}

/// The call of `function` on a texture that was the image `old`.
fn access(
    shader: &mut Shader,
    function: Builtin,
    old: Image,
    mut arguments: Vec<Subtree>,
) -> Result<Subtree> {
    let function = match function {
        Builtin::ImageLoad if old.dimension != Dimension::Cube => Builtin::TexelFetch,
        Builtin::ImageSize => Builtin::TextureSize,
        Builtin::ImageSamples => Builtin::TextureSamples,
        _ => {
            let name = function.name();
            let message =
                format!("SDL binds this image as a texture, on which `{name}` cannot work");
            return Err(Diagnostic::error(shader.span(arguments[0].id()), message));
        }
    };
    if !old.multisampled {
        arguments.push(int(shader, 0));
    }
    call_builtin(shader, function, arguments)
}
