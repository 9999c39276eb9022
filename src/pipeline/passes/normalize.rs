//! The passes that bring a shader into the form that other passes and the writers expect.

use crate::diagnostic::Result;
use crate::pipeline::guarantee::Term::Guarantees;
use crate::pipeline::{Context, Guarantee, Options, Pass};
use crate::target::Lacks;
use crate::transforms::normalize::*;
use crate::transforms::optimize::shorten_names;
use crate::tree::{Contents, Shader};
use crate::tree_util::record_static_use;

pub(super) const EARLY: &[Pass] = &[
    Pass::program(
        "match-uniform-precisions",
        "gives a uniform the highest precision that a stage gives it",
        |shaders, _| match_uniform_precisions(shaders),
    )
    .when(|options| options.capabilities().has_precision),
    Pass::plain("demote-idle-colors", "leaves one kind of colour output", demote_unused_colors)
        .only_for(&[Contents::SPECIAL_BUILTIN]),
    Pass::plain("demote-unread-inout", "makes outputs of overwritten inout colours", |shader| {
        demote_unread_inout(shader);
        Ok(())
    })
    .only_for(&[Contents::FETCHED_COLOR]),
    Pass::plain("defer-global-init", "moves computed initialisers into main", defer_global_init)
        .only_for(&[Contents::GLOBAL]),
    Pass::plain("drop-unused", "removes unused functions and variables", drop_unused),
    Pass::plain("prune-no-ops", "removes empty and unreachable statements", prune_no_ops),
    Pass::plain(
        "copy-disturbed-arguments",
        "copies an inout argument before a later one writes it",
        copy_disturbed_arguments,
    )
    .only_for(&[Contents::OUT_PARAMETER]),
    Pass::each("apply-rules", "applies the user's rewrite rules", apply_rules)
        .when(|options| !options.rules.is_empty()),
    Pass::plain(
        "fold-array-length",
        "folds .length() of an operand with side effects",
        fold_array_length,
    )
    .only_for(&[Contents::LENGTH]),
    Pass::plain(
        "add-missing-return",
        "returns zero where a function would run off its end",
        add_missing_return,
    )
    .only_for(&[Contents::FUNCTION]),
    Pass::plain(
        "keep-constant-precision",
        "names folded constants that decide a precision",
        keep_constant_precision,
    )
    .when(|options| options.capabilities().has_precision),
];

pub(super) const FLATTEN: &[Pass] =
    &[Pass::plain("flatten-sequences", "moves statements out of expressions", flatten_sequences)
        .when(|options| options.capabilities().lacks.contains(Lacks::SEQUENCES))
        .contract(&[Guarantees(Guarantee::NO_SEQUENCES)])
        .only_for(&[Contents::SEQUENCE])];

pub(super) const NAMES: &[Pass] = &[
    Pass::each(
        "reach-hidden-builtins",
        "calls a built-in that a uniform hides through an earlier function",
        |shader, context| reach_hidden_builtins(shader, &context.naming),
    )
    .when(Options::writes_glsl),
    Pass::plain("shorten-names", "renames what is not part of the interface", shorten_names)
        .when(|options| options.minify),
];

fn apply_rules(shader: &mut Shader, context: &mut Context<'_>) -> Result<()> {
    for rules in &context.options.rules {
        rules.apply(shader)?;
    }
    record_static_use(shader);
    Ok(())
}
