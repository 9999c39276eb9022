//! The passes that emulate features, and the conventions of one API under another.

use crate::diagnostic::{Report, Result};
use crate::dialect::{Api, Extension, Limit};
use crate::interface::element_count;
use crate::pipeline::{Context, Options, Pass, Switch, Target};
use crate::transforms::emulation::*;
use crate::transforms::workarounds::clamp_point_size;
use crate::tree::{BuiltinVariable, Contents, Dimension, LayoutKey, Shader, Storage};
use crate::tree_util::globals_of;

pub(super) const FEATURES: &[Pass] = &[
    Pass::plain("yuv-builtins", "defines rgb_2_yuv and yuv_2_rgb", yuv_builtins)
        .only_for(&[Contents::YUV]),
    Pass::plain(
        "multiview-by-instancing",
        "draws each view of GL_OVR_multiview as an instance",
        multiview_by_instancing,
    )
    .unless_lean()
    .off()
    .changes_meaning("takes the view from the instance"),
    Pass::each(
        "draw-id-uniforms",
        "turns gl_DrawID, gl_BaseVertex and gl_BaseInstance into uniforms",
        emulate_draw_parameters,
    )
    .changes_meaning("reads uniforms for built-ins")
    .only_for(&[Contents::SPECIAL_BUILTIN]),
    Pass::each("broadcast-frag-color", "copies gl_FragColor to every draw buffer", broadcast)
        .changes_meaning("writes gl_FragData for gl_FragColor")
        .only_for(&[Contents::SPECIAL_BUILTIN]),
    Pass::plain("depth-range-uniform", "reads gl_DepthRange from a uniform", depth_range_uniform)
        .when(has_vulkan_conventions)
        .changes_meaning("reads a uniform for a built-in")
        .only_for(&[Contents::SPECIAL_BUILTIN]),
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
    Pass::program(
        "feedback-to-buffers",
        "stores what transform feedback captures to storage buffers",
        emulate_feedback,
    )
    .unless_lean()
    .off()
    .changes_meaning("writes buffers"),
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
    .changes_meaning("mirrors y")
    .only_for(&[Contents::OPENGL]),
    Pass::each(
        "swap-tessellation-winding",
        "exchanges cw and ccw between OpenGL and Vulkan",
        keep_tessellation_winding,
    )
    .only_for(&[Contents::TESSELLATION]),
];

/// What becomes of a fragment after the shader has finished it, and the images of video.
pub(super) const FRAGMENT_OUTPUTS: &[Pass] = &[
    Pass::plain("pls-to-fetch", "keeps pixel local storage in colour attachments", pls_to_fetch)
        .when(|it| !it.capabilities().has_early_tests && !it.enables("pls-to-images"))
        .changes_meaning("writes outputs for planes")
        .only_for(&[Contents::PIXEL_LOCAL]),
    Pass::each("pls-to-images", "keeps pixel local storage in images", keep_planes_in_images)
        // WebGL takes the extension itself.
        .when(|it| it.capabilities().has_early_tests && it.target != Target::Essl)
        .changes_meaning("writes images for planes")
        .only_for(&[Contents::PIXEL_LOCAL]),
    Pass::switch(
        "pls-native-formats",
        "gives the images of planes their own formats, and not one word",
        Switch::PlsNativeFormats,
    ),
    Pass::switch(
        "pls-interlock",
        "orders the fragments that reach the images of planes",
        Switch::PlsInterlock,
    ),
    Pass::plain("alpha-to-coverage", "derives the sample mask from alpha", alpha_to_coverage)
        .unless_lean()
        .off()
        .changes_meaning("masks samples as a uniform says"),
    Pass::each(
        "alpha-to-written-mask",
        "does that only in a shader that writes the sample mask",
        keep_coverage_with_mask,
    )
    .unless_lean()
    .off()
    .changes_meaning("masks samples as a uniform says"),
    Pass::plain("advanced-blend", "blends by the advanced equations in the shader", advanced_blend)
        .unless_lean()
        .off()
        .changes_meaning("blends as a uniform says"),
    Pass::plain("drop-frag-depth", "writes no depth, for a target without one", drop_frag_depth)
        .off()
        .changes_meaning("writes no depth"),
    Pass::each(
        "sample-external-texels",
        "turns texelFetch of an external texture into texture",
        sample_video,
    )
    .unless_lean()
    .when(is_for_vulkan)
    .changes_meaning("goes through the sampler")
    .only_for(&[Contents::OPAQUE]),
    Pass::plain("yuv-channel-order", "puts Y, U and V where Vulkan has them", yuv_channel_order)
        .unless_lean()
        .when(is_for_vulkan)
        .changes_meaning("exchanges channels")
        .only_for(&[Contents::YUV]),
];

fn is_for_vulkan(options: &Options) -> bool {
    options.target == Target::Spirv && has_vulkan_conventions(options)
}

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

fn emulate_feedback(shaders: &mut [Shader], context: &mut Context<'_>) -> Result<(), Report> {
    let options = context.options;
    // ESSL has no way to set a storage block's binding from outside.
    let first_binding = (!options.capabilities().has_bind_groups)
        .then(|| shaders.iter().map(storage_bindings_in_use).max().unwrap_or(0));
    let Some(last) = shaders.iter_mut().rfind(|it| it.stage().is_pre_rasterization()) else {
        return Ok(());
    };
    feedback_to_buffers(last, &options.feedback_varyings, first_binding)
        .map_err(|error| last.report(error))
}

fn storage_bindings_in_use(shader: &Shader) -> u32 {
    let ends = globals_of(shader, Storage::Buffer).map(|id| {
        let first = shader[id].layout.get(LayoutKey::Binding).unwrap_or(0);
        first.saturating_add(element_count(&shader.types, shader[id].ty))
    });
    ends.max().unwrap_or(0)
}

fn keep_planes_in_images(shader: &mut Shader, context: &mut Context<'_>) -> Result<()> {
    let images = PlaneImages {
        has_native_formats: context.schedule.is_set(Switch::PlsNativeFormats),
        has_interlock: context.schedule.is_set(Switch::PlsInterlock),
    };
    pls_to_images(shader, images)
}

fn keep_coverage_with_mask(shader: &mut Shader, context: &mut Context<'_>) -> Result<()> {
    if shader.uses(BuiltinVariable::SampleMask) && !context.is_on("alpha-to-coverage") {
        alpha_to_coverage(shader)?;
    }
    Ok(())
}

fn sample_video(shader: &mut Shader, context: &mut Context<'_>) -> Result<()> {
    // Only the host knows whether a `samplerExternalOES` needs converting.
    if context.options.enables("sample-external-texels") {
        sample_external_texels(shader, &[Dimension::External, Dimension::ExternalYuv])?;
    } else if shader.properties.may_use_yuv {
        sample_external_texels(shader, &[Dimension::ExternalYuv])?;
    }
    Ok(())
}
