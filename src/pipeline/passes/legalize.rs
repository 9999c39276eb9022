//! The passes that rewrite what WGSL, HLSL or MSL lacks. The table of targets chooses them.

use crate::pipeline::{Options, Pass, Target};
use crate::target::Lacks;
use crate::transforms::legalize::*;
use crate::transforms::lowering::sdl_gpu_metal_slots;
use crate::tree::Contents;

const OTHER_UNIFORMS: &str = "takes the same values from other uniforms";

/// Whether the target lacks any of `what`.
fn lacks(options: &Options, what: Lacks) -> bool {
    options.capabilities().lacks.intersects(what)
}

fn specializable(lacks: Lacks) -> Specializable {
    if lacks.contains(Lacks::SPECIALIZED_SHARED) {
        Specializable::Nothing
    } else if lacks.contains(Lacks::SPECIALIZED_VARIABLES) {
        Specializable::SharedArrays
    } else {
        Specializable::Variables
    }
}

/// A pass that is on for the targets that lack `$what`.
macro_rules! without {
    ($what:ident: $pass:expr) => {
        for_lack(Lacks::$what, $pass).when(|options: &Options| lacks(options, Lacks::$what))
    };
}

/// Of the lean build's targets, WGSL lacks the most.
const fn for_lack(what: Lacks, pass: Pass) -> Pass {
    if Target::Wgsl.capabilities().lacks.intersects(what) { pass } else { pass.unless_lean() }
}

pub(super) const RESOURCES: &[Pass] = &[
    without!(BUILTINS: Pass::each(
        "reject-missing-features",
        "rejects the stages that the target lacks, and buffer references",
        |shader, context| {
            let target = context.options.capabilities();
            let has_references = !target.lacks.contains(Lacks::BUFFER_REFERENCES);
            reject_missing_features(shader, target.title, target.stages, has_references)
        },
    )),
    without!(SPECIALIZED_LENGTHS: Pass::each(
        "freeze-interface-lengths",
        "fixes the specialisation constants that size inputs, outputs or resources",
        |shader, _| {
            freeze_interface_lengths(shader);
            Ok(())
        },
    ))
    .only_for(&[Contents::SPECIALIZED]),
    Pass::each("fetch-subpass-inputs", "reads subpass inputs as textures", |shader, context| {
        fetch_subpass_inputs(shader, context.options.capabilities().reads_framebuffer)
    })
    .when(|options| !options.capabilities().has_input_attachments)
    .only_for(&[Contents::OPAQUE]),
    Pass::plain(
        "choose-split-resources",
        "replaces computed indices into arrays of resources that are bound one by one",
        choose_split_resources,
    )
    .when(splits_resources)
    .only_for(&[Contents::RESOURCE_ARRAY]),
    Pass::plain(
        "shadow-level-zero",
        "compares depths at level 0, whatever level or gradients a lookup states",
        shadow_level_zero,
    )
    .off()
    .changes_meaning("reads level 0 of each shadow map"),
];

