//! When features are emulated.

use crate::diagnostic::Result;
use crate::dialect::{Api, Extension, Limit, Stage};
use crate::pipeline::pass::each_shader;
use crate::pipeline::{Context, Options, Pass, Phase};
use crate::transforms::emulation::*;
use crate::tree::Shader;

/// Whether the user has named the pass, and it is not just on by default.
fn is_asked(context: &Context<'_>, name: &str) -> bool {
    context.options.enable.iter().any(|it| it == name)
}

pub(super) fn passes() -> Vec<Pass> {
    let pass = |name, summary, run: fn(&mut Shader) -> Result<()>| {
        Pass::new(Phase::Shader, name, summary, move |shader, _| run(shader))
    };
    vec![
        pass(
            "multiview-by-instancing",
            "draws each view of GL_OVR_multiview as an instance",
            multiview_by_instancing,
        )
        .when(|_| false)
        .changes_meaning("takes the view from the instance"),
        Pass::new(
            Phase::Shader,
            "draw-id-uniforms",
            "turns gl_DrawID, gl_BaseVertex and gl_BaseInstance into uniforms",
            |shader, context| {
                // Only ANGLE has them in ESSL. Desktop drivers have their own, which stay unless
                // the user asks.
                let is_wanted =
                    shader.dialect.version.is_es() || is_asked(context, "draw-id-uniforms");
                if is_wanted { draw_id_uniforms(shader) } else { Ok(()) }
            },
        )
        .changes_meaning("reads uniforms for built-ins"),
        Pass::new(
            Phase::Shader,
            "broadcast-frag-color",
            "copies gl_FragColor to every draw buffer",
            |shader, context| {
                // Most desktop shaders draw to one buffer, and WebGPU has no room for eight
                // outputs.
                let has_extension = shader.dialect.extensions.contains(Extension::EXT_draw_buffers);
                if !has_extension && !is_asked(context, "broadcast-frag-color") {
                    return Ok(());
                }
                // The default limit outside WebGL is generous so as to refuse nothing. Devices have
                // eight.
                let most = if context.options.limits.is_some() { i32::MAX } else { 8 };
                broadcast_frag_color(
                    shader,
                    shader.limits[Limit::MaxDrawBuffers].clamp(0, most) as u32,
                )
            },
        )
        .changes_meaning("writes gl_FragData for gl_FragColor"),
        pass("depth-range-uniform", "reads gl_DepthRange from a uniform", depth_range_uniform)
            .when(|options| !options.target.is_glsl())
            .changes_meaning("reads a uniform for a built-in"),
        pass(
            "flip-and-rotate-fragment",
            "hides a flip or a quarter turn from the fragment shader",
            flip_and_rotate_fragment,
        )
        .when(|_| false)
        .changes_meaning("maps coordinates and derivatives as uniforms say"),
    ]
}

/// What keeps the conventions of the source's API under another. They follow the optimiser, which
/// may remove the need.
pub(super) fn conventions() -> Vec<Pass> {
    let origin = Pass::new(
        Phase::BackEnd,
        "opengl-window-origin",
        "makes gl_FragCoord.y and dFdy run up the picture",
        |shader, context| {
            let first_row =
                if context.options.target.is_naga() { FirstRow::Top } else { FirstRow::Bottom };
            if shader.dialect.api == Api::OpenGl {
                opengl_window_origin(shader, first_row)
            } else {
                Ok(())
            }
        },
    );
    let winding = Pass::new(
        Phase::BackEnd,
        "swap-tessellation-winding",
        "exchanges cw and ccw between OpenGL and Vulkan",
        |shader, context| {
            if shader.dialect.api != context.options.target.conventions() {
                swap_tessellation_winding(shader);
            }
            Ok(())
        },
    );
    vec![
        origin
            .when(|options| !options.target.is_glsl() && !host_flips(options))
            .changes_meaning("mirrors y"),
        winding,
    ]
}

/// Whether the host has chosen to say through uniforms which way up it draws.
fn host_flips(options: &Options) -> bool {
    options
        .enable
        .iter()
        .any(|name| name == "flip-and-rotate-position" || name == "flip-and-rotate-fragment")
}

/// A pass for the last stage before rasterising, which only the whole program knows.
pub(super) fn on_last_stage(
    name: &'static str,
    summary: &'static str,
    run: fn(&mut Shader) -> Result<()>,
) -> Pass {
    let pass = Pass::on_program(Phase::Program, name, summary, move |shaders, context| {
        let Some(last) = shaders.iter_mut().rfind(|shader| shader.stage() < Stage::Fragment) else {
            return Ok(());
        };
        // By default, Vulkan's GLSL is taken to be written for Vulkan's conventions.
        if last.stage() == Stage::TessControl
            || last.dialect.api == Api::Vulkan && !is_asked(context, name)
        {
            return Ok(());
        }
        each_shader(std::slice::from_mut(last), run)
    });
    pass.when(|_| false).changes_meaning("adjusts each finished vertex")
}

/// What happens to a vertex after the shader has finished it, in order.
pub(super) fn vertex_outputs() -> Vec<Pass> {
    vec![
        on_last_stage(
            "capture-position",
            "copies gl_Position for transform feedback",
            capture_position,
        ),
        on_last_stage(
            "clip-distance-mask",
            "zeroes the clip distances that a uniform disables",
            clip_distance_mask,
        ),
        on_last_stage(
            "clip-origin-uniform",
            "flips gl_Position.y as a uniform says",
            clip_origin_uniform,
        ),
        on_last_stage(
            "flip-and-rotate-position",
            "flips or turns gl_Position as a uniform says",
            flip_and_rotate_position,
        ),
        on_last_stage(
            "depth-to-zero-one",
            "converts OpenGL's depth range to 0..w",
            depth_to_zero_one,
        )
        .when(|options| !options.target.is_glsl()),
    ]
}
