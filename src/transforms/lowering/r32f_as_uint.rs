//! Stores `r32f` images as `r32ui`, for devices that cannot exchange floats atomically.
//!
//! `imageAtomicExchange(i, p, x)` becomes `uintBitsToFloat(imageAtomicExchange(i, p,
//! floatBitsToUint(x)))`. The host binds a view of the new format, which reflection reports.

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::interface::{Reflection, SampleType};
use crate::tree::{Builtin, Image, LayoutKey, Scalar, Shader, Subtree, Type, Variable};
use crate::tree_util::{call_builtin, expression, retype_images};

/// Retypes every such image, here and in `reflection`. Functions have been specialised.
///
/// # Errors
/// If one is used in a way that needs real floats.
pub fn r32f_as_uint(shader: &mut Shader, reflection: &mut Reflection) -> Result<()> {
    let is_wanted = |variable: &Variable, _| variable.layout.has(LayoutKey::R32f);
    let as_uint = |image| Image { texel: Scalar::Uint, ..image };
    for id in retype_images(shader, is_wanted, as_uint, access)? {
        shader[id].layout.set(LayoutKey::R32ui, 0);
    }
    for image in reflection.images.iter_mut().filter(|image| image.format == Some(LayoutKey::R32f))
    {
        (image.format, image.sample_type) = (Some(LayoutKey::R32ui), Some(SampleType::Uint));
        image.ty = image.ty.image().map_or(image.ty, |old| Type::of_image(as_uint(old)));
    }
    Ok(())
}

fn access(
    shader: &mut Shader,
    function: Builtin,
    _: Image,
    mut arguments: Vec<Subtree>,
) -> Result<Subtree> {
    let (writes, result) = match function {
        Builtin::ImageSize | Builtin::ImageSamples => (false, "$call"),
        Builtin::ImageLoad => (false, "vec4(uintBitsToFloat($call.x), 0.0, 0.0, 1.0)"),
        Builtin::ImageStore => (true, "$call"),
        Builtin::ImageAtomicExchange => (true, "uintBitsToFloat($call)"),
        _ => {
            let message = format!(
                "`{}` does not work on an `r32f` image that is stored as `r32ui`",
                function.name()
            );
            return Err(Diagnostic::error(Span::NONE, message));
        }
    };
    if let Some(data) = arguments.pop_if(|_| writes) {
        arguments.push(call_builtin(shader, Builtin::FloatBitsToUint, data)?);
    }
    expression!(shader, result, call = call_builtin(shader, function, arguments)?)
}
