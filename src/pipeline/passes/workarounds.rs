//! The driver workarounds. Most are off, until an option or a driver's profile turns them on.

use crate::dialect::{Feature, Version};
use crate::pipeline::body::ShaderFn;
use crate::pipeline::guarantee::Term::Needs;
use crate::pipeline::{Context, Guarantee, Options, Pass, Switch};
use crate::target::Lacks;
use crate::transforms::workarounds::*;
use crate::tree::Contents;

const fn fix(name: &'static str, summary: &'static str, run: ShaderFn) -> Pass {
    Pass::plain(name, summary, run).unless_lean().off()
}

fn is_for_fxc(options: &Options) -> bool {
    options.capabilities().lacks.contains(Lacks::DXC)
}

/// Whether the output can have `feature`. Drivers with a bug accept the versions that have what its
/// workaround needs.
fn output_has(context: &Context<'_>, feature: Feature) -> bool {
    context.version().is_none_or(|version| feature.availability().is_core_in(version))
}

/// What changes the interface, or the lowest version that can express the shader.
pub(super) const DECLARATIONS: &[Pass] = &[
    fix("unroll-sampler-loops", "unrolls loops whose index picks a sampler", unroll_sampler_loops),
    fix("explode-structs", "turns a fragment shader's structs into variables", explode_structs),
    fix("fetch-through-local", "works on a copy of each inout colour", fetch_through_local),
    fix("vertex-id-plus-base", "adds a uniform base vertex to gl_VertexID", vertex_id_plus_base)
        .changes_meaning("adds a uniform to gl_VertexID"),
    fix("zero-point-size", "zeroes gl_PointSize as main starts", zero_point_size)
        .changes_meaning("sets the point size"),
    fix("clamp-frag-depth", "clamps gl_FragDepth to 0..1 at exit", clamp_frag_depth)
        .changes_meaning("clamps the depth"),
    fix("strip-invariant-centroid", "drops invariant and centroid in ESSL 3", |shader| {
        strip_invariant_centroid(shader);
        Ok(())
    })
    .changes_meaning("lets varyings vary, and takes them at the pixel's centre"),
    fix("widen-mediump-int", "makes every integer highp", widen_mediump_int),
    fix("drop-precisions", "makes everything highp", drop_precisions),
    fix("rescope-globals", "moves a global into the one function that uses it", rescope_globals),
];

pub(super) const OUTPUT_LOCATIONS: &[Pass] = &[Pass::each(
    "explicit-output-location",
    "gives a lone fragment output location 0",
    |shader, context| {
        if output_has(context, Feature::InterfaceLocations) {
            explicit_output_location(shader);
        }
        Ok(())
    },
)
.off()];

