//! No target drops what only SPIR-V has in silence.

use chamfer::Stage::Miss;
use chamfer::Target;

use super::{compute, shader};

/// Extensions, a compute shader that uses them, and what the error calls that.
const USES: &[(&str, &str, &str)] = &[
    ("KHR_cooperative_matrix", "coopmat<float, 3, 8, 8, 0> m; @ n = int(m[0]);", "`coopmat`"),
    ("EXT_long_vector", "vector<int, 5> v; @ n = v[n];", "`vector`"),
    ("EXT_bfloat16", "@ n = int(bfloat16_t(n));", "`bfloat16_t`"),
    ("KHR_memory_scope_semantics", "@ atomicAdd(n, 1, 2, 0, 0);", "this `atomicAdd`"),
    (
        "KHR_memory_scope_semantics",
        "layout(binding = 1) devicecoherent buffer C { int c; }; @ n = c;",
        "`devicecoherent`",
    ),
    ("EXT_spirv_intrinsics", "spirv_instruction(id = 126) int f(int i); @ n = f(n);", "intrinsics"),
    (
        "EXT_shared_memory_block",
        "shared S { int s; }; shared T { int t; }; @ n = s + t;",
        "several `shared` blocks",
    ),
    (
        "EXT_maximal_reconvergence",
        "void main() [[maximally_reconverges]];",
        "`[[maximally_reconverges]]`",
    ),
    ("EXT_expect_assume", "@ assumeEXT(n > 0);", "this `assumeEXT`"),
    ("EXT_shader_64bit_indexing", "@ n = int(rest.length64());", "`.length64()`"),
    ("EXT_shader_64bit_indexing", "#pragma shader_64bit_indexing\n", "indices of 64 bits"),
];

#[test]
fn a_use_is_an_error_and_the_extension_alone_is_not() {
    const BUFFER: &str = "layout(binding = 0) buffer B { int n; int rest[]; };\n";
    for target in [Target::Glsl, Target::Essl, Target::Hlsl] {
        for (extensions, text, what) in USES {
            let case = |text: &str| compute(extensions, &format!("{BUFFER}{text}")).to(target);
            case(text).fails(&format!("does not write {what} for this target"));
            assert!(case("@ n = 4711;").code().contains("4711"));
        }
        shader(Miss, "EXT_ray_tracing", "").to(target).fails("does not write miss shaders");
    }
}

#[test]
fn ray_queries_are_refused_where_they_are_not_written() {
    let text = "layout(binding = 0) buffer B { int n; };
        @ rayQueryEXT q; n = int(rayQueryProceedEXT(q));";
    for target in [Target::Glsl, Target::Essl, Target::Wgsl] {
        compute("EXT_ray_query", text).to(target).fails("does not write `rayQueryEXT`");
    }
}

#[test]
fn derivatives_in_a_work_group_are_refused_where_they_are_not_written() {
    let text = "layout(binding = 0) buffer B { int n; }; @ n = int(dFdx(float(n)));";
    for target in [Target::Glsl, Target::Essl, Target::Wgsl] {
        compute("NV_compute_shader_derivatives", text).to(target).fails("not write this `dFdx`");
    }
}