pub(super) const CODE: &[Pass] = &[
    without!(ROW_MAJOR_UNIFORMS: Pass::plain(
        "transpose-uniforms",
        "stores the row_major matrices of uniform blocks as transposes",
        transpose_uniforms,
    ))
    .changes_meaning(OTHER_UNIFORMS),
    Pass::plain("guard-texels", "makes each texel out of range zero", guard_texels)
        .when(|options| options.is_hardened() && lacks(options, Lacks::ZERO_TEXELS))
        .changes_meaning("gives zero for a texel that is out of range"),
    Pass::plain(
        "guard-accesses",
        "makes runtime indices and integer divisions harmless",
        guard_accesses,
    )
    .unless_lean()
    .when(|options| options.is_hardened() && lacks(options, Lacks::ROBUSTNESS)),
    without!(LOOKUPS: Pass::each(
        "spell-out-lookups",
        "rewrites lookups in textures of integers, and gathers with large offsets",
        |shader, context| {
            spell_out_lookups(shader, !lacks(context.options, Lacks::INTEGER_SAMPLING))
        },
    ))
    .changes_meaning("reads the same texels through other functions")
    .only_for(&[Contents::IMPURE_BUILTIN]),
    Pass::plain(
        "split-resources",
        "gives each texture, sampler and element of an array its own variable",
        split_resources,
    )
    .when(splits_resources)
    .changes_meaning(OTHER_UNIFORMS),
    without!(POINT_SIZES: Pass::plain(
        "points-as-pixels",
        "replaces gl_PointSize and gl_PointCoord",
        points_as_pixels,
    ))
    .changes_meaning("draws each point as one pixel")
    .only_for(&[Contents::SPECIAL_BUILTIN]),
    without!(PATCH_INVOCATIONS: Pass::plain(
        "serialize-patch",
        "makes one invocation of a tessellation control shader do the work of all",
        serialize_patch,
    ))
    .changes_meaning("computes the outputs of other invocations too")
    .only_for(&[Contents::TESSELLATION]),
    without!(MESH_ARRAYS: Pass::plain(
        "defer-mesh-calls",
        "moves SetMeshOutputsEXT and EmitMeshTasksEXT to the end of main",
        defer_mesh_calls,
    ))
    .changes_meaning("states the size of a mesh after writing it")
    .only_for(&[Contents::WORK_GROUP]),
    without!(AGGREGATE_VARYINGS: Pass::plain(
        "flatten-varyings",
        "gives each location its own input or output",
        flatten_varyings,
    ))
    .changes_meaning("passes varyings in other variables")
    .only_for(&[Contents::COMPOUND_PORT, Contents::SPECIAL_BUILTIN]),
    without!(DXC: Pass::plain(
        "detach-input-arrays",
        "keeps FXC from taking a copy of inputs for the inputs, which it cannot index",
        detach_input_arrays,
    )),
    without!(SPECIALIZED_LENGTHS: Pass::each(
        "freeze-constants",
        "fixes the specialisation constants that the target cannot let the host set",
        |shader, context| {
            if is_for_sdl_on_metal(context.options) {
                freeze_all_constants(shader, "SDL sets no function constants");
            }
            freeze_constants(shader, specializable(context.options.capabilities().lacks));
            Ok(())
        },
    ))
    .only_for(&[Contents::SPECIALIZED, Contents::WORK_GROUP]),
    without!(BUILTINS: Pass::each(
        "define-missing-builtins",
        "defines mod, inverse and the other functions that the target lacks",
        |shader, context| {
            define_missing_builtins(shader, context.options.capabilities().missing_builtins)
        },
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
    ))
    .only_for(&[Contents::EQUALITY]),
    without!(DXC: Pass::plain(
        "negate-by-sign-bit",
        "flips the sign bit for a negation that FXC would fold into an exchange",
        negate_by_sign_bit,
    )),
    Pass::each(
        "conditionals-to-branches",
        "turns ?: into if, unless the target's own will do",
        |shader, context| {
            let is_eager = lacks(context.options, Lacks::CONDITIONAL_OPERATOR);
            let native = if is_eager { Conditionals::Eager } else { Conditionals::Numeric };
            conditionals_to_branches(shader, native)
        },
    )
    .when(|options| lacks(options, Lacks::CONDITIONAL_OPERATOR | Lacks::AGGREGATE_CONDITIONALS))
    .only_for(&[Contents::TERNARY]),
    without!(DXC: Pass::plain(
        "unfold-short-circuits",
        "turns && and || with side effects into if, since FXC evaluates both operands",
        unfold_short_circuits,
    )),
    without!(ARRAY_RESULTS: Pass::plain(
        "return-arrays-by-parameter",
        "makes an out parameter of each result that is an array",
        return_arrays_by_parameter,
    ))
    .only_for(&[Contents::FUNCTION]),
    without!(COPIED_ARGUMENTS: Pass::plain(
        "copy-arguments",
        "copies the arguments that a pointer or a constant cannot stand for",
        copy_arguments,
    ))
    .only_for(&[Contents::OUT_PARAMETER]),
    without!(MUTABLE_PARAMETERS: Pass::plain(
        "copy-written-parameters",
        "gives a function a local copy of each parameter that it writes",
        copy_written_parameters,
    ))
    .only_for(&[Contents::FUNCTION]),
    without!(ASSIGNMENT_EXPRESSIONS: Pass::plain(
        "effects-to-statements",
        "makes statements of assignments, ++, -- and commas",
        effects_to_statements,
    )),
    Pass::plain(
        "wrap-integers",
        "makes signed arithmetic wrap, and clamps floats that become integers",
        wrap_integers,
    )
    .when(|options| options.is_hardened() && lacks(options, Lacks::ROBUSTNESS)),
    Pass::each(
        "keep-memory-layout",
        "stores each block in types that have its layout",
        |shader, context| {
            let Some(native) = context.options.capabilities().native_layout else { return Ok(()) };
            let default_block = context.reflection.default_block.as_ref();
            keep_memory_layout(shader, native, default_block.map_or(0, |block| block.size))
        },
    )
    .when(|options| options.capabilities().native_layout.is_some())
    .changes_meaning(OTHER_UNIFORMS),
    without!(TIGHT_STORES: Pass::plain(
        "split-padded-stores",
        "stores each vector of three in a buffer by itself",
        split_padded_stores,
    )),
    without!(STRONG_EXCHANGE: Pass::each(
        "name-atomic-results",
        "gives the result of an atomic function a variable",
        |shader, context| name_atomic_results(shader, lacks(context.options, Lacks::ATOMIC_VALUES)),
    ))
    .only_for(&[Contents::IMPURE_BUILTIN]),
    without!(OPERAND_ORDER: Pass::plain(
        "order-operands",
        "evaluates calls with side effects from left to right",
        order_operands,
    ))
    .only_for(&[Contents::FUNCTION, Contents::IMPURE_BUILTIN]),
    without!(INDEXED_SWIZZLES: Pass::plain(
        "merge-stored-swizzles",
        "rewrites stores to an element of a swizzle, and ++ and -- of one",
        merge_stored_swizzles,
    )),
    without!(DXC: Pass::plain(
        "choose-stored-components",
        "stores to a computed component through a switch, as FXC demands",
        choose_stored_components,
    )),
    Pass::each(
        "split-swizzle-stores",
        "rewrites stores to several components of a vector",
        |shader, context| {
            let has_none = lacks(context.options, Lacks::SWIZZLE_STORES);
            let which = if has_none { SwizzleStores::All } else { SwizzleStores::InMemory };
            split_swizzle_stores(shader, which)
        },
    )
    .when(|options| lacks(options, Lacks::SWIZZLE_STORES | Lacks::SHARED_SWIZZLE_STORES)),
    without!(TERMINATING_DISCARD: Pass::plain(
        "leave-loops-after-discard",
        "keeps a discarded invocation out of loops that might not end",
        leave_loops_after_discard,
    ))
    .only_for(&[Contents::LOOP]),
    without!(FALL_THROUGH: Pass::plain(
        "remove-fall-through",
        "makes the cases of each switch independent",
        remove_fall_through,
    ))
    .only_for(&[Contents::SWITCH]),
    without!(AGGREGATE_CONSTRUCTORS: Pass::plain(
        "name-aggregates",
        "makes each constructor of an array or struct an initialiser",
        name_aggregates,
    )),
    without!(DXC: Pass::plain(
        "continue-after-switches",
        "leaves a switch before a continue, as FXC demands",
        continue_after_switches,
    ))
    .only_for(&[Contents::SWITCH]),
    without!(DXC: Pass::plain(
        "add-default-labels",
        "keeps FXC from running the only case of a switch for every value",
        add_default_labels,
    ))
    .only_for(&[Contents::SWITCH]),
    without!(DXC: Pass::plain(
        "branch-switches",
        "has FXC make branches of a switch, which else loses stores to arrays",
        branch_switches,
    ))
    .only_for(&[Contents::SWITCH]),
    Pass::plain(
        "ensure-loop-progress",
        "bounds each loop of HLSL and MSL, whose compilers assume that it ends",
        ensure_loop_progress,
    )
    .unless_lean()
    .when(|options| options.is_hardened() && options.capabilities().assumes_loops_end),
    without!(ENDLESS_LOOPS: Pass::plain(
        "bound-endless-loops",
        "bounds the loops that plainly never end, which HLSL's compilers reject",
        bound_endless_loops,
    ))
    .only_for(&[Contents::LOOP]),
    without!(DEEP_EXPRESSIONS: Pass::plain(
        "split-deep-expressions",
        "names parts of expressions that nest deeply",
        split_deep_expressions,
    )),
    without!(LONG_CHAINS: Pass::plain(
        "split-long-chains",
        "cuts long chains of else if",
        split_long_chains,
    ))
    .only_for(&[Contents::IF]),
];

