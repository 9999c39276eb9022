//! The passes that rewrite what WGSL, HLSL or MSL lacks. The table of targets chooses them.

use crate::pipeline::{Options, Pass};
use crate::target::Lacks;
use crate::transforms::legalize::*;

const OTHER_UNIFORMS: &str = "takes the same values from other uniforms";

/// A pass that is on for the targets that lack `$what`.
macro_rules! without {
    ($what:ident: $pass:expr) => {
        $pass.when(|options: &Options| options.capabilities().lacks.contains(Lacks::$what))
    };
}

pub(super) const RESOURCES: &[Pass] = &[
    without!(BUFFER_REFERENCES: Pass::each(
        "reject-missing-features",
        "rejects the stages that the target lacks, and buffer references",
        |shader, context| {
            let target = context.options.capabilities();
            reject_missing_features(shader, target.title, target.stages)
        },
    )),
    Pass::plain("fetch-subpass-inputs", "reads subpass inputs as textures", fetch_subpass_inputs)
        .when(|options| !options.capabilities().has_input_attachments),
    Pass::plain(
        "choose-split-resources",
        "replaces computed indices into arrays of resources that are bound one by one",
        choose_split_resources,
    )
    .when(|options| options.capabilities().longest_split_array.is_some()),
    Pass::plain(
        "shadow-level-zero",
        "compares depths at level 0, whatever level or gradients a lookup states",
        shadow_level_zero,
    )
    .off()
    .changes_meaning("reads level 0 of each shadow map"),
];

pub(super) const CODE: &[Pass] = &[
    without!(LOOKUPS: Pass::plain(
        "spell-out-lookups",
        "rewrites lookups in textures of integers, and gathers with large offsets",
        spell_out_lookups,
    ))
    .changes_meaning("reads the same texels through other functions"),
    without!(COMBINED_SAMPLERS: Pass::plain(
        "split-resources",
        "gives each texture, sampler and element of an array its own variable",
        split_resources,
    ))
    .changes_meaning(OTHER_UNIFORMS),
    without!(POINT_SIZES: Pass::plain(
        "points-as-pixels",
        "replaces gl_PointSize and gl_PointCoord",
        points_as_pixels,
    ))
    .changes_meaning("draws each point as one pixel"),
    without!(AGGREGATE_VARYINGS: Pass::plain(
        "flatten-varyings",
        "gives each location its own input or output",
        flatten_varyings,
    ))
    .changes_meaning("passes varyings in other variables"),
    without!(SPECIALIZED_LENGTHS: Pass::plain(
        "freeze-constants",
        "fixes the specialisation constants that cannot be overrides",
        |shader| {
            freeze_constants(shader);
            Ok(())
        },
    )),
    without!(BUILTINS: Pass::plain(
        "define-missing-builtins",
        "defines mod, inverse and the other functions that the target lacks",
        define_missing_builtins,
    )),
    without!(MATRIX_OPERATORS: Pass::plain(
        "spell-out-matrices",
        "defines the operators and constructors of matrices that the target lacks",
        spell_out_matrices,
    )),
    without!(AGGREGATE_EQUALITY: Pass::plain(
        "spell-out-equality",
        "defines == for matrices, arrays and structs",
        spell_out_equality,
    )),
    without!(CONDITIONAL_OPERATOR: Pass::plain(
        "conditionals-to-branches",
        "turns ?: into if, unless both arms may be evaluated",
        conditionals_to_branches,
    )),
    without!(COPIED_ARGUMENTS: Pass::plain(
        "copy-arguments",
        "copies the arguments that a pointer or a constant cannot stand for",
        copy_arguments,
    )),
    without!(ASSIGNMENT_EXPRESSIONS: Pass::plain(
        "effects-to-statements",
        "makes statements of assignments, ++, -- and commas",
        effects_to_statements,
    )),
    without!(LAYOUTS: Pass::each(
        "keep-memory-layout",
        "stores each block in types that have its layout",
        |shader, context| {
            let default_block = context.reflection.default_block.as_ref();
            keep_memory_layout(shader, default_block.map_or(0, |block| block.size))
        },
    ))
    .changes_meaning(OTHER_UNIFORMS),
    without!(SWIZZLE_STORES: Pass::plain(
        "split-swizzle-stores",
        "rewrites stores to several components of a vector",
        split_swizzle_stores,
    )),
    without!(TERMINATING_DISCARD: Pass::plain(
        "leave-loops-after-discard",
        "keeps a discarded invocation out of loops that might not end",
        leave_loops_after_discard,
    )),
    without!(FALL_THROUGH: Pass::plain(
        "remove-fall-through",
        "makes the cases of each switch independent",
        remove_fall_through,
    )),
    without!(DEEP_EXPRESSIONS: Pass::plain(
        "split-deep-expressions",
        "names parts of expressions that nest deeply",
        split_deep_expressions,
    )),
    without!(LONG_CHAINS: Pass::plain(
        "split-long-chains",
        "cuts long chains of else if",
        split_long_chains,
    )),
];

/// What must see the code as it is written.
pub(super) const PROOFS: &[Pass] = &[
    without!(TRUST: Pass::plain(
        "make-barriers-uniform",
        "lets WGSL's compiler see that all invocations reach each barrier",
        make_barriers_uniform,
    )),
    without!(TRUST: Pass::plain(
        "hide-constants",
        "keeps WGSL's compiler from evaluating what it would reject",
        hide_constants,
    )),
];
