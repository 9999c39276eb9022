//! The GLSL writer: its text, its names and its choice of spellings and versions.

use chamfer::dialect::{Spec, Version};
use chamfer::tree::{Kind, Value};
use chamfer::{Options, Source, Stage, Target, Translation, Translator};
use proptest::prelude::*;

/// The options that write `version`.
pub fn writing(version: Version) -> Options {
    let target = if version.is_es() { Target::Essl } else { Target::Glsl };
    Options { target, target_version: Some(version.number), verify: true, ..Options::default() }
}

pub fn translate(options: &Options, stages: &[(Stage, &str)]) -> Result<Translation, String> {
    let sources = Vec::from_iter(stages.iter().map(|&(stage, text)| Source::new(stage, text)));
    Translator::new(options.clone())
        .unwrap()
        .translate(&sources)
        .inspect(|translation| _ = crate::codes::codes_of(&translation.warnings))
        .inspect_err(|report| _ = crate::codes::codes_of(report))
        .map_err(|report| report.to_string())
}

#[track_caller]
pub fn written(options: &Options, stage: Stage, text: &str) -> String {
    let translation =
        translate(options, &[(stage, text)]).unwrap_or_else(|report| panic!("{report}"));
    translation.outputs[0].code.as_str().unwrap().to_owned()
}

/// Asserts that `text` has each of `parts`, in that order.
#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        rest = rest
            .split_once(part)
            .unwrap_or_else(|| panic!("`{part}` is missing, or out of order, in:\n{text}"))
            .1;
    }
}

const ES_300: Version = Version::es(300);

#[test]
fn structs_come_first_then_globals_then_callees() {
    let source = "#version 300 es
        precision mediump float;
        float late(float);
        out vec4 color;
        void main() {
            struct Pair { highp float a, b; } pair = Pair(late(1.), 2.);
            for (int i = 0; i < 2; i++) if (i > 0) continue; else if (pair.a < 0.) break; \
            else pair.b++;
            switch (int(pair.b)) { case 0: discard; default: color = vec4(pair.a); }
        }
        uniform lowp sampler2D image;
        float late(float x) { do x -= texture(image, vec2(x)).r; while (x > 0.); return x; }";
    let expected = "#version 300 es
precision mediump float;

struct Pair_1 {
    highp float a;
    highp float b;
};

out vec4 color;
uniform lowp sampler2D image;

float late(float x) {
    do {
        x -= texture(image, vec2(x)).x;
    } while (x > 0.0);
    return x;
}

void main() {
    Pair_1 pair = Pair_1(late(1.0), 2.0);
    for (int i = 0; i < 2; i++) {
        if (i > 0) {
            continue;
        } else if (pair.a < 0.0) {
            break;
        } else {
            pair.b++;
        }
    }
    switch (int(pair.b)) {
        case 0:
            discard;
        default:
            color = vec4(pair.a);
            break;
    }
}
";
    assert_eq!(written(&writing(ES_300), Stage::Fragment, source), expected);
}

#[test]
fn parentheses_stay_only_where_they_matter() {
    let cases = [
        ("(a + (b * c))", "a + b * c"),
        ("(a + b) * c", "(a + b) * c"),
        ("a - (b - c)", "a - (b - c)"),
        ("(a - b) - c", "a - b - c"),
        ("- -a", "-(-a)"),
        ("a - -1", "a - -1"),
        ("(a = b) + (b++)", "(a = b) + b++"),
        ("min((a++, b), c)", "min((a++, b), c)"),
        ("(a < b ? a : b) < c ? a : (b < c ? b : c)", "(a < b ? a : b) < c ? a : b < c ? b : c"),
        ("(-ivec2(a)).x", "(-ivec2(a)).x"),
        ("a * -2147483648", "a * (-2147483647 - 1)"),
    ];
    for (before, after) in cases {
        let source = format!(
            "#version 300 es\nint a, b, c; flat out int r; void main() {{ r = {before}; }}"
        );
        assert_has(&written(&writing(ES_300), Stage::Vertex, &source), &[&format!("r = {after};")]);
    }
}

