//! The order of the driver workarounds. Most are off, until an option or a driver's profile turns
//! them on.

use super::emulation::on_last_stage;
use crate::diagnostic::Result;
use crate::dialect::{Feature, Version};
use crate::pipeline::{Context, Guarantee, Pass, Phase, Target};
use crate::transforms::workarounds::*;
use crate::tree::Shader;

fn with_context(
    phase: Phase,
    name: &'static str,
    summary: &'static str,
    run: impl Fn(&mut Shader, &Context<'_>) -> Result<()> + Send + Sync + 'static,
) -> Pass {
    Pass::new(phase, name, summary, move |shader, context| run(shader, context)).when(|_| false)
}

fn early(name: &'static str, summary: &'static str, run: fn(&mut Shader) -> Result<()>) -> Pass {
    with_context(Phase::Shader, name, summary, move |shader, _| run(shader))
}

fn late(name: &'static str, summary: &'static str, run: fn(&mut Shader) -> Result<()>) -> Pass {
    with_context(Phase::BackEnd, name, summary, move |shader, _| run(shader))
}

/// A pass whose result not every version can express. Drivers with its bug take those that can.
fn late_if(
    can_take: fn(Version) -> bool,
    name: &'static str,
    summary: &'static str,
    run: fn(&mut Shader) -> Result<()>,
) -> Pass {
    with_context(Phase::BackEnd, name, summary, move |shader, context| {
        if context.version().is_none_or(can_take) { run(shader) } else { Ok(()) }
    })
}

pub(super) fn checks() -> Vec<Pass> {
    let summary = "refuses more than 1024 output components, or too many uniform blocks";
    vec![with_context(Phase::FrontEnd, "cap-declarations", summary, |shader, _| {
        cap_declarations(shader)
    })]
}

/// What changes the interface, or the lowest version that can express the shader.
pub(super) fn on_each_shader() -> Vec<Pass> {
    vec![
        early("unrolled-init", "makes the zeroing passes write stores, and no loops", |_| Ok(())),
        early("unique-struct-names", "does nothing: local structs always get unique names", |_| {
            Ok(())
        }),
        early(
            "unroll-sampler-loops",
            "unrolls loops whose index picks a sampler",
            unroll_sampler_loops,
        ),
        early(
            "explode-structs",
            "turns a fragment shader's structs into loose variables",
            explode_structs,
        ),
        early("fetch-through-local", "works on a copy of each inout colour", fetch_through_local),
        early(
            "vertex-id-plus-base",
            "adds a uniform base vertex to gl_VertexID",
            vertex_id_plus_base,
        )
        .changes_meaning("adds a uniform to gl_VertexID"),
        early("zero-point-size", "zeroes gl_PointSize as main starts", zero_point_size)
            .changes_meaning("sets the point size"),
        early("clamp-frag-depth", "clamps gl_FragDepth to 0..1 at exit", clamp_frag_depth)
            .changes_meaning("clamps the depth"),
        early(
            "strip-invariant-centroid",
            "drops invariant and centroid from varyings of ESSL 3",
            |shader| {
                strip_invariant_centroid(shader);
                Ok(())
            },
        )
        .changes_meaning("lets varyings vary, and takes them at the pixel's centre"),
        early("widen-mediump-int", "makes every integer highp", widen_mediump_int),
    ]
}

pub(super) fn on_program() -> Vec<Pass> {
    vec![on_last_stage(
        "clamp-point-size",
        "clamps gl_PointSize to the limits at exit",
        clamp_point_size,
    )]
}

pub(super) fn before_reflection() -> Vec<Pass> {
    let has_locations = |version| Feature::InterfaceLocations.availability().is_core_in(version);
    vec![late_if(
        has_locations,
        "explicit-output-location",
        "gives a lone fragment output location 0",
        |shader| {
            explicit_output_location(shader);
            Ok(())
        },
    )]
}

/// Rewrites of expressions, in what earlier passes have added too. One that makes an operation
/// precedes one that avoids it.
pub(super) fn after_reflection() -> Vec<Pass> {
    let has_bit_not = |version| Feature::IntegerOperators.availability().is_core_in(version);
    vec![
        late("widen-outputs", "pads fragment outputs to four components", widen_outputs)
            // WebGPU refuses an output that is narrower than its target, and has no target of three
            // components.
            .when(|options| options.target.is_naga())
            .needs(Guarantee::REFLECTED)
            .changes_meaning("writes zero to the components that an output lacks"),
        late(
            "row-to-column-major",
            "stores row_major matrices as their transposes",
            row_to_column_major,
        )
        .needs(Guarantee::REFLECTED)
        .changes_meaning("gives members of blocks other types over the same bytes"),
        with_context(
            Phase::BackEnd,
            "own-pack-helpers",
            "defines the pack and unpack functions anew",
            |shader, context| {
                own_pack_helpers(shader, context.version().unwrap_or(Version::gl(460)))
            },
        ),
        late(
            "highp-bit-field-base",
            "takes bit fields from a highp variable, not a constant",
            highp_bit_field_base,
        )
        .when(|options| options.target == Target::Essl),
        late("highp-pack-argument", "gives packUnorm4x8 a highp argument", highp_pack_argument),
        late(
            "project-cube-gradients",
            "projects the gradients of cube lookups onto the face",
            project_cube_gradients,
        )
        .changes_meaning("picks another level of detail, except on Apple's GPUs"),
        late(
            "pre-add-fetch-offset",
            "turns texelFetchOffset into texelFetch",
            pre_add_fetch_offset,
        ),
        late("expand-integer-pow", "turns pow(x, 3.0) into x * x * x", expand_integer_pow),
        late("pow-by-exp2", "turns pow(x, k) into exp2(k * log2(x))", pow_by_exp2),
        late(
            "atan-negate-by-multiply",
            "turns atan(y, -x) into atan(y, -1.0 * x)",
            atan_negate_by_multiply,
        ),
        late(
            "atan2-by-quadrant",
            "turns atan(y, x) into atan(y / x) by quadrant",
            atan2_by_quadrant,
        ),
        late(
            "ldexp-negate-by-multiply",
            "turns ldexp(a, -n) into ldexp(a, n * -1)",
            ldexp_negate_by_multiply,
        ),
        late("isnan-by-compare", "turns isnan into comparisons with zero", isnan_by_compare),
        late("int-abs-by-sign", "turns abs(i) into i * sign(i) in vertex shaders", int_abs_by_sign),
        late_if(has_bit_not, "int-negate-by-not", "turns -i into ~i + 1", int_negate_by_not),
        late("float-negate-by-subtract", "turns -x into 0.0 - x", float_negate_by_subtract)
            .changes_meaning("gives a negated zero no sign"),
        late("explicit-bool-casts", "turns bool(x) into x != 0", explicit_bool_casts),
        late("scalarize-vector-and", "does & of vectors by component", scalarize_vector_and),
        late(
            "scalarize-constructors",
            "spells out the components of matrices in constructors",
            scalarize_constructors,
        ),
        late(
            "wrap-struct-constructors",
            "constructs structs in functions",
            wrap_struct_constructors,
        ),
        late(
            "compare-matrices-via-temps",
            "saves matrices before it compares them",
            compare_matrices_via_temps,
        ),
        late(
            "unswizzle-dynamic-index",
            "takes swizzles from under computed indices",
            unswizzle_dynamic_index,
        ),
        late(
            "unswizzle-block-index",
            "keeps indices off the swizzles of a block's members",
            unswizzle_block_index,
        )
        .when(|options| options.target.is_glsl()),
        late("split-swizzle-chain", "turns v.x = w = e into two statements", split_swizzle_chain),
        late("splat-scalar-operands", "turns v * s into v * vec3(s)", splat_scalar_operands),
        late("logic-to-ternary", "turns && and || into ?:", logic_to_ternary),
    ]
}

/// What flattening could undo, or make anew.
pub(super) fn last() -> Vec<Pass> {
    // WebGL 1 takes only one form of loop.
    let has_free_loops = |version| version != Version::es(100);
    vec![
        late(
            "one-body-switch-to-loop",
            "turns a switch with one body into a loop",
            one_body_switch_to_loop,
        ),
        late(
            "continue-through-switches",
            "leaves an inner switch before a continue",
            continue_through_switches,
        )
        .when(|options| options.target.is_glsl()),
        late("do-while-to-while", "turns do loops into while loops", do_while_to_while),
        late_if(
            has_free_loops,
            "loop-and-true",
            "turns while (c) into while (c && true)",
            loop_and_true,
        ),
        late("not-by-compare", "turns !b into b == false", not_by_compare),
        late(
            "touch-unused-blocks",
            "names the members of unused uniform blocks in main",
            touch_unused_blocks,
        ),
    ]
}
