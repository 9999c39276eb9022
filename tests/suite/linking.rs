//! The rules between stages, and those of one stage that need a layout.

use chamfer::diagnostic::Report;
use chamfer::dialect::Spec::{self, Gl, Gles, Vulkan, WebGl1, WebGl2};
use chamfer::dialect::Stage::{
    self, Compute, Fragment, Geometry, TessControl, TessEvaluation, Vertex,
};
use chamfer::dialect::{Limit, Limits};
use chamfer::interface::{check_uniform_packing, varying_vectors};
use chamfer::{Options, Source, Translator};

/// A language: its rules, and what follows `#version`.
type Language = (Option<Spec>, &'static str);

const WEBGL1: Language = (Some(WebGl1), "100");
const WEBGL2: Language = (Some(WebGl2), "300 es");
const ES300: Language = (Some(Gles), "300 es");
const ES320: Language = (Some(Gles), "320 es");
const GL330: Language = (Some(Gl), "330");
const GL450: Language = (Some(Gl), "450");
const VULKAN: Language = (Some(Vulkan), "450");

/// `declarations | statements` as a shader.
fn shader(version: &str, text: &str) -> String {
    let (declarations, body) = text.split_once('|').unwrap_or((text, ""));
    format!("#version {version}\nprecision highp float;\n{declarations}\nvoid main() {{{body}}}")
}

fn translator(spec: Option<Spec>) -> Translator {
    let mut limits = Limits::for_spec(spec);
    limits[Limit::MaxVaryingVectors] = 8;
    limits[Limit::MaxVertexUniformVectors] = 8;
    Translator::new(Options { spec, limits: Some(limits), ..Options::default() }).unwrap()
}

fn report((spec, version): Language, stages: &[(Stage, &str)]) -> Report {
    let texts = Vec::from_iter(stages.iter().map(|(_, text)| shader(version, text)));
    let sources = Vec::from_iter(
        stages.iter().zip(&texts).map(|((stage, _), text)| Source::new(*stage, text)),
    );
    translator(spec).check(&sources).unwrap_or_else(|report| report)
}

/// The one error has `expected` in it. If that is empty, there is no diagnostic.
#[track_caller]
fn program(language: Language, stages: &[(Stage, &str)], expected: &str) {
    let report = report(language, stages);
    let messages = Vec::from_iter(report.iter().map(|(diagnostic, _)| diagnostic.message()));
    match expected {
        "" => assert!(report.is_empty(), "{report}"),
        _ => assert!(
            report.has_errors() && messages.len() == 1 && messages[0].contains(expected),
            "{report:?}"
        ),
    }
}

#[track_caller]
fn pair(language: Language, vertex: &str, fragment: &str, expected: &str) {
    program(language, &[(Vertex, vertex), (Fragment, fragment)], expected);
}

#[track_caller]
fn alone(language: Language, stage: Stage, text: &str, expected: &str) {
    program(language, &[(stage, text)], expected);
}

#[test]
fn an_error_shows_both_declarations() {
    let report = report(ES300, &[(Vertex, "out vec3 v;"), (Fragment, "in vec4 v;")]);
    // The message is too long for one line here.
    insta::assert_snapshot!(report.to_string().replace(", but", ",\nbut"), @r"
    error[link]: the varying `v` is `vec4` in the fragment shader,
    but is `vec3` in the vertex shader
      ┌─ fragment:3:9
      │
    3 │ in vec4 v;
      │         ^
      │
      = the vertex shader's declaration is at vertex:3:10
    ");
}

#[test]
fn varyings_match_by_name() {
    pair(WEBGL1, "", "varying float v;", "");
    pair(WEBGL1, "", "varying float v; | v;", "reads `v`, which is not an output");
    pair(WEBGL1, "varying lowp float v;", "varying highp float v; | v;", "");
    pair(WEBGL1, "varying float v[2];", "varying float v[3];", "is `float[3]`");
    pair(ES300, "flat out float v;", "in float v;", "no interpolation qualifier");
    pair(ES300, "smooth out float v;", "centroid in float v;", "");
    pair(GL450, "flat out float v;", "in float v;", "");
    pair(ES300, "struct A { float x; }; out A v;", "struct B { float x; }; in B v;", "is `B`");
    pair(GL330, "struct A { float x; }; out A v;", "struct B { float x; }; in B v;", "");
    pair(GL330, "out B { float x; } a;", "in B { float x; }; | x;", "");
    pair(GL330, "out B { float x, y; };", "in B { float y, x; };", "has the member `y`");
    pair(GL330, "out B { flat float x; };", "in B { float x; };", "`B.x` has no interpolation");
}

#[test]
fn varyings_match_by_location() {
    pair(ES320, "layout(location = 1) out vec2 a;", "layout(location = 1) in vec2 b; | b;", "");
    pair(
        ES320,
        "layout(location = 1) out vec2 a;",
        "layout(location = 2) in vec2 a;",
        "has `location = 2`",
    );
    pair(ES320, "layout(location = 1) out vec2 a;", "in vec2 a;", "has no location");
    pair(GL450, "layout(location = 0) out vec4 a;", "layout(location = 0) in vec3 b;", "is `vec3`");
    let outputs =
        "layout(location = 0) out A { vec4 v; } a; layout(location = 1) out B { vec4 v; } b;";
    let swapped =
        "layout(location = 1) in A { vec4 v; } a; layout(location = 0) in B { vec4 v; } b;";
    pair(GL450, outputs, swapped, "");
    pair(VULKAN, "layout(location = 0) out vec4 a;", "layout(location = 0) in vec3 b; | b;", "");
    pair(
        VULKAN,
        "layout(location = 0) out B { vec2 a, b; };",
        "layout(location = 1) in vec2 c; | c;",
        "",
    );
    pair(
        VULKAN,
        "layout(location = 0) out vec2 a;",
        "layout(location = 0) in vec3 a; | a;",
        "writes `vec2`",
    );
    pair(
        VULKAN,
        "layout(location = 0) out int a;",
        "layout(location = 0) in float a; | a;",
        "writes `int`",
    );
    pair(
        VULKAN,
        "layout(location = 0) out float a;",
        "layout(location = 1) in float a; | a;",
        "writes nothing",
    );
}

#[test]
fn invariance_matches_in_old_versions() {
    pair(WEBGL1, "invariant varying float v;", "varying float v;", "`invariant`");
    pair(
        WEBGL1,
        "#pragma STDGL invariant(all)\nvarying float v;",
        "invariant varying float v;",
        "",
    );
    pair(
        WEBGL1,
        "invariant varying float v;",
        "#pragma STDGL invariant(all)\nvarying float v;",
        "`invariant`",
    );
    pair(WEBGL2, "invariant out float v;", "in float v;", "");
    pair(WEBGL1, "", "invariant gl_FragCoord;", "`gl_Position` is not");
    pair(WEBGL1, "invariant gl_PointSize;", "invariant gl_PointCoord;", "");
}

#[test]
fn uniforms_match() {
    pair(GL330, "uniform vec2 u;", "uniform vec3 u;", "is `vec3`");
    pair(GL330, "uniform float u = 1.0;", "uniform float u = 2.0;", "initial value");
    pair(GL330, "uniform float u = 1.0;", "uniform float u;", "");
    pair(WEBGL1, "uniform int u; | u;", "uniform int u; | u;", "is `mediump`");
    pair(WEBGL1, "uniform int u;", "uniform int u; | u;", "");
    pair(
        ES300,
        "struct S { int i; }; uniform S u;",
        "struct S { int i; }; uniform S u;",
        "`u.i` is `mediump`",
    );
    pair(
        GL450,
        "layout(binding = 1) uniform sampler2D u;",
        "layout(binding = 2) uniform sampler2D u;",
        "binding = 2",
    );
    pair(
        GL450,
        "layout(location = 1) uniform float a[2];",
        "layout(location = 2) uniform float b;",
        "`b` overlaps `a`",
    );
    let counter = |name| format!("layout(binding = 0) uniform atomic_uint {name};");
    pair(GL450, &counter("a"), &counter("a"), "");
    pair(GL450, &counter("a"), &counter("b"), "at offset 0");
}

#[test]
fn blocks_match() {
    pair(ES300, "uniform B { int i; };", "uniform B { int i; };", "");
    pair(WEBGL2, "uniform B { int i; };", "uniform B { int i; };", "`B.i` is `mediump`");
    pair(WEBGL2, "uniform B { float f; } a;", "layout(std140) uniform B { float f; } b;", "");
    pair(ES300, "uniform B { float f; };", "layout(std140) uniform B { float f; };", "is `std140`");
    pair(ES300, "uniform B { float f; } b;", "uniform B { float f; };", "no instance name");
    pair(
        ES300,
        "uniform B { layout(row_major) mat2 m; };",
        "uniform B { mat2 m; };",
        "`B.m` is `column_major`",
    );
    pair(GL450, "readonly buffer B { float f; };", "buffer B { float f; };", "memory qualifier");
    pair(GL330, "uniform A { float f; };", "uniform float f;", "`f` is outside any block");
    pair(
        VULKAN,
        "layout(binding = 0) uniform B { int i; };",
        "layout(binding = 1) uniform B { mat4 m; };",
        "",
    );
    pair(
        VULKAN,
        "layout(binding = 0) uniform B { int i; }; | i;",
        "layout(binding = 0) uniform sampler2D s; | textureSize(s, 0);",
        "binding 0 of set 0",
    );
}

#[test]
fn without_a_spec_what_drivers_forgive_is_a_warning() {
    let report = report(
        (None, "100"),
        &[(Vertex, "uniform int u; | u;"), (Fragment, "uniform int u; | u;")],
    );
    assert!(!report.is_empty() && !report.has_errors(), "{report}");
}

#[test]
fn stages_make_a_program() {
    let control = "layout(vertices = 3) out;";
    let evaluation = "layout(quads) in;";
    let geometry = "layout(triangles) in; layout(points, max_vertices = 1) out;";
    let all = |control: &str, evaluation: &str, geometry: &str, expected| {
        let stages = [
            (Vertex, "out vec2 v;"),
            (TessControl, control),
            (TessEvaluation, evaluation),
            (Geometry, geometry),
            (Fragment, ""),
        ];
        program(ES320, &stages, expected);
    };
    all(
        &format!("{control} in vec2 v[]; patch out int p; | v[0];"),
        &format!("{evaluation} patch in int p;"),
        geometry,
        "",
    );
    all(
        &format!("{control} out int p[];"),
        &format!("{evaluation} patch in int p;"),
        geometry,
        "is `patch`",
    );
    all(
        control,
        evaluation,
        &format!("{geometry} in vec2 v[]; | v[0];"),
        "not an output of the tess-eval shader",
    );
    all("", evaluation, geometry, "its patch size");
    all(control, "", geometry, "its primitive");
    all(control, evaluation, "layout(triangles) in; layout(points) out;", "how many vertices");
    program(
        ES320,
        &[(Vertex, ""), (TessControl, control), (Fragment, "")],
        "needs a tess-eval shader",
    );
    program(GL450, &[(Vertex, ""), (Compute, "layout(local_size_x = 1) in;")], "cannot be linked");
}

#[test]
fn each_stage_has_main_and_one_version() {
    let check = |spec, vertex, fragment| {
        let sources = [Source::new(Vertex, vertex), Source::new(Fragment, fragment)];
        translator(Some(spec)).check(&sources).unwrap_or_else(|report| report).info_log()
    };
    assert!(check(Gles, "void main() {}", "void other() {}").contains("`main`"));
    assert!(
        check(Gles, "void main() {}", "#version 300 es\nvoid main() {}")
            .contains("is in ESSL 3.00")
    );
    assert_eq!(check(Gl, "#version 150\nvoid main() {}", "#version 450\nvoid main() {}"), "");
}

#[test]
fn a_program_fits_the_limits() {
    pair(WEBGL1, "", "uniform sampler2D s[33]; | texture2D(s[0], vec2(0));", "uses 33 samplers");
    pair(WEBGL1, "", "uniform sampler2D s[33];", "");
    pair(WEBGL2, "in mat4 a, b, c, d; in float e;", "", "uses 17 attribute locations");
    pair(
        WEBGL2,
        "layout(location = 0) in mat2 a; layout(location = 1) in vec2 b;",
        "",
        "`b` overlaps `a`",
    );
    pair(WEBGL2, "uniform B { vec4 v[4097]; }; | v[0];", "", "takes 65552 bytes");
    pair(WEBGL2, "uniform B { vec4 v; } b[15]; | b[0].v;", "", "uses 15 uniform blocks");
}

/// The example of ESSL 1.00, appendix A.7, which fills eight rows but for two components.
#[test]
fn webgl_packs_as_the_specification_does() {
    let full = "@ vec4 a; @ mat3 b; @ vec2 c[3], d[2], e; @ float f[3], g[2], h;";
    let uses = "a; b; c[0]; d[0]; e; f[0]; g[0]; h;";
    for (extra, expected) in [("float x", ""), ("vec3 x", "do not fit in 8 vectors")] {
        let text = |storage| format!("{full} @ {extra}; | {uses} x;").replace('@', storage);
        pair(WEBGL1, &text("varying"), &text("varying"), expected);
        pair(WEBGL1, &text("uniform"), "", expected);
        let parse = |storage| {
            translator(Some(WebGl1))
                .parse(Source::new(Vertex, &shader("100", &text(storage))))
                .unwrap()
        };
        assert_eq!(check_uniform_packing(&parse("uniform")).is_ok(), expected.is_empty());
        assert_eq!(varying_vectors(&parse("varying")), if expected.is_empty() { 8 } else { 9 });
    }
    pair(WEBGL1, "uniform mat2 m[4]; uniform float f; | m[0]; f;", "", "do not fit");
    pair(WEBGL1, "varying vec4 v[8];", "varying vec4 v[8]; | v[0] + gl_FragCoord;", "do not fit");
}

#[test]
fn locations_do_not_overlap() {
    alone(
        GL450,
        Vertex,
        "layout(location = 0) out dvec3 a; layout(location = 1) out vec2 b;",
        "at location 1",
    );
    alone(
        GL450,
        Vertex,
        "layout(location = 0) out vec3 a; layout(location = 0, component = 3) out float b;",
        "",
    );
    alone(
        GL450,
        Vertex,
        "layout(location = 0) out vec3 a; layout(location = 0, component = 3) out int b;",
        "overlaps",
    );
    alone(GL450, Vertex, "layout(location = 0, component = 2) out vec3 a;", "does not fit");
    alone(
        GL450,
        Vertex,
        "layout(location = 0) out B { mat2 a; layout(location = 1) float b; };",
        "`b` overlaps `a`",
    );
    alone(GL450, Vertex, "layout(location = 0) in vec2 a; layout(location = 0) in vec2 b;", "");
    alone(
        GL450,
        Geometry,
        "layout(points) in; layout(location = 0) in vec2 a[]; layout(location = 1) in vec2 b[];",
        "",
    );
    alone(
        GL450,
        Fragment,
        "layout(location = 0) out vec4 a; layout(location = 0, index = 1) out vec4 b;",
        "",
    );
    alone(WEBGL2, Fragment, "layout(location = 0) out vec4 a; out vec4 b;", "`b` has no location");
    alone(WEBGL2, Fragment, "layout(location = 7) out vec4 a[2];", "needs location 8");
    alone(WEBGL2, Fragment, "out vec4 a[9];", "needs location 8");
}

#[test]
fn offsets_and_bindings_are_sound() {
    let block = |members| format!("layout(std140, binding = 0) uniform B {{ {members} }};");
    let backwards = block("layout(offset = 16) float a; layout(offset = 0) vec4 b;");
    alone(GL450, Vertex, &block("layout(offset = 4) vec2 a;"), "not a multiple of 8");
    alone(GL450, Vertex, &backwards, "ends at 20");
    alone(VULKAN, Vertex, &backwards, "");
    alone(
        VULKAN,
        Vertex,
        &block("vec4 a; layout(offset = 8) float b;"),
        "`b` overlaps `a` at offset 8",
    );
    alone(GL450, Vertex, "layout(binding = 191) uniform sampler2D s[2];", "needs binding 192");
    alone(VULKAN, Vertex, "layout(binding = 191) uniform sampler2D s[2];", "");
    alone(
        GL450,
        Vertex,
        "layout(binding = 0) uniform atomic_uint a[2]; \
            layout(binding = 0, offset = 4) uniform atomic_uint b;",
        "overlaps",
    );
    alone(
        GL450,
        Vertex,
        "layout(xfb_offset = 0) out B { float a; double b; }; layout(xfb_offset = 16) out float c;",
        "",
    );
    alone(
        GL450,
        Vertex,
        "layout(xfb_offset = 0) out B { float a; double b; }; layout(xfb_offset = 12) out float c;",
        "overlaps",
    );
    alone(GL450, Vertex, "layout(xfb_offset = 4) out double a;", "not a multiple of 8");
    alone(
        GL450,
        Vertex,
        "layout(xfb_stride = 8) out; layout(xfb_offset = 0) out vec3 a;",
        "end at 12",
    );
}

#[test]
fn nested_structs_take_no_exponential_time() {
    let structs = String::from_iter(
        (1..60).map(|level| format!("struct S{level} {{ S{0} a, b; }};", level - 1)),
    );
    let text =
        format!("struct S0 {{ float x; }}; {structs} uniform S59 u; uniform B {{ S59 s; }};");
    pair(GL450, &text, &text, "");
}

#[test]
fn an_array_without_a_size_takes_the_largest() {
    pair(GL330, "uniform float a[]; | a[1];", "uniform float a[]; | a[4];", "");
    pair(GL330, "uniform float a[6];", "uniform float a[]; | a[4];", "");
    pair(
        GL330,
        "uniform float a[3];",
        "uniform float a[]; | a[4];",
        "is `float[5]` in the fragment shader",
    );
}

#[test]
fn essl_output_gives_a_uniform_one_precision() {
    let texts = [
        "highp float k; struct S { lowp float f; }",
        "mediump float k; struct S { mediump float f; }",
    ]
    .map(|it| shader("300 es", &format!("uniform {it}; uniform S s; out float o; | o = k * s.f;")));
    let sources = [Source::new(Vertex, &texts[0]), Source::new(Fragment, &texts[1])];
    let mut translator = Translator::new(Options { verify: true, ..Options::default() }).unwrap();
    for output in translator.translate(&sources).unwrap().outputs {
        let text = output.code.as_str().unwrap();
        assert!(text.contains("uniform float k;") && text.contains("mediump float f;"), "{text}");
    }
}