#[test]
fn constants_take_their_shortest_form() {
    let source = "#version 400\nstruct S { bvec2 b; double d[2]; }; uniform int i; out vec4 o; \
        void main() {
        S s = S(bvec2(true, false), double[](0.1lf, -0.0lf));
        o = vec4(3) * mat4(2) + mat2(1, 1, 1, \
        1)[i].x + 1e39 + float(s.d[i]) + float(gl_MaxDrawBuffers * i); }";
    let text = written(&writing(Version::gl(400)), Stage::Vertex, source);
    assert_has(
        &text,
        &[
            "S(bvec2(true, false), double[2](0.1lf, -0.0lf))",
            "vec4(6.0)",
            "mat2(1.0, 1.0, 1.0, 1.0)[i]",
        ],
    );
    assert_has(&text, &["uintBitsToFloat(0x7f800000u)", "32 * i"]);
    let old =
        written(&writing(Version::es(100)), Stage::Vertex, "void main() { gl_PointSize = -1e39; }");
    assert_has(&old, &["gl_PointSize = (-1.0 / 0.0);"]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_float_reads_back_to_the_same_bits(
        bits in any::<u32>().prop_filter("a number", |&it| !f32::from_bits(it).is_nan()),
    ) {
        let source = format!("#version 300 es\nvoid main() {{ \
            gl_PointSize = uintBitsToFloat({bits}u); }}");
        let text = written(&writing(ES_300), Stage::Vertex, &source);
        let mut translator = Translator::new(Options::default()).unwrap();
        let shader = translator.parse(Source::new(Stage::Vertex, &text)).unwrap();
        let [_, value] = shader.operands(shader.find(Kind::Assign)[0]);
        let expected = Value::Float(f32::from_bits(bits).into());
        prop_assert_eq!(shader.constant(value).unwrap()[0].bits(), expected.bits());
    }
}

#[test]
fn no_name_hides_another() {
    let source = "uniform float x, x_1; float f(float x) { { float x = x + x_1; return x; } }
        void main() { { float step = f(x), mix = step; gl_PointSize = mix; } \
        gl_PointSize += step(x, 1.0); }";
    let text = written(&writing(Version::es(100)), Stage::Vertex, source);
    assert_has(
        &text,
        &[
            "float f(float x_2)",
            "float x_3 = x_2 + x_1;",
            "float step_4 = f(x);",
            "float mix = step_4;",
        ],
    );
}

#[test]
fn names_that_the_target_reserves_are_changed_and_reported() {
    let source = "uniform sampler2D texture; uniform float smooth, _usmooth, cf_own, plain;
        float inverse(float x) { return 1.0 / x; }
        void main() { gl_Position = texture2D(texture, vec2(smooth, \
        _usmooth)) * inverse(cf_own + plain); }";
    let names = |version| {
        let uniforms =
            translate(&writing(version), &[(Stage::Vertex, source)]).unwrap().reflection.uniforms;
        Vec::from_iter(uniforms.into_iter().map(|it| it.output_name))
    };
    assert_eq!(names(Version::es(100)), ["texture", "smooth", "_usmooth", "_ucf_own", "plain"]);
    assert_eq!(names(ES_300), ["_utexture", "_usmooth", "_u_usmooth", "_ucf_own", "plain"]);
    assert_has(
        &written(&writing(ES_300), Stage::Vertex, source),
        &["texture(_utexture, ", "_uinverse("],
    );
    let reserved =
        "#version 330\nuniform float a__b, webgl_c; void main() { gl_PointSize = a__b + webgl_c; }";
    assert_has(
        &written(&writing(Version::es(100)), Stage::Vertex, reserved),
        &["= cf_0a_u_ub + _uwebgl_c;"],
    );
}

