//! The extensions of desktop drivers: what they add to a source, and what each target makes of
//! that.

use chamfer::dialect::{Spec, Version};
use chamfer::{Options, Stage, Target};

use crate::writer::{assert_has, translate, writing, written};

fn in_own_version() -> Options {
    Options { target: Target::Glsl, verify: true, ..Options::default() }
}

fn for_target(target: Target) -> Options {
    Options { target, api: Some(chamfer::dialect::Api::OpenGl), ..in_own_version() }
}

#[track_caller]
fn error(options: &Options, stage: Stage, source: &str) -> String {
    translate(options, &[(stage, source)]).expect_err("the shader is rejected")
}

const GPU_SHADER4: &str = "#version 120
    #extension GL_EXT_gpu_shader4 : require
    uniform usampler2D map;
    uniform sampler2DShadow depth;
    flat varying unsigned int id;
    noperspective centroid varying vec2 uv;
    varying out uvec4 color;
    void main() {
        unsigned int bits = id << 2 & unsigned int(truncate(uv.x)) % 7u;
        color = texelFetch2D(map, textureSize2D(map, 0) - 1, 0) + bits;
        color.x = unsigned int(shadow2DOffset(depth, uv.xyx, ivec2(1)).x);
    }";

#[test]
fn gpu_shader4_keeps_its_spellings_in_its_own_version() {
    let options = Options { spec: Some(Spec::Gl), ..in_own_version() };
    let parts = [
        "#version 120\n#extension GL_EXT_gpu_shader4 : enable\n\n",
        "flat varying unsigned int id;",
        "noperspective centroid varying vec2 uv;",
        "varying out uvec4 color;",
        "unsigned int bits = id << 2 & unsigned int(truncate(uv.x)) % 7u;",
        "texelFetch2D(map, textureSize2D(map, 0) - 1, 0)",
        "shadow2DOffset(depth, uv.xyx, ivec2(1)).x",
    ];
    assert_has(&written(&options, Stage::Fragment, GPU_SHADER4), &parts);
}

#[test]
fn gpu_shader4_becomes_the_core_of_later_versions() {
    let parts = [
        "#version 330\n\n",
        "flat in uint id;",
        "\nout uvec4 color;",
        "uint bits = id << 2 & uint(trunc(uv.x)) % 7u;",
        "texelFetch(map, textureSize(map, 0) - 1, 0)",
        "vec4(vec3(textureOffset(depth, uv.xyx, ivec2(1))), 1.0).x",
    ];
    assert_has(&written(&writing(Version::gl(330)), Stage::Fragment, GPU_SHADER4), &parts);
    translate(&for_target(Target::Spirv), &[(Stage::Fragment, GPU_SHADER4)]).unwrap();
}

#[test]
fn gpu_shader4_is_written_only_for_a_source_that_enables_it() {
    let source = "#version 130\nuniform uint n; void main() { gl_FragColor = vec4(n); }";
    let report = error(&writing(Version::gl(120)), Stage::Fragment, source);
    assert_has(
        &report,
        &["`uint` cannot be written in GLSL 1.20", "the lowest version that has it is GLSL 1.30"],
    );
}

#[test]
fn gpu_shader4_has_its_forms_only_where_it_says() {
    let header = "#version 120\n#extension GL_EXT_gpu_shader4 : enable\n";
    let rejects = |stage, code: &str, reason| {
        let source = format!("{header}{code}\nvoid main() {{}}");
        assert_has(&error(&in_own_version(), stage, &source), &[reason]);
    };
    rejects(Stage::Fragment, "unsigned x;", "`unsigned` must be followed by `int`");
    rejects(Stage::Fragment, "varying int x;", "must be `flat`");
    rejects(Stage::Vertex, "varying out vec4 x;", "already has a qualifier");
    let without = "#version 120\nunsigned int x; void main() {}";
    assert_has(
        &error(&in_own_version(), Stage::Vertex, without),
        &["`unsigned` is a reserved word"],
    );
}

