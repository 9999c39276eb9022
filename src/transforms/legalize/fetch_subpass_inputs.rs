//! Makes each subpass input a texture, of which a fragment reads its own texel.
//!
//! `subpassLoad(a)` becomes `texelFetch(a, ivec2(gl_FragCoord.xy), 0)`.

use crate::diagnostic::Result;
use crate::tree::{Builtin, Dimension, Image, ImageKind, Shader};
use crate::tree_util::{fetch_own_texel, retype_images};

/// Replaces every `subpassLoad`.
pub fn fetch_subpass_inputs(shader: &mut Shader) -> Result<()> {
    if !shader.may_contain(Builtin::SubpassLoad) {
        return Ok(());
    }
    let as_texture = |image| Image { kind: ImageKind::Texture, dimension: Dimension::D2, ..image };
    let fetch =
        |shader: &mut Shader, _, input, arguments| fetch_own_texel(shader, input, arguments);
    retype_images(shader, |_, image| image.kind == ImageKind::Subpass, as_texture, fetch)?;
    Ok(())
}
