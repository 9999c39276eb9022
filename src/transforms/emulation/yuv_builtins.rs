//! Defines the conversions of `GL_EXT_YUV_target`, for every driver and target.
//!
//! `yuv_2_rgb(c, itu_709)` becomes `cf_yuvToRgb(c, cf_YuvStandard(2))`, and `yuvCscStandardEXT` an
//! ordinary struct.

use crate::diagnostic::Result;
use crate::tree::{Builtin, BuiltinVariable, Known, Namespace, Op, Shader, Type};
use crate::tree_util::{function, uses_of};

/// What red, green and blue add to luma, in ITU-R BT.709 and BT.601.
const WEIGHTS: &str = "vec3 lumaWeights($Standard standard) {
    return standard.number == 2 ? vec3(0.2126, 0.7152, 0.0722) : vec3(0.299, 0.587, 0.114);
}";

/// Where luma starts and how far it reaches, and how far chroma reaches around 128, in 255ths.
const RANGES: &str = "vec3 yuvRanges($Standard standard) {
    return (standard.number == 1 ? vec3(0.0, 255.0, 255.0) : vec3(16.0, 219.0, 224.0)) / 255.0;
}";

const RGB_TO_YUV: &str = "vec3 rgbToYuv(vec3 rgb, $Standard standard) {
    vec3 weights = $weights(standard), ranges = $ranges(standard);
    float luma = dot(rgb, weights);
    vec2 chroma = 0.5 * (rgb.br - luma) / (1.0 - weights.br);
    return vec3(ranges.x + ranges.y * luma, 128.0 / 255.0 + ranges.z * chroma);
}";

const YUV_TO_RGB: &str = "vec3 yuvToRgb(vec3 yuv, $Standard standard) {
    vec3 weights = $weights(standard), ranges = $ranges(standard);
    float luma = (yuv.x - ranges.x) / ranges.y;
    vec2 chroma = (yuv.yz - 128.0 / 255.0) / ranges.z;
    vec2 br = luma + 2.0 * chroma * (1.0 - weights.br);
    return vec3(br.y, (luma - dot(br, weights.br)) / weights.g, br.x);
}";

/// Replaces the type of standards, its three values, and the two functions.
pub fn yuv_builtins(shader: &mut Shader) -> Result<()> {
    use BuiltinVariable::{Itu601, Itu601fullrange, Itu709};
    if !shader.properties.may_use_yuv {
        return Ok(());
    }
    let is_standard = |&id: &_| shader.types.is_yuv_standard(Type::of_struct(id));
    let Some(id) = shader.types.struct_ids().find(is_standard) else { return Ok(()) };
    let name = shader.names.intern("YuvStandard");
    shader.types.edit_struct(id, |definition| {
        definition.name = name;
        definition.namespace = Namespace::Internal;
    });
    let ty = Type::of_struct(id);
    for builtin in [Itu601, Itu601fullrange, Itu709] {
        let Some(standard) = shader.find_builtin(builtin) else { continue };
        let Known::Constant(value) = shader[standard].known else { continue };
        let uses = uses_of(shader, standard);
        shader.set_ops(uses.into_iter().map(|node| (node, Op::Constant(value))))?;
    }
    for (builtin, text) in [(Builtin::Rgb2yuv, RGB_TO_YUV), (Builtin::Yuv2rgb, YUV_TO_RGB)] {
        for call in shader.find(builtin) {
            let weights = function!(shader, WEIGHTS, Standard = ty)?;
            let ranges = function!(shader, RANGES, Standard = ty)?;
            let convert = function!(shader, text, Standard = ty, weights, ranges)?;
            shader.set_ops([(call, Op::Call(convert))])?;
        }
    }
    Ok(())
}