#[test]
fn prefixes_and_hashes_cover_blocks_and_fields() {
    let source = "#version 300 es\nstruct S { vec4 v; }; uniform B { S s; }; void main() { \
        gl_Position = s.v; }";
    let prefixed = Options { spec: Some(Spec::WebGl2), ..writing(ES_300) };
    assert_has(
        &written(&prefixed, Stage::Vertex, source),
        &["struct _uS", "uniform _bB", "void main()", "_us._uv"],
    );
    let hashed = Options { hash_names: Some(|name| name.as_bytes()[0].into()), ..writing(ES_300) };
    assert_has(
        &written(&hashed, Stage::Vertex, source),
        &["uniform webgl_42", "webgl_73.webgl_76"],
    );
    let clashing = Options { hash_names: Some(|_| 0), ..writing(ES_300) };
    assert_has(
        &translate(&clashing, &[(Stage::Vertex, source)]).unwrap_err(),
        &["have the same hash"],
    );
}

#[test]
fn a_nameless_struct_has_one_name_in_every_stage() {
    let uniform = "uniform struct { highp vec4 v; } light;";
    let vertex = format!(
        "struct {{ int i; }} other; {uniform} void main() {{ \
            gl_Position = light.v * float(other.i); }}"
    );
    let fragment = format!("{uniform} void main() {{ gl_FragColor = light.v; }}");
    for (stage, source) in [(Stage::Vertex, vertex), (Stage::Fragment, fragment)] {
        assert_has(&written(&writing(ES_300), stage, &source), &["uniform cf_typeoflight light;"]);
    }
}

#[test]
fn each_version_gets_its_own_spellings_and_extensions() {
    let source = "#version 300 es\nprecision highp float; uniform sampler2D s; smooth in vec2 p;
        void main() { gl_FragDepth = textureLod(s, dFdx(p), 0.0).x; }";
    let text = |version| written(&writing(version), Stage::Fragment, source);
    let extensions =
        ["GL_OES_standard_derivatives", "GL_EXT_frag_depth", "GL_EXT_shader_texture_lod"];
    assert_has(&text(Version::es(100)), &extensions);
    assert_has(
        &text(Version::es(100)),
        &["\nvarying vec2 p;", "gl_FragDepthEXT = texture2DLodEXT(s"],
    );
    assert_has(
        &text(Version::gl(120)),
        &["GL_ARB_shader_texture_lod", "gl_FragDepth = texture2DLod(s"],
    );
    assert_has(
        &text(Version::gl(330)),
        &["#version 330\n\nuniform sampler2D s;\nin vec2 p;", "= textureLod(s"],
    );
}

#[test]
fn fixed_function_state_asks_for_the_compatibility_profile() {
    let source =
        "#version 120\nvoid main() { gl_Position = gl_Vertex; gl_TexCoord[1] = gl_Color; }";
    let text = written(&writing(Version::gl(330)), Stage::Vertex, source);
    assert_has(&text, &["#version 330 compatibility\n", "out vec4 gl_TexCoord[2];"]);
}

#[test]
fn built_ins_are_redeclared_from_what_the_tree_knows() {
    let fragment = "#version 420\nlayout(origin_upper_left) in vec4 gl_FragCoord; \
            layout(depth_less) out float gl_FragDepth;
        layout(early_fragment_tests) in; void main() { gl_FragDepth = gl_FragCoord.z; }";
    let parts = [
        "layout(early_fragment_tests) in;",
        "layout(origin_upper_left) in vec4 gl_FragCoord;",
        "layout(depth_less) out",
    ];
    assert_has(&written(&writing(Version::gl(420)), Stage::Fragment, fragment), &parts);
    let vertex = "#version 450\nout gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; };
        void main() { gl_Position = vec4(1); gl_ClipDistance[0] = 1.0; }";
    assert_has(
        &written(&writing(Version::gl(450)), Stage::Vertex, vertex),
        &["out gl_PerVertex {", "gl_ClipDistance[2];\n};"],
    );
    assert_has(
        &written(&writing(Version::gl(130)), Stage::Vertex, vertex),
        &["#version 130\n\nout float gl_ClipDistance[2];"],
    );
}