#[test]
fn the_words_of_a_vendors_extension_stay_free_as_names() {
    let source = "#version 120\nuniform float average, min3, truncate, round, flat;
        void main() { gl_FragColor = vec4(average, min3, truncate, round) * flat; }";
    assert_has(
        &written(&in_own_version(), Stage::Fragment, source),
        &["vec4(average, min3, truncate, round) * flat"],
    );
}

#[test]
fn an_arb_extension_works_below_the_versions_of_its_specification() {
    let source = "#version 150\n#extension GL_ARB_gpu_shader_int64 : require
        #ifdef GL_ARB_gpu_shader_int64
        uniform int64_t n;
        #endif
        void main() { gl_Position = vec4(n); }";
    let parts = ["#version 150\n#extension GL_ARB_gpu_shader_int64 : enable", "uniform int64_t n;"];
    assert_has(&written(&in_own_version(), Stage::Vertex, source), &parts);
    let strict = Options { spec: Some(Spec::Gl), ..in_own_version() };
    assert_has(&error(&strict, Stage::Vertex, source), &["it does not apply to GLSL 1.50"]);
    let later = source.replace("150", "400");
    assert_has(
        &error(&writing(Version::gl(330)), Stage::Vertex, &later),
        &["cannot be written in GLSL 3.30"],
    );
}

#[test]
fn glsl_120_has_in_and_out_with_explicit_locations() {
    let source = "#version 120\n#extension GL_ARB_explicit_attrib_location : require
        layout(location = 1) in vec4 p; out vec4 v; void main() { gl_Position = v = p; }";
    assert_has(
        &written(&in_own_version(), Stage::Vertex, source),
        &["layout(location = 1) in vec4 p;\nout vec4 v;"],
    );
}

/// A call of a vendor's function with `$` before each argument, and its value.
const VENDOR_CALLS: [(&str, &str); 21] = [
    ("min3($3.0, $1.0, $2.0)", "1.0"),
    ("max3($3, $1, $5)", "5"),
    ("mid3($3u, $1u, $2u)", "2u"),
    ("mid3($1, $5, $9)", "5"),
    ("countLeadingZeros($0u)", "32u"),
    ("countLeadingZeros($256u)", "23u"),
    ("countTrailingZeros($0u)", "32u"),
    ("countTrailingZeros($256u)", "8u"),
    ("absoluteDifference($-2147483647, $2147483647)", "4294967294u"),
    ("absoluteDifference($1ul, $4ul)", "3ul"),
    ("addSaturate($2147483640, $9)", "2147483647"),
    ("addSaturate($-9223372036854775807l, $-9l)", "(-9223372036854775807l - 1l)"),
    ("addSaturate($4294967290u, $9u)", "4294967295u"),
    ("subtractSaturate($-2147483640, $9)", "(-2147483647 - 1)"),
    ("subtractSaturate($9l, $-9223372036854775807l)", "9223372036854775807l"),
    ("subtractSaturate($3u, $9u)", "0u"),
    ("average($4294967295u, $4294967292u)", "4294967293u"),
    ("average($-3, $0)", "-2"),
    ("averageRounded($-3, $0)", "-1"),
    ("multiply32x16($3, $0x1ffff)", "-3"),
    ("multiply32x16($3u, $0x10002u)", "6u"),
];

const VENDOR_HEADER: &str = "#version 400
    #extension GL_AMD_shader_trinary_minmax : require
    #extension GL_INTEL_shader_integer_functions2 : require
    #extension GL_ARB_gpu_shader_int64 : require
    out vec4 color;
    int zero = 0;";

#[test]
fn vendor_functions_fold() {
    for (call, value) in VENDOR_CALLS {
        let source = format!(
            "{VENDOR_HEADER} void main() {{ color = vec4({} == {value}); }}",
            call.replace('$', "")
        );
        assert_has(&written(&in_own_version(), Stage::Fragment, &source), &["color = vec4(1.0);"]);
    }
}

