//! `GL_EXT_YUV_target` has Y, U and V in red, green and blue. Vulkan has them in green, blue and
//! red.
//!
//! `texture(video, p)` becomes `texture(video, p).gbra`, and at exit a `yuv` output gets
//! `c.rgb = c.brg;`.

use crate::diagnostic::{Diagnostic, Result};
use crate::tree::{Builtin, Dimension, LayoutKey, NodeId, Shader, Storage, VariableId};
use crate::tree_util::{
    element, expression, first_color, run_at_end_of_main, run_at_start_of_main,
};

/// Reorders the lookups in `__samplerExternal2DY2YEXT`, and the `yuv` output.
///
/// # Errors
/// If that output has fewer than three components, or the shader has no `main`.
pub fn yuv_channel_order(shader: &mut Shader) -> Result<()> {
    if !shader.properties.may_use_yuv {
        return Ok(());
    }
    for lookup in [Builtin::Texture, Builtin::TextureProj, Builtin::TexelFetch] {
        let is_yuv = |call: NodeId| {
            let sampler = shader.children(call).first().and_then(|&it| shader.ty(it).image());
            sampler.is_some_and(|sampler| sampler.dimension == Dimension::ExternalYuv)
        };
        for call in shader.find_where(lookup, is_yuv) {
            shader.wrap(call, |shader, call| expression!(shader, "$call.gbra", call))?;
        }
    }
    let output = first_color(shader).filter(|&id| shader[id].layout.has(LayoutKey::Yuv));
    output.map_or(Ok(()), |output| reorder_output(shader, output))
}

fn reorder_output(shader: &mut Shader, output: VariableId) -> Result<()> {
    if shader.types.innermost(shader[output].ty).rows() < 3 {
        let message = "for this target, a `yuv` output needs all three channels";
        return Err(Diagnostic::error(shader[output].span, message));
    }
    if shader[output].storage == Storage::InOut {
        let load = expression!(shader, "$c.rgb = $c.gbr", c = element(shader, output, 0)?)?;
        run_at_start_of_main(shader, load)?;
    }
    let store = expression!(shader, "$c.rgb = $c.brg", c = element(shader, output, 0)?)?;
    run_at_end_of_main(shader, store)
}
