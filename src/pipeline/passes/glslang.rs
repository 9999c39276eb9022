//! The passes that make a module what glslang makes it, under its defaults and its flags.

use crate::back::spirv::Environment;
use crate::diagnostic::{Report, Result};
use crate::dialect::Api;
use crate::pipeline::body::each_shader;
use crate::pipeline::{Context, Options, Pass, Switch, Target};
use crate::transforms::emulation::discard_to_demote;
use crate::transforms::lowering::*;
use crate::tree::Shader;

pub(super) const DISCARD: &[Pass] = &[Pass::plain(
    "discard-to-demote",
    "turns discard into demote in Vulkan's GLSL, from SPIR-V 1.6 on",
    demote,
)
.unless_lean()
.when(demotes_by_default)
.changes_meaning("goes on as a helper invocation after discard")];

pub(super) const NUMBERING: &[Pass] = &[
    Pass::each("shift-bindings", "adds a base to the bindings of each kind", |shader, context| {
        shift_bindings(shader, &context.options.binding_shifts)
    })
    .unless_lean()
    .when(|options| !options.binding_shifts.is_empty()),
    Pass::program("map-bindings", "binds resources in glslang's order", |shaders, context| {
        let options = context.options;
        let unused =
            if options.like_glslang { UnusedResources::AtZero } else { UnusedResources::Numbered };
        map_bindings(shaders, &options.binding_shifts, unused);
        Ok(())
    })
    .unless_lean()
    .when(|options| {
        let is_shifted = !options.binding_shifts.is_empty();
        is_shifted && options.capabilities().has_bind_groups || numbers_for_opengl(options)
    }),
    Pass::program("map-locations", "numbers inputs and outputs as declared", |shaders, _| {
        map_locations(shaders);
        Ok(())
    })
    .unless_lean()
    .off(),
    Pass::program("map-uniform-locations", "numbers the uniforms outside blocks", |shaders, _| {
        map_uniform_locations(shaders);
        Ok(())
    })
    .unless_lean()
    .when(|options| {
        numbers_for_opengl(options)
            || options.writes_spirv_for_opengl() && options.enables("map-locations")
    }),
];

pub(super) const SPIRV: &[Pass] = &[
    Pass::program("fit-opengl-spirv", "leaves what GL_ARB_gl_spirv has", fit_program_to_opengl)
        .unless_lean()
        .when(Options::writes_spirv_for_opengl)
        .changes_meaning("uses other variables for built-ins"),
    Pass::switch("nan-clamp", "makes min, max and clamp ignore a NaN in SPIR-V", Switch::NanClamp),
    Pass::switch(
        "omit-source-text",
        "leaves the text of the source out of SPIR-V's debug information",
        Switch::OmitSourceText,
    ),
];

/// An untrusted shader keeps `discard`, which counts as a way out of a loop.
fn demotes_by_default(options: &Options) -> bool {
    options.target == Target::Spirv
        && options.spirv.environment.is_some_and(Environment::has_demote)
        && !options.enables("stay-on-spirv-1.3")
        && !options.is_hardened()
}

fn demote(shader: &mut Shader) -> Result<()> {
    if shader.dialect.api == Api::Vulkan { discard_to_demote(shader) } else { Ok(()) }
}

/// glslang numbers only on request, and leaves each sampler without a binding on unit 0.
fn numbers_for_opengl(options: &Options) -> bool {
    options.writes_spirv_for_opengl() && !options.like_glslang
}

fn fit_program_to_opengl(shaders: &mut [Shader], _: &mut Context<'_>) -> Result<(), Report> {
    each_shader(shaders, &mut fit_opengl_spirv)?;
    assign_locations(shaders);
    Ok(())
}
