//! When the normalising passes run.

use crate::pipeline::{Guarantee, Pass, Phase, Target};
use crate::transforms::normalize::*;
use crate::tree_util::record_static_use;

pub(super) fn on_program() -> Vec<Pass> {
    vec![
        Pass::on_program(
            Phase::FrontEnd,
            "match-uniform-sizes",
            "gives a uniform array without a size one for all stages",
            |shaders, _| match_uniform_sizes(shaders),
        )
        .when(|options| !options.is_webgl()),
        Pass::on_program(
            Phase::Shader,
            "match-uniform-precisions",
            "gives a uniform the highest precision that a stage gives it",
            |shaders, _| match_uniform_precisions(shaders),
        )
        .when(|options| options.target == Target::Essl),
    ]
}

pub(super) fn early() -> Vec<Pass> {
    vec![
        Pass::new(
            Phase::Shader,
            "demote-idle-colors",
            "leaves one kind of colour output",
            |shader, _| demote_idle_colors(shader),
        ),
        Pass::new(
            Phase::Shader,
            "demote-unread-inout",
            "makes outputs of inout colours that are overwritten",
            |shader, _| {
                demote_unread_inout(shader);
                Ok(())
            },
        ),
        Pass::new(
            Phase::Shader,
            "defer-global-init",
            "moves computed initialisers of globals into main",
            |shader, _| defer_global_init(shader),
        ),
        Pass::new(
            Phase::Shader,
            "drop-unused",
            "removes functions and variables that nothing uses",
            |shader, _| drop_unused(shader),
        ),
        Pass::new(
            Phase::Shader,
            "prune-no-ops",
            "drops statements that do nothing or are never reached",
            |shader, _| prune_no_ops(shader),
        ),
        Pass::new(
            Phase::Shader,
            "copy-disturbed-arguments",
            "copies an inout argument before a later one writes it",
            |shader, _| copy_disturbed_arguments(shader),
        ),
        Pass::new(
            Phase::Shader,
            "apply-rules",
            "applies the user's rewrite rules",
            |shader, context| {
                context.options.rules.iter().try_for_each(|rules| rules.apply(shader))?;
                record_static_use(shader);
                Ok(())
            },
        )
        .when(|options| !options.rules.is_empty()),
        Pass::new(
            Phase::Shader,
            "fold-array-length",
            "folds .length() of an operand with side effects",
            |shader, _| fold_array_length(shader),
        ),
        Pass::new(
            Phase::Shader,
            "add-missing-return",
            "returns zero where a function would run off its end",
            |shader, _| add_missing_return(shader),
        ),
        Pass::new(
            Phase::Shader,
            "keep-constant-precision",
            "names folded constants that decide a precision",
            |shader, _| keep_constant_precision(shader),
        )
        .when(|options| options.target == Target::Essl),
    ]
}

pub(super) fn late() -> Vec<Pass> {
    vec![
        Pass::new(
            Phase::BackEnd,
            "flatten-sequences",
            "moves statements out of expressions",
            |shader, _| flatten_sequences(shader),
        )
        .when(|options| options.target.is_glsl())
        .guarantees(Guarantee::NO_SEQUENCES),
    ]
}

/// Any earlier pass may call a built-in function.
pub(super) fn last() -> Vec<Pass> {
    let summary = "calls a built-in that a uniform hides through an earlier function";
    let pass = Pass::new(Phase::BackEnd, "reach-hidden-builtins", summary, |shader, context| {
        reach_hidden_builtins(shader, &context.naming)
    });
    vec![pass.when(|options| options.target.is_glsl())]
}
