//! When the passes for a version of GLSL or ESSL run. Each looks for itself whether the version
//! needs it.

use crate::diagnostic::Result;
use crate::dialect::Version;
use crate::pipeline::{Guarantee, Options, Pass, Phase};
use crate::transforms::retarget::*;
use crate::transforms::vulkan_to_opengl;
use crate::tree::Shader;

fn writes_glsl(options: &Options) -> bool {
    options.target.is_glsl()
}

fn for_version(
    name: &'static str,
    summary: &'static str,
    run: fn(&mut Shader, Version) -> Result<()>,
) -> Pass {
    let pass = Pass::new(Phase::BackEnd, name, summary, move |shader, context| {
        context.version().map_or(Ok(()), |version| run(shader, version))
    });
    pass.when(writes_glsl).needs(Guarantee::VERSION_CHOSEN)
}

/// What changes which version is the lowest.
pub(super) fn before_version() -> Vec<Pass> {
    let summary = "rewrites sets, push constants, separate samplers and subpass inputs for OpenGL";
    vec![
        Pass::new(
            Phase::BackEnd,
            "define-vendor-functions",
            "defines min3, addSaturate and their like",
            |shader, _| define_vendor_functions(shader),
        ),
        Pass::on_program(Phase::BackEnd, "vulkan-to-opengl", summary, |shaders, _| {
            vulkan_to_opengl(shaders)
        })
        .when(writes_glsl),
    ]
}

/// What changes the interface that the host sees.
pub(super) fn before_reflection() -> Vec<Pass> {
    vec![
        for_version(
            "spread-invariant-all",
            "turns the pragma invariant(all) into qualifiers",
            |shader, version| {
                spread_invariant_all(shader, version);
                Ok(())
            },
        ),
        for_version(
            "retarget-dialect",
            "exchanges gl_FragColor and shadow2D for their successors, or back",
            retarget_dialect,
        ),
    ]
}

pub(super) fn after_reflection() -> Vec<Pass> {
    let summary = "drops the locations and bindings that the version lacks";
    let drop = Pass::on_program(Phase::BackEnd, "drop-qualifiers", summary, |shaders, context| {
        if let Some(version) = context.version() {
            drop_qualifiers(shaders, version, &context.naming, context.reflection);
        }
        Ok(())
    });
    vec![
        drop.when(writes_glsl).needs(Guarantee::VERSION_CHOSEN).needs(Guarantee::REFLECTED),
        for_version(
            "fill-missing-builtins",
            "defines the functions and operators that the version lacks",
            fill_missing_builtins,
        ),
        for_version("lower-switch", "turns switch into if, for versions without it", lower_switch),
        for_version("lower-loops", "gives every loop the form that WebGL 1 takes", lower_loops),
        for_version(
            "lower-indices",
            "chooses among constant indices where the version allows no other",
            lower_indices,
        ),
        for_version(
            "lower-arrays",
            "rewrites arrays as values, for versions without them",
            lower_arrays,
        ),
    ]
}
