//! When the optimising passes run.

use crate::diagnostic::Result;
use crate::pipeline::{Options, Pass, Phase, Target};
use crate::transforms::normalize::keep_constant_precision;
use crate::transforms::optimize::*;
use crate::tree::Shader;

fn optimizing(
    name: &'static str,
    summary: &'static str,
    run: fn(&mut Shader) -> Result<()>,
) -> Pass {
    Pass::new(Phase::Shader, name, summary, move |shader, _| run(shader))
        .when(|options| options.optimize)
}

/// These come before the safety passes and the workarounds, which they would otherwise undo.
pub(super) fn passes() -> Vec<Pass> {
    vec![
        Pass::on_program(
            Phase::Shader,
            "fix-uniforms",
            "gives uniforms the values in the options",
            |shaders, context| fix_uniforms(shaders, &context.options.fixed_uniforms),
        )
        .when(|options| !options.fixed_uniforms.is_empty())
        .changes_meaning("ignores what the host gives these uniforms"),
        optimizing(
            "merge-functions",
            "keeps one of each set of identical functions",
            merge_functions,
        ),
        optimizing("inline-functions", "puts bodies in the place of calls", inline_functions),
        Pass::new(
            Phase::Shader,
            "propagate-constants",
            "folds what always has one value",
            |shader, context| {
                propagate_constants(shader)?;
                if context.options.target == Target::Essl {
                    keep_constant_precision(shader)
                } else {
                    Ok(())
                }
            },
        )
        .when(|options| options.optimize),
        optimizing(
            "drop-dead-branches",
            "keeps the way that a constant condition takes",
            drop_dead_branches,
        ),
        optimizing(
            "split-structs",
            "gives the members of local structs their own variables",
            split_structs,
        ),
        optimizing(
            "split-variables",
            "declares a new local for each plain assignment",
            split_variables,
        ),
        optimizing(
            "drop-dead-stores",
            "removes the statements that no output depends on",
            drop_dead_stores,
        ),
        optimizing("forward-values", "removes copies, and locals that are used once", |shader| {
            forward_values(shader).and_then(|()| drop_dead_stores(shader))
        }),
        optimizing(
            "simplify-expressions",
            "removes idle conversions, swizzles and operators",
            simplify_expressions,
        ),
        Pass::on_program(
            Phase::Shader,
            "drop-unread-varyings",
            "removes what the next stage never reads",
            |shaders, context| drop_unread_varyings(shaders, &context.options.feedback_varyings),
        )
        .when(|options| options.optimize),
    ]
}

pub(super) fn names() -> Vec<Pass> {
    let summary = "renames what is not part of the interface";
    vec![
        Pass::new(Phase::BackEnd, "shorten-names", summary, |shader, _| shorten_names(shader))
            .when(|options: &Options| options.minify),
    ]
}
