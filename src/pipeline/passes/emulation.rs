//! The passes that emulate features, and the conventions of one API under another.

use crate::diagnostic::Result;
use crate::dialect::{Api, Extension, Limit};
use crate::pipeline::{Context, Options, Pass};
use crate::transforms::emulation::*;
use crate::transforms::workarounds::clamp_point_size;
use crate::tree::Shader;

pub(super) const FEATURES: &[Pass] = &[
    Pass::plain(
        "multiview-by-instancing",
        "draws each view of GL_OVR_multiview as an instance",
        multiview_by_instancing,
    )
    .off()
    .changes_meaning("takes the view from the instance"),
    Pass::each(
        "draw-id-uniforms",
        "turns gl_DrawID, gl_BaseVertex and gl_BaseInstance into uniforms",
        emulate_draw_parameters,
    )
    .changes_meaning("reads uniforms for built-ins"),
    Pass::each("broadcast-frag-color", "copies gl_FragColor to every draw buffer", broadcast)
        .changes_meaning("writes gl_FragData for gl_FragColor"),
    Pass::plain("depth-range-uniform", "reads gl_DepthRange from a uniform", depth_range_uniform)
        .when(has_vulkan_conventions)
        .changes_meaning("reads a uniform for a built-in"),
    Pass::plain(
        "flip-and-rotate-fragment",
        "hides a flip or a quarter turn from the fragment shader",
        flip_and_rotate_fragment,
    )
    .off()
    .changes_meaning("maps coordinates and derivatives as uniforms say"),
];

/// What happens to a vertex after the shader has finished it.
pub(super) const VERTEX_OUTPUTS: &[Pass] = &[
    Pass::for_vertices("clamp-point-size", "clamps gl_PointSize to the limits", clamp_point_size),
    Pass::for_vertices(
        "capture-position",
        "copies gl_Position for transform feedback",
        capture_position,
    ),
    Pass::for_vertices("invert-y", "negates gl_Position.y", invert_y),
    Pass::for_vertices(
        "clip-distance-mask",
        "zeroes the clip distances that a uniform disables",
        clip_distance_mask,
    ),
    Pass::for_vertices(
        "clip-origin-uniform",
        "flips gl_Position.y as a uniform says",
        clip_origin_uniform,
    ),
    Pass::for_vertices(
        "flip-and-rotate-position",
        "flips or turns gl_Position as a uniform says",
        flip_and_rotate_position,
    ),
    Pass::for_vertices(
        "depth-to-zero-one",
        "converts OpenGL's depth range to 0..w",
        depth_to_zero_one,
    )
    .when(has_vulkan_conventions),
];

pub(super) const CONVENTIONS: &[Pass] = &[
    Pass::each(
        "opengl-window-origin",
        "makes gl_FragCoord.y and dFdy run up the picture",
        keep_window_origin,
    )
    .when(|options| has_vulkan_conventions(options) && !host_flips(options))
    .changes_meaning("mirrors y"),
    Pass::each(
        "swap-tessellation-winding",
        "exchanges cw and ccw between OpenGL and Vulkan",
        keep_tessellation_winding,
    ),
];

fn has_vulkan_conventions(options: &Options) -> bool {
    options.capabilities().conventions == Api::Vulkan
}

/// Whether the host has chosen to say through uniforms which way up it draws.
fn host_flips(options: &Options) -> bool {
    options.enables("flip-and-rotate-position") || options.enables("flip-and-rotate-fragment")
}

fn emulate_draw_parameters(shader: &mut Shader, context: &mut Context<'_>) -> Result<()> {
    // Only ANGLE has them in ESSL. Desktop drivers have their own, which stay unless the user asks.
    if shader.dialect.version.is_es() || context.options.enables("draw-id-uniforms") {
        draw_id_uniforms(shader)?;
    }
    Ok(())
}

fn broadcast(shader: &mut Shader, context: &mut Context<'_>) -> Result<()> {
    // Most desktop shaders draw to one buffer, and WebGPU has no room for eight outputs.
    let has_extension = shader.dialect.extensions.contains(Extension::EXT_draw_buffers);
    if !has_extension && !context.options.enables("broadcast-frag-color") {
        return Ok(());
    }
    // The default limit outside WebGL is generous, so as to reject nothing. Devices have eight.
    let most = if context.options.limits.is_some() { i32::MAX } else { 8 };
    let buffer_count = shader.limits[Limit::MaxDrawBuffers].clamp(0, most);
    broadcast_frag_color(shader, buffer_count as u32)
}

fn keep_window_origin(shader: &mut Shader, context: &mut Context<'_>) -> Result<()> {
    if shader.dialect.api != Api::OpenGl {
        return Ok(());
    }
    let is_top_first = context.options.capabilities().has_top_row_first;
    opengl_window_origin(shader, if is_top_first { FirstRow::Top } else { FirstRow::Bottom })
}

fn keep_tessellation_winding(shader: &mut Shader, context: &mut Context<'_>) -> Result<()> {
    if shader.dialect.api != context.options.capabilities().conventions {
        swap_tessellation_winding(shader);
    }
    Ok(())
}
