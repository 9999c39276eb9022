//! Makes each subpass input a texture, of which a fragment reads its own texel.
//!
//! `subpassLoad(a)` becomes `texelFetch(a, ivec2(gl_FragCoord.xy), 0)`.

use crate::diagnostic::Result;
use crate::transforms::lowering::retype_images;
use crate::tree::{Builtin, Dimension, Image, ImageKind, Shader};
use crate::tree_util::{call_builtin, expression, int};

/// Replaces every `subpassLoad`.
///
/// # Errors
/// If the tree is ill formed.
pub fn fetch_subpass_inputs(shader: &mut Shader) -> Result<()> {
    if !shader.may_contain(Builtin::SubpassLoad) {
        return Ok(());
    }
    let as_texture = |image| Image { kind: ImageKind::Texture, dimension: Dimension::D2, ..image };
    retype_images(
        shader,
        |_, image| image.kind == ImageKind::Subpass,
        as_texture,
        |shader, _, old, mut arguments| {
            arguments.insert(1, expression!(shader, "ivec2(gl_FragCoord.xy)")?);
            arguments.extend((!old.multisampled).then(|| int(shader, 0)));
            call_builtin(shader, Builtin::TexelFetch, arguments)
        },
    )?;
    Ok(())
}