/// Rewrites of expressions, in what earlier passes have added too.
pub(super) const EXPRESSIONS: &[Pass] = &[
    Pass::plain("widen-outputs", "pads fragment outputs to four components", widen_outputs)
        .when(|options| options.capabilities().needs_full_outputs || options.is_hardened())
        .contract(&[Needs(Guarantee::REFLECTED)])
        .changes_meaning("writes zero to the components that an output lacks")
        .only_for(&[Contents::FRAGMENT]),
    fix("row-to-column-major", "stores row_major matrices as transposes", row_to_column_major)
        .contract(&[Needs(Guarantee::REFLECTED)])
        .changes_meaning("gives members of blocks other types over the same bytes"),
    Pass::each("own-pack-helpers", "defines the pack and unpack functions", |shader, context| {
        own_pack_helpers(shader, context.version().unwrap_or(Version::gl(460)))
    })
    .unless_lean()
    .off(),
    Pass::plain(
        "highp-bit-field-base",
        "takes bit fields from a highp variable",
        highp_bit_field_base,
    )
    .when(|options| options.capabilities().has_precision),
    fix("highp-pack-argument", "gives packUnorm4x8 a highp argument", highp_pack_argument),
    fix("project-cube-gradients", "projects cube gradients onto the face", project_cube_gradients)
        .changes_meaning("picks another level of detail, except on Apple's GPUs"),
    fix("pre-add-fetch-offset", "turns texelFetchOffset into texelFetch", pre_add_fetch_offset),
    fix("expand-integer-pow", "turns pow(x, 3.0) into x * x * x", expand_integer_pow)
        .when(is_for_fxc),
    fix("pow-by-exp2", "turns pow(x, k) into exp2(k * log2(x))", pow_by_exp2),
    fix(
        "atan-negate-by-multiply",
        "turns atan(y, -x) into atan(y, -1.0 * x)",
        atan_negate_by_multiply,
    ),
    fix("atan2-by-quadrant", "turns atan(y, x) into atan(y / x) by quadrant", atan2_by_quadrant),
    fix(
        "ldexp-negate-by-multiply",
        "turns ldexp(a, -n) into ldexp(a, n * -1)",
        ldexp_negate_by_multiply,
    ),
    fix("isnan-by-compare", "turns isnan into comparisons with zero", isnan_by_compare),
    fix("int-abs-by-sign", "turns abs(i) into i * sign(i) in vertex shaders", int_abs_by_sign),
    Pass::each("int-negate-by-not", "turns -i into ~i + 1", |shader, context| {
        if output_has(context, Feature::IntegerOperators) {
            int_negate_by_not(shader)?;
        }
        Ok(())
    })
    .unless_lean()
    .off(),
    fix("float-negate-by-subtract", "turns -x into 0.0 - x", float_negate_by_subtract)
        .changes_meaning("gives a negated zero no sign"),
    fix("explicit-bool-casts", "turns bool(x) into x != 0", explicit_bool_casts),
    fix("scalarize-vector-and", "does & of vectors by component", scalarize_vector_and),
    fix(
        "scalarize-constructors",
        "spells out the components of matrices in constructors",
        scalarize_constructors,
    ),
    fix("wrap-struct-constructors", "constructs structs in functions", wrap_struct_constructors),
    fix(
        "compare-matrices-via-temps",
        "saves matrices before it compares them",
        compare_matrices_via_temps,
    ),
    fix(
        "unswizzle-dynamic-index",
        "takes swizzles from under computed indices",
        unswizzle_dynamic_index,
    ),
    Pass::plain(
        "unswizzle-block-index",
        "keeps indices off the swizzles of a block's members",
        unswizzle_block_index,
    )
    .when(Options::writes_glsl),
    fix("split-swizzle-chain", "turns v.x = w = e into two statements", split_swizzle_chain),
    fix("splat-scalar-operands", "turns v * s into v * vec3(s)", splat_scalar_operands),
    fix("logic-to-ternary", "turns && and || into ?:", logic_to_ternary),
];

pub(super) const VULKAN: &[Pass] = &[
    Pass::switch("stay-on-spirv-1.3", "writes no SPIR-V later than 1.3", Switch::StayOnSpirv13),
    Pass::switch(
        "branch-for-select",
        "writes ?: as branches in SPIR-V, never as OpSelect",
        Switch::BranchForSelect,
    ),
    Pass::switch(
        "guard-switch",
        "writes each switch inside an if (true) in SPIR-V",
        Switch::GuardSwitchStatements,
    ),
    Pass::program(
        "match-varying-precision",
        "gives a varying one precision in both stages",
        |shaders, _| Ok(match_varying_precision(shaders)?),
    )
    .unless_lean()
    .off(),
];

/// What flattening could undo, or make anew.
pub(super) const STATEMENTS: &[Pass] = &[
    fix(
        "one-body-switch-to-loop",
        "turns a switch with one body into a loop",
        one_body_switch_to_loop,
    )
    .when(is_for_fxc),
    Pass::plain(
        "continue-through-switches",
        "leaves an inner switch before a continue",
        continue_through_switches,
    )
    .when(Options::writes_glsl)
    .only_for(&[Contents::SWITCH]),
    fix("do-while-to-while", "turns do loops into while loops", do_while_to_while),
    fix(
        "returning-do-to-while",
        "turns the do loops that hold a return into while loops",
        returning_do_to_while,
    )
    .when(is_for_fxc),
    Pass::each("loop-and-true", "turns while (c) into while (c && true)", |shader, context| {
        // WebGL 1 accepts only one form of loop.
        if context.version() == Some(Version::es(100)) { Ok(()) } else { loop_and_true(shader) }
    })
    .unless_lean()
    .off(),
    fix("not-by-compare", "turns !b into b == false", not_by_compare),
    Pass::each(
        "touch-unused-blocks",
        "names the members of unused blocks in main",
        // Only OpenGL has the fault, and other targets have not laid out what is unused.
        |shader, context| {
            if context.options.writes_glsl() { touch_unused_blocks(shader) } else { Ok(()) }
        },
    )
    .unless_lean()
    .off(),
];