/// The interpreter runs each call before the pass, and its definition after it.
#[test]
fn vendor_functions_are_defined_to_compute_the_same() {
    for (call, value) in VENDOR_CALLS {
        let call = call.replace('$', "zero + ");
        let source = format!("{VENDOR_HEADER} void main() {{ color = vec4({call} == {value}); }}");
        let options = Options { check_meaning: true, ..in_own_version() };
        let translation = translate(&options, &[(Stage::Fragment, &source)]).unwrap();
        assert_eq!(translation.warnings.to_string(), "");
        let text = translation.outputs[0].code.as_str().unwrap();
        assert_has(text, &["color = vec4(cf_"]);
        assert!(!text.contains("GL_AMD") && !text.contains("GL_INTEL"), "{text}");
        translate(&for_target(Target::Spirv), &[(Stage::Fragment, &source)]).unwrap();
    }
}

fn float_atomic(call: &str) -> String {
    format!(
        "#version 430\n#extension GL_INTEL_shader_atomic_float_minmax : require
        layout(local_size_x = 1) in; layout(std430) buffer B {{ float x; }}; void main() {{ \
        {call}; }}"
    )
}

#[test]
fn float_atomics_are_written_or_rejected() {
    let minimum = float_atomic("atomicMin(x, 1.0)");
    assert_has(
        &written(&in_own_version(), Stage::Compute, &minimum),
        &["GL_INTEL_shader_atomic_float_minmax"],
    );
    let module = translate(&for_target(Target::Spirv), &[(Stage::Compute, &minimum)]).unwrap();
    let instruction = 7 << 16 | spirv::Op::AtomicFMinEXT as u32;
    assert!(module.outputs[0].code.as_words().unwrap().contains(&instruction));
    let swap = float_atomic("atomicCompSwap(x, 1.0, 2.0)");
    assert_has(
        &error(&for_target(Target::Spirv), Stage::Compute, &swap),
        &["no `atomicCompSwap` of a `float`"],
    );
    assert_has(
        &error(&for_target(Target::Wgsl), Stage::Compute, &minimum),
        &["no `atomicMin` for `float`"],
    );
    let shared = minimum
        .replace("void main() { atomicMin(x,", "shared float y; void main() { atomicExchange(y,");
    assert_has(
        &error(&for_target(Target::Msl), Stage::Compute, &shared),
        &["no `atomicExchange` for `float`"],
    );
}

#[test]
fn each_reading_of_the_clock_stays() {
    let source = "#version 430\n#extension GL_ARB_shader_clock : require
        out uvec2 ticks; void main() { uvec2 start = clock2x32ARB(); \
        ticks = clock2x32ARB() - start; }";
    let options = Options { optimize: true, ..in_own_version() };
    assert_has(
        &written(&options, Stage::Fragment, source),
        &["start = clock2x32ARB();", "clock2x32ARB() - start"],
    );
    let module = translate(&for_target(Target::Spirv), &[(Stage::Fragment, source)]).unwrap();
    let instruction = 4 << 16 | spirv::Op::ReadClockKHR as u32;
    let words = module.outputs[0].code.as_words().unwrap();
    assert_eq!(words.iter().filter(|&&word| word == instruction).count(), 2);
}

#[test]
fn a_sparse_lookup_with_a_converted_texel_keeps_its_offset_and_its_image() {
    let source = "#version 450\n#extension GL_ARB_sparse_texture2 : require
        uniform isampler2D s; layout(rgba32i) uniform iimage2D image; out vec4 o;
        void main() {
            const ivec2 offset = ivec2(1, 2);
            sparseTextureOffsetARB(s, vec2(0), offset, o);
            sparseImageLoadARB(image, ivec2(0), o);
        }";
    assert_has(
        &written(&in_own_version(), Stage::Fragment, source),
        &["ivec2(1, 2), cf_t", "= sparseImageLoadARB(image, "],
    );
}
