//! Vulkan reads an image of video through a sampler that converts it, and cannot fetch through one.
//!
//! `texelFetch(video, p, 0)` becomes
//! `texture(video, (vec2(p) + 0.5) / vec2(textureSize(video, 0)))`.

use crate::diagnostic::Result;
use crate::tree::{Builtin, Dimension, Op, Shader};
use crate::tree_util::function;

/// Replaces each fetch from a texture of one of `dimensions`, which are external.
pub fn sample_external_texels(shader: &mut Shader, dimensions: &[Dimension]) -> Result<()> {
    for call in shader.find(Builtin::TexelFetch) {
        let [sampler] = shader.operands(call);
        let ty = shader.ty(sampler);
        if ty.image().is_some_and(|image| dimensions.contains(&image.dimension)) {
            let text = "$Texel fetchExternal($Sampler s, ivec2 p, int lod) {
                return texture(s, (vec2(p) + 0.5) / vec2(textureSize(s, 0)));
            }";
            let precision = shader.precision(sampler);
            let texel = (shader.ty(call), precision);
            let fetch = function!(shader, text, Texel = texel, Sampler = (ty, precision))?;
            shader.set_ops([(call, Op::Call(fetch))])?;
        }
    }
    Ok(())
}
