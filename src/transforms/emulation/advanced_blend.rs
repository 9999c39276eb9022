//! Emulates `GL_KHR_blend_equation_advanced` by framebuffer fetch. The host turns its own blending
//! off.
//!
//! `layout(blend_support_multiply) out; out vec4 c;` becomes `inout vec4 c;` with a private copy,
//! and at exit `c = blend(copy, c);`. The uniform `blendEquation` holds OpenGL's name for the
//! equation. With one that the shader does not support, nothing is blended.

use crate::diagnostic::{Diagnostic, Result};
use crate::tree::{FunctionId, LayoutGroup, LayoutKey, Scalar, Shader, Storage, Type, VariableId};
use crate::tree_util::{
    declare_uniform, element, expression, first_color, function, pad_color, run_at_end_of_main,
    run_at_start_of_main, stand_in_for,
};

const HSL: &str = include_str!("../../../shaders/emulation/hsl.glsl");

/// Each equation's qualifier, its name in OpenGL, and what it makes of the source `s` and the
/// destination `d` where both cover the pixel.
const EQUATIONS: [(LayoutKey, i32, &str); 15] = {
    use LayoutKey::*;
    [
        (BlendSupportMultiply, 0x9294, "s * d"),
        (BlendSupportScreen, 0x9295, "s + d - s * d"),
        (
            BlendSupportOverlay,
            0x9296,
            "mix(2.0 * s * d, 1.0 - 2.0 * (1.0 - s) * (1.0 - d), greaterThan(d, vec3(0.5)))",
        ),
        (BlendSupportDarken, 0x9297, "min(s, d)"),
        (BlendSupportLighten, 0x9298, "max(s, d)"),
        // Here and in the next, the least divisor gives what the specification says of zero.
        (BlendSupportColordodge, 0x9299, "clamp(d / max(1.0 - s, 1e-30), 0.0, 1.0)"),
        (BlendSupportColorburn, 0x929a, "1.0 - clamp((1.0 - d) / max(s, 1e-30), 0.0, 1.0)"),
        (
            BlendSupportHardlight,
            0x929b,
            "mix(2.0 * s * d, 1.0 - 2.0 * (1.0 - s) * (1.0 - d), greaterThan(s, vec3(0.5)))",
        ),
        (
            BlendSupportSoftlight,
            0x929c,
            "d + (2.0 * s - 1.0) * mix(
                d * (1.0 - d),
                mix(d * ((16.0 * d - 12.0) * d + 3.0), sqrt(abs(d)) - d,
                    greaterThan(d, vec3(0.25))),
                greaterThan(s, vec3(0.5)))",
        ),
        (BlendSupportDifference, 0x929e, "abs(d - s)"),
        (BlendSupportExclusion, 0x92a0, "s + d - 2.0 * s * d"),
        (BlendSupportHslHue, 0x92ad, "$hsl(s, d, d)"),
        (BlendSupportHslSaturation, 0x92ae, "$hsl(d, s, d)"),
        (BlendSupportHslColor, 0x92af, "$hsl(s, s, d)"),
        (BlendSupportHslLuminosity, 0x92b0, "$hsl(d, d, s)"),
    ]
};

/// Blends the first colour by the equations that the shader supports.
///
/// # Errors
/// If several outputs make up that colour, or the shader has no `main`.
pub fn advanced_blend(shader: &mut Shader) -> Result<()> {
    let mut supported = Vec::new();
    while let Some(key) = shader.properties.output.choice(LayoutGroup::Blend) {
        shader.properties.output.remove(key);
        supported.push(key);
    }
    let Some(color) = first_color(shader).filter(|_| !supported.is_empty()) else { return Ok(()) };
    // Integers are never blended.
    if shader.types.innermost(shader[color].ty).scalar().is_some_and(Scalar::is_integer) {
        return Ok(());
    }
    if shader[color].layout.get(LayoutKey::Component).is_some_and(|first| first > 0) {
        let message = "blending in the shader needs the colour in one output";
        return Err(Diagnostic::error(shader[color].span, message));
    }
    let blend = blend_function(shader, &supported)?;
    if shader[color].builtin.is_none() {
        return blend_declared_output(shader, color, blend);
    }
    let text = "$color = $blend($color, gl_LastFragData[0])";
    let store = expression!(shader, text, color = element(shader, color, 0)?, blend)?;
    run_at_end_of_main(shader, store)
}

/// Makes `own` private. An `inout` colour takes its place, with the alpha that blending needs.
fn blend_declared_output(shader: &mut Shader, own: VariableId, blend: FunctionId) -> Result<()> {
    let was_fetched = shader[own].storage == Storage::InOut;
    let ty = shader[own].ty;
    let color = stand_in_for(shader, own)?;
    shader[color].storage = Storage::InOut;
    shader[color].ty = shader.types.with_innermost(ty, Type::VEC4);
    // A colour of 16 bits has no precision.
    shader[color].precision = shader[color].precision.or(shader.highest_precision(Type::VEC4));
    let mut loads = Vec::new();
    let mut stores = Vec::new();
    for buffer in 0..shader.types.array_length(ty).unwrap_or(1) {
        shader.check_growth("copying this output would take too much code")?;
        if was_fetched {
            let target = element(shader, own, buffer)?;
            let ty = shader.ty(target.id());
            let color = element(shader, color, buffer)?;
            loads.push(expression!(shader, "$target = $T($color)", target, T = ty, color)?);
        }
        let source = element(shader, own, buffer)?;
        let source = pad_color(shader, source)?;
        let color = element(shader, color, buffer)?;
        let text =
            if buffer == 0 { "$color = $blend($source, $color)" } else { "$color = $source" };
        stores.push(expression!(shader, text, color, blend, source)?);
    }
    run_at_start_of_main(shader, loads)?;
    run_at_end_of_main(shader, stores)
}

/// `vec4 blend(vec4 source, vec4 destination)`. Both colours are premultiplied by their alpha.
fn blend_function(shader: &mut Shader, supported: &[LayoutKey]) -> Result<FunctionId> {
    let has_all = supported.contains(&LayoutKey::BlendSupportAllEquations);
    let mut choices = String::new();
    for (key, name, overlap) in EQUATIONS {
        if has_all || supported.contains(&key) {
            choices += &format!("if ($equation == {name:#x}) overlap = {overlap}; else ");
        }
    }
    let text = format!(
        "vec4 blend(vec4 given, vec4 destination) {{
            vec4 source = $is_unclamped ? given : clamp(given, 0.0, 1.0);
            vec3 s = $straight(source), d = $straight(destination), overlap;
            {choices} return given;
            float both = source.a * destination.a;
            vec4 apart = source * (1.0 - destination.a) + destination * (1.0 - source.a);
            return vec4(overlap, 1.0) * both + apart;
        }}"
    );
    // Dodging and burning jump at 1, which a division may miss.
    let straight = "vec3 unpremultiply(vec4 c) {
        return c.a == 0.0 ? vec3(0.0) : mix(c.rgb / c.a, vec3(1.0), equal(c.rgb, c.aaa));
    }";
    let straight = function!(shader, straight)?;
    let equation = declare_uniform(shader, "blendEquation", Type::INT)?;
    let is_unclamped = declare_uniform(shader, "blendUnclamped", Type::BOOL)?;
    if !choices.contains("$hsl") {
        return function!(shader, &text, equation, is_unclamped, straight);
    }
    function!(shader, &text, equation, is_unclamped, straight, hsl = function!(shader, HSL)?)
}
