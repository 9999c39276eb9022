//! Makes each subpass input a texture, of which a fragment reads its own texel.
//!
//! `subpassLoad(a)` becomes `texelFetch(a, ivec2(gl_FragCoord.xy), 0)`.

use crate::diagnostic::Result;
use crate::tree::{Builtin, Dimension, Image, ImageKind, Namespace, Shader, Variable};
use crate::tree_util::{fetch_own_texel, retype_images};

/// Replaces every `subpassLoad`, but for those that stand for framebuffer fetch if the target
/// `reads_framebuffer`.
pub fn fetch_subpass_inputs(shader: &mut Shader, reads_framebuffer: bool) -> Result<()> {
    if !shader.may_contain(Builtin::SubpassLoad) {
        return Ok(());
    }
    let as_texture = |image| Image { kind: ImageKind::Texture, dimension: Dimension::D2, ..image };
    let fetch =
        |shader: &mut Shader, _, input, arguments| fetch_own_texel(shader, input, arguments);
    let is_wanted: fn(&Variable, Image) -> bool = match reads_framebuffer {
        true => |it, image| image.kind == ImageKind::Subpass && it.namespace == Namespace::User,
        false => |_, image| image.kind == ImageKind::Subpass,
    };
    retype_images(shader, is_wanted, as_texture, fetch)?;
    Ok(())
}