#[test]
fn subroutines_and_patches_are_written_back() {
    let source = "#version 430\nlayout(vertices = 3) out; in vec3 p[]; patch out float o;
        subroutine float Kind(float x); subroutine uniform Kind chosen[2];
        layout(index = 1) subroutine(Kind) float twice(float x) { return 2.0 * x; }
        void main() { o = chosen[1](p[gl_InvocationID].x); }";
    let parts = [
        "layout(vertices = 3) out;",
        "subroutine float Kind(float x);",
        "in vec3 p[];\npatch out float o;\nsubroutine uniform Kind chosen[2];",
        "layout(index = 1) subroutine(Kind) float twice(float x) {",
        "o = chosen[1](p[gl_InvocationID].x);",
    ];
    assert_has(&written(&writing(Version::gl(430)), Stage::TessControl, source), &parts);
}

#[test]
fn the_default_version_is_the_sources_own_or_the_lowest_that_will_do() {
    let cases = [
        ("", "gl_Position = vec4(1);", Target::Essl, "100"),
        ("", "gl_Position = vec4(1);", Target::Glsl, "110"),
        ("invariant gl_Position;", "gl_Position = vec4(1);", Target::Glsl, "120"),
        ("#version 300 es\n", "gl_Position = vec4(1);", Target::Glsl, "130"),
        ("#version 300 es\nuniform B { vec4 v; };", "gl_Position = v;", Target::Glsl, "140"),
        ("#version 300 es\nuniform B { vec4 v; } b;", "gl_Position = b.v;", Target::Glsl, "150"),
        (
            "#version 300 es\nlayout(location = 1) in vec4 v;",
            "gl_Position = v;",
            Target::Glsl,
            "330",
        ),
        ("#version 450\n", "gl_Position = vec4(1);", Target::Glsl, "450"),
        ("#version 450\n", "gl_Position = vec4(1);", Target::Essl, "300 es"),
        ("#version 450\nuniform vec4 v[2][2];", "gl_Position = v[1][1];", Target::Essl, "310 es"),
    ];
    for (head, body, target, version) in cases {
        let text = written(
            &Options { target, ..Options::default() },
            Stage::Vertex,
            &format!("{head}\nvoid main() {{ {body} }}"),
        );
        assert_eq!(text.lines().next().unwrap(), format!("#version {version}"), "for {head}");
    }
}

#[test]
fn what_the_target_lacks_is_an_error_at_the_construct() {
    let cases = [
        (
            "uniform uint u;",
            "float(u)",
            "`uint` cannot be written in ESSL 1.00",
            "has it is ESSL 3.00",
            ":2:14",
        ),
        (
            "uniform float u = 1.0;",
            "u",
            "a uniform with an initialiser",
            "that does is GLSL 1.20",
            ":2:15",
        ),
        (
            "gl_FogParameters u;",
            "u.end",
            "a struct of fixed-function state",
            "is GLSL 1.10",
            ":2:18",
        ),
        ("", "float(gl_VertexID)", "`gl_VertexID`", "has it is ESSL 3.00", ":3:36"),
    ];
    for (head, value, message, advice, place) in cases {
        let source = format!(
            "#version 330 compatibility\n{head}\nvoid main() {{ gl_PointSize = {value}; }}"
        );
        assert_has(
            &translate(&writing(Version::es(100)), &[(Stage::Vertex, &source)]).unwrap_err(),
            &[message, place, advice],
        );
    }
}

#[test]
fn a_long_chain_of_calls_is_ordered_without_recursion() {
    let prototypes: String = (0..5000).map(|it| format!("void f{it}();")).collect();
    let callers: String =
        (0..4999).map(|it| format!("void f{it}() {{ f{}(); }}", it + 1)).collect();
    let source = format!(
        "{prototypes} void main() {{ f0(); }} {callers} void f4999() {{ gl_PointSize = 1.0; }}"
    );
    let options = Options { verify: false, ..writing(Version::es(100)) };
    assert_has(
        &written(&options, Stage::Vertex, &source),
        &["void f4999() {", "void f1() {", "void f0() {", "void main() {"],
    );
}

