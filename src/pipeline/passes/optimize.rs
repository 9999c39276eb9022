//! The optimising passes.

use crate::diagnostic::Result;
use crate::pipeline::body::ShaderFn;
use crate::pipeline::{Context, Pass};
use crate::transforms::normalize::keep_constant_precision;
use crate::transforms::optimize::*;
use crate::tree::Shader;

const fn optimization(name: &'static str, summary: &'static str, run: ShaderFn) -> Pass {
    Pass::plain(name, summary, run).unless_lean().when(|options| options.optimize)
}

pub(super) const OPTIMIZATIONS: &[Pass] = &[
    Pass::program(
        "fix-uniforms",
        "gives uniforms the values in the options",
        |shaders, context| fix_uniforms(shaders, &context.options.fixed_uniforms),
    )
    .unless_lean()
    .when(|options| !options.fixed_uniforms.is_empty())
    .changes_meaning("ignores what the host gives these uniforms"),
    optimization("merge-functions", "keeps one of each identical function", merge_functions),
    optimization("inline-functions", "replaces calls with bodies", inline_functions),
    Pass::each("propagate-constants", "folds what always has one value", fold_constants)
        .unless_lean()
        .when(|options| options.optimize),
    optimization("drop-dead-branches", "removes branches that are never taken", drop_dead_branches),
    optimization("split-structs", "turns local structs into variables", split_structs),
    optimization("split-variables", "declares a new local for each assignment", split_variables),
    optimization("drop-dead-stores", "removes what no output depends on", drop_dead_stores),
    optimization("forward-values", "removes copies, and locals that are used once", |shader| {
        forward_values(shader)?;
        drop_dead_stores(shader)
    }),
    optimization(
        "simplify-expressions",
        "removes redundant conversions, swizzles and operators",
        simplify_expressions,
    ),
    Pass::program(
        "drop-unread-varyings",
        "removes what the next stage never reads",
        |shaders, context| drop_unread_varyings(shaders, &context.options.feedback_varyings),
    )
    .unless_lean()
    .when(|options| options.optimize),
];

fn fold_constants(shader: &mut Shader, context: &mut Context<'_>) -> Result<()> {
    propagate_constants(shader)?;
    if context.options.capabilities().has_precision {
        keep_constant_precision(shader)?;
    }
    Ok(())
}