/// What must see the code as it is written.
pub(super) const PROOFS: &[Pass] = &[
    without!(DXC: Pass::plain(
        "keep-gradient-loops",
        "keeps FXC from unrolling long loops that take derivatives",
        keep_gradient_loops,
    )),
    without!(DXC: Pass::plain(
        "keep-returning-loops",
        "keeps FXC from evaluating an inner loop, which loses its return",
        keep_returning_loops,
    ))
    .only_for(&[Contents::LOOP]),
    without!(TRUST: Pass::plain(
        "make-barriers-uniform",
        "lets WGSL's compiler see that all invocations reach each barrier",
        make_barriers_uniform,
    ))
    .only_for(&[Contents::IMPURE_BUILTIN]),
    without!(TRUST: Pass::plain(
        "hide-constants",
        "keeps WGSL's compiler from evaluating what it would reject",
        hide_constants,
    )),
];

pub(super) const SLOTS: &[Pass] = &[
    Pass::each(
        "assign-metal-slots",
        "numbers the buffers, textures and samplers that each stage uses",
        |shader, context| assign_metal_slots(shader, &mut context.reflection.metal_slots),
    )
    .when(|options| options.capabilities().has_argument_tables),
    Pass::each(
        "sdl-gpu-metal-slots",
        "moves them to the indices that SDL sets",
        |shader, context| sdl_gpu_metal_slots(shader, context.reflection),
    )
    .when(is_for_sdl_on_metal),
];

fn is_for_sdl_on_metal(options: &Options) -> bool {
    options.is_for_sdl_gpu() && options.capabilities().has_argument_tables
}

fn splits_resources(options: &Options) -> bool {
    lacks(options, Lacks::COMBINED_SAMPLERS) || options.is_for_sdl_gpu()
}
