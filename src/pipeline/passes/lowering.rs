//! When the passes for SPIR-V, WGSL, HLSL and MSL run.

use crate::diagnostic::{Diagnostic, Report, Result, Span};
use crate::dialect::Api;
use crate::pipeline::pass::each_shader;
use crate::pipeline::{Context, Guarantee, Options, Pass, Phase};
use crate::transforms::emulation::draw_id_uniforms;
use crate::transforms::lowering::*;
use crate::tree::Shader;

const OPAQUES_ARE_ARGUMENTS: Guarantee = Guarantee::new("every opaque value is an argument");
const NO_OPAQUE_MEMBERS: Guarantee = Guarantee::new("no struct holds an opaque value");
const SPECIALISED: Guarantee =
    Guarantee::new("no parameter is an image, a counter or an array of opaque values");
const FLATTENED: Guarantee = Guarantee::new("every array of resources has one dimension");

const OTHER_UNIFORMS: &str = "takes the same values from other uniforms";

fn is_like_vulkan(options: &Options) -> bool {
    !options.target.is_glsl()
}

fn is_naga(options: &Options) -> bool {
    options.target.is_naga()
}

fn descriptors(options: &Options) -> Descriptors {
    match options.target {
        // Metal has 16 slots for samplers. Elsewhere, only a device with binding arrays can have
        // more than 64.
        #[cfg(feature = "naga")]
        crate::Target::Msl => Descriptors::Split { longest: 16 },
        _ if is_naga(options) => Descriptors::Split { longest: 64 },
        _ => Descriptors::Combined,
    }
}