#[test]
fn narrow_types_enable_what_is_done_with_them() {
    let with = |extension: &str, code: &str| {
        let source = format!(
            "#version 450\n#extension GL_EXT_shader_{extension} : require
            #extension GL_KHR_shader_subgroup_arithmetic : require
            layout(std430) buffer B {{ f16vec2 h; vec2 f; }}; void main() {{ {code}; }}"
        );
        written(&writing(Version::gl(450)), Stage::Vertex, &source)
    };
    assert!(!with("16bit_storage", "h = f16vec2(f)").contains("arithmetic_types"));
    assert_has(
        &with("16bit_storage", "h = f16vec2(vec2(3, 4))"),
        &["explicit_arithmetic_types_float16"],
    );
    assert_has(
        &with("explicit_arithmetic_types", "h = subgroupAdd(h)"),
        &["subgroup_extended_types_float16"],
    );
}

#[test]
fn the_members_of_gl_per_vertex_are_captured_where_the_block_says() {
    let source = "#version 450
        layout(xfb_buffer = 3, xfb_offset = 16) out gl_PerVertex { vec4 gl_Position; \
        float gl_PointSize; };
        void main() {}";
    let parts = [
        "layout(xfb_buffer = 3) out gl_PerVertex {",
        "xfb_offset = 16) vec4 gl_Position;",
        "xfb_offset = 32) float gl_PointSize;",
    ];
    assert_has(&written(&writing(Version::gl(450)), Stage::Vertex, source), &parts);
}

#[test]
fn the_output_has_only_the_forms_that_drivers_agree_on() {
    let in_330 = |stage, source: &str| {
        written(&writing(Version::gl(330)), stage, &format!("#version 330\n{source}"))
    };
    let query = "#extension GL_ARB_texture_query_lod : require
        uniform sampler2D s; out vec2 o; void main() { o = textureQueryLod(s, vec2(0)); }";
    assert_has(&in_330(Stage::Fragment, query), &["textureQueryLOD("]);
    let blocks = "#extension GL_ARB_shader_storage_buffer_object : require\n#extension \
        GL_ARB_gpu_shader5 : require
        buffer B { vec4 v; } b[2]; in int i; void main() { gl_Position = b[i].v; }";
    assert_has(&in_330(Stage::Vertex, blocks), &["GL_ARB_gpu_shader5"]);
    assert!(
        !in_330(Stage::Vertex, "out float gl_ClipDistance[8]; void main() {}")
            .contains("gl_ClipDistance")
    );
    let color = "#version 150\n#extension GL_ARB_separate_shader_objects : require
        void main() { gl_FragColor = vec4(1); }";
    assert_has(
        &written(&writing(Version::gl(150)), Stage::Fragment, color),
        &["\nout vec4 cf_FragColor;"],
    );
}

#[test]
fn essl_rejects_what_no_compiler_of_it_has() {
    for (code, what) in [
        (
            "#extension GL_EXT_shader_explicit_arithmetic_types : require\nuniform int64_t n;",
            "`int64_t`",
        ),
        ("uniform B { vec4 v; } b[2][2];", "an array of arrays of blocks"),
    ] {
        let source = format!("#version 450\n{code} void main() {{}}");
        let report =
            translate(&writing(Version::es(320)), &[(Stage::Vertex, &source)]).unwrap_err();
        assert_has(&report, &[what, "cannot be written in ESSL 3.20"]);
    }
}

#[test]
fn a_control_shader_looks_a_swizzled_component_up_in_an_array() {
    let source = "#version 400
        layout(vertices = 3) out; patch out ivec4 v;
        void main() { v.wxy[gl_InvocationID] = 1; gl_out[gl_InvocationID].gl_Position = vec4(0); }";
    let text = written(&writing(Version::gl(400)), Stage::TessControl, source);
    assert_has(&text, &["v[int[3](3, 0, 1)[gl_Inv"]);
}
