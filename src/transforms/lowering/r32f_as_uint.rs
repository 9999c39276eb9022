//! Stores `r32f` images as `r32ui`, for devices that cannot exchange floats atomically.
//!
//! `imageAtomicExchange(i, p, x)` becomes
//! `uintBitsToFloat(imageAtomicExchange(i, p, floatBitsToUint(x)))`. The host binds a view of the
//! new format, which reflection reports.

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
    for image in &mut reflection.images {
        if image.format != Some(LayoutKey::R32f) {
            continue;
        }
        image.format = Some(LayoutKey::R32ui);
        image.sample_type = Some(SampleType::Uint);
        image.ty = image.ty.image().map_or(image.ty, |old| Type::of_image(as_uint(old)));
    }
    Ok(())
}

/// The call of `function` on an image that has become `r32ui`.
fn access(
    shader: &mut Shader,
    function: Builtin,
    _: Image,
    mut arguments: Vec<Subtree>,
) -> Result<Subtree> {
    let text = match function {
        Builtin::ImageSize | Builtin::ImageSamples | Builtin::ImageStore => "$call",
        Builtin::ImageLoad => "vec4(uintBitsToFloat($call.x), 0.0, 0.0, 1.0)",
        Builtin::ImageAtomicExchange => "uintBitsToFloat($call)",
        _ => {
            let name = function.name();
            let message =
                format!("`{name}` does not work on an `r32f` image that is stored as `r32ui`");
            return Err(Diagnostic::error(Span::NONE, message));
        }
    };
    if matches!(function, Builtin::ImageStore | Builtin::ImageAtomicExchange)
        && let Some(data) = arguments.pop()
    {
        arguments.push(call_builtin(shader, Builtin::FloatBitsToUint, data)?);
    }
    expression!(shader, text, call = call_builtin(shader, function, arguments)?)
}