/// A pass whose result OpenGL could not run, or not through the reflected names.
fn on_program(
    name: &'static str,
    summary: &'static str,
    run: impl Fn(&mut [Shader], &mut Context<'_>) -> Result<(), Report> + Send + Sync + 'static,
) -> Pass {
    let pass =
        Pass::on_program(Phase::BackEnd, name, summary, move |shaders, context| match shaders {
            [first, ..] if context.options.target.is_glsl() => {
                first.warnings.push(Diagnostic::warning(
                    Span::NONE,
                    format!("`{name}` does nothing for GLSL and ESSL"),
                ));
                Ok(())
            }
            _ => run(shaders, context),
        });
    pass.when(is_like_vulkan)
}

fn on_each(
    name: &'static str,
    summary: &'static str,
    run: fn(&mut Shader, &mut Context<'_>) -> Result<()>,
) -> Pass {
    on_program(name, summary, move |shaders, context| {
        each_shader(shaders, |shader| run(shader, context))
    })
}

fn infallible(name: &'static str, summary: &'static str, run: fn(&mut [Shader])) -> Pass {
    on_program(name, summary, move |shaders, _| {
        run(shaders);
        Ok(())
    })
}

/// What changes the inputs, outputs and uniforms that the host sees.
pub(super) fn before_reflection() -> Vec<Pass> {
    builtins().into_iter().chain(interface()).collect()
}

fn builtins() -> [Pass; 4] {
    [
        on_each(
            "vertex-index-builtins",
            "replaces gl_VertexID and gl_InstanceID",
            |shader, context| {
                if is_naga(context.options) {
                    draw_id_uniforms(shader)?;
                }
                vertex_index_builtins(shader)
            },
        ),
        on_each(
            "replace-opengl-builtins",
            "replaces gl_FragColor, gl_NumSamples and their like",
            |shader, _| replace_opengl_builtins(shader),
        ),
        on_program(
            "declare-fixed-function",
            "makes gl_Vertex and its like ordinary variables",
            |shaders, _| declare_fixed_function(shaders),
        ),
        on_each(
            "guard-layer-and-mask",
            "lets the host switch off gl_Layer and gl_SampleMask",
            |shader, _| guard_layer_and_mask(shader),
        ),
    ]
    .map(|pass| pass.changes_meaning("uses other variables for built-ins"))
}

fn interface() -> [Pass; 7] {
    [
        on_program(
            "drop-inactive-interface",
            "removes unused uniforms, blocks and varyings",
            |shaders, context| {
                drop_inactive_interface(shaders, &context.options.feedback_varyings);
                Ok(())
            },
        )
        .changes_meaning("drops the outputs that the next stage does not read"),
        on_program("pack-varyings", "packs varyings that would pass 16 locations", |shaders, _| {
            pack_varyings(shaders)
        })
        .when(is_naga)
        .changes_meaning("passes varyings in other variables"),
        infallible("assign-locations", "numbers the inputs and outputs", assign_locations),
        infallible(
            "match-interpolation",
            "gives outputs the interpolation of their inputs",
            match_interpolation,
        )
        .when(is_naga),
        infallible(
            "mark-read-only-buffers",
            "marks what WebGPU must bind read-only",
            mark_read_only_buffers,
        )
        .when(is_naga),
        on_each(
            "fetch-to-input-attachment",
            "reads the framebuffer through input attachments",
            |shader, _| fetch_to_input_attachment(shader),
        )
        .changes_meaning("reads attachments for the framebuffer"),
        on_each(
            "reject-opengl-only",
            "refuses subroutines, and built-ins that Vulkan lacks",
            |shader, _| reject_opengl_only(shader),
        ),
    ]
}

/// What reshapes uniforms, which the host goes on knowing as the source has them.
pub(super) fn after_reflection() -> Vec<Pass> {
    opaques().into_iter().chain(resources()).collect()
}

fn opaques() -> [Pass; 5] {
    [
        on_each("drop-idle-opaques", "drops opaque values that are not arguments", |shader, _| {
            if shader.dialect.api == Api::OpenGl { drop_idle_opaques(shader) } else { Ok(()) }
        })
        .guarantees(OPAQUES_ARE_ARGUMENTS),
        on_each("extract-struct-samplers", "takes samplers out of structs", |shader, _| {
            extract_struct_samplers(shader)
        })
        .needs(OPAQUES_ARE_ARGUMENTS)
        .guarantees(NO_OPAQUE_MEMBERS)
        .changes_meaning(OTHER_UNIFORMS),
        on_each(
            "specialise-opaque-calls",
            "copies functions for the uniforms that they take",
            |shader, context| specialise_opaque_calls(shader, descriptors(context.options)),
        )
        .needs(NO_OPAQUE_MEMBERS)
        .guarantees(SPECIALISED),
        on_each("flatten-opaque-arrays", "gives arrays of resources one dimension", |shader, _| {
            flatten_opaque_arrays(shader)
        })
        .needs(SPECIALISED)
        .guarantees(FLATTENED)
        .changes_meaning(OTHER_UNIFORMS),
        on_each("counters-to-buffer", "turns atomic counters into storage buffers", |shader, _| {
            counters_to_buffer(shader)
        })
        .needs(FLATTENED)
        .changes_meaning(OTHER_UNIFORMS),
    ]
}

fn resources() -> [Pass; 4] {
    [
        on_each("rectangles-as-2d", "makes rectangle and external textures 2D", |shader, _| {
            rectangles_as_2d(shader)
        })
        .needs(NO_OPAQUE_MEMBERS)
        .changes_meaning(OTHER_UNIFORMS),
        on_each("r32f-as-uint", "stores r32f images as r32ui", |shader, context| {
            r32f_as_uint(shader, context.reflection)
        })
        .when(|_| false)
        .needs(SPECIALISED)
        .changes_meaning(OTHER_UNIFORMS),
        on_program("gather-uniforms", "moves loose uniforms into one block", |shaders, context| {
            gather_uniforms(shaders, context.reflection)
        })
        .needs(Guarantee::REFLECTED)
        .needs(NO_OPAQUE_MEMBERS)
        .changes_meaning(OTHER_UNIFORMS),
        on_program(
            "assign-bindings",
            "gives each resource a group and a binding",
            |shaders, context| {
                assign_bindings(
                    shaders,
                    &context.options.bindings,
                    descriptors(context.options),
                    context.reflection,
                )
            },
        )
        .needs(Guarantee::REFLECTED)
        .needs(FLATTENED),
    ]
}
