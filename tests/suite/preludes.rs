//! What an engine provides, and functions that are skipped.

use chamfer::{Options, Prelude, Source, Stage, Target, Translation, Translator};

const ENGINE: &str = "#version 330
#define SCALE 2.0
uniform float time; uniform float idle; uniform int count;
const int SIZE = 3;
struct Light { float power; };
float wave() { return sin(time); }
float twice() { return SCALE * wave(); }
float counted() { return float(count); }
";

fn translate(options: Options, stage: Stage, text: &str) -> Result<Translation, String> {
    let options = Options { target: Target::Glsl, verify: true, ..options };
    Translator::new(options)
        .unwrap()
        .translate(&[Source::new(stage, text)])
        .map_err(|it| it.lines())
}

fn with_engine(text: &str) -> Result<String, String> {
    let options = Options { prelude: Some(Prelude::new("engine", ENGINE)), ..Options::default() };
    let translation = translate(options, Stage::Vertex, text)?;
    assert!(translation.warnings.is_empty(), "{}", translation.warnings);
    Ok(Vec::from_iter(translation.text(Stage::Vertex).unwrap().split_whitespace()).join(" "))
}

#[test]
fn only_what_is_used_is_declared() {
    let code =
        with_engine("void main() { float a[SIZE]; a[0] = twice(); gl_PointSize = a[0]; }").unwrap();
    assert!(code.starts_with("#version 330 uniform float time; const int SIZE = 3;"), "{code}");
    assert!(code.contains("float wave()") && !code.contains("idle") && !code.contains("count"));
}

#[test]
fn the_shaders_own_declarations_win() {
    for (own, wanted) in [
        (
            "layout(location = 1) in float time;",
            "in float time; float wave() { return sin(time); }",
        ),
        ("uniform B { float time; };", "}; float wave() { return sin(time); }"),
        ("float wave() { return 7.0; }", "330 float wave() { return 7.0; } float twice()"),
        ("float wave();", "return sin(time);"),
        ("#define SCALE 3.0\nuniform vec2 count; struct Light { int on; };", "2.0 * wave()"),
    ] {
        let code =
            with_engine(&format!("{own}\nvoid main() {{ gl_PointSize = twice(); }}")).unwrap();
        assert!(code.contains(wanted), "{code}");
    }
    let code = with_engine(
        "#version 450\n#extension GL_ARB_shader_draw_parameters : enable\nvoid main() {}",
    );
    assert!(code.unwrap().starts_with("#version 450"));
}

#[test]
fn a_uniform_that_the_prelude_needs_as_another_type_is_an_error() {
    let report = with_engine("uniform vec2 count; void main() { gl_PointSize = counted(); }");
    assert!(report.unwrap_err().starts_with("vertex:1:14: error: `count` differs"));
}

const TOY: &str = "#define TWO \\\n 2u
    void mainImage(out vec4 c, vec2 p) { float sum; sum += iTime; c = vec4(sum, TWO, p); }";

#[test]
fn a_shadertoy_shader_needs_no_change() {
    let options = Options { prelude: Some(Prelude::shadertoy()), ..Options::default() };
    let translation = translate(options.clone(), Stage::Fragment, TOY).unwrap();
    assert!(translation.warnings.is_empty(), "{}", translation.warnings);
    assert!(translation.reflection.uniforms.iter().map(|it| &it.name).eq(["iTime"]));
    assert!(translation.text(Stage::Fragment).unwrap().contains("float sum = 0.0;"));

    let own_main = "out vec4 o; void main() { o = iMouse; }";
    let translation = translate(options, Stage::Fragment, own_main).unwrap();
    assert!(!translation.text(Stage::Fragment).unwrap().contains("shadertoy_color"));
}

#[test]
fn without_the_prelude_the_error_names_it() {
    for text in [TOY, "void mainImage(out mediump vec4 c, mediump vec2 p) { c = p.xyxy; }"] {
        let options = Options { target: Target::Spirv, ..Options::default() };
        let translated =
            Translator::new(options).unwrap().translate(&[Source::new(Stage::Fragment, text)]);
        let report = translated.unwrap_err().to_string();
        assert!(report.contains("--prelude shadertoy"), "{report}");
    }
}

#[test]
fn only_broken_functions_that_nothing_calls_are_skipped() {
    let library =
        "float a() { return missing; } float b() { return a(); } float c(Unknown u) { return 1.0; }
        float d() { return c(1); } float e() { return 2.0; }";
    let skipping = |call: &str| {
        let text = format!("{library} void main() {{ gl_PointSize = {call}; }}");
        translate(Options { skip_uncalled: true, ..Options::default() }, Stage::Vertex, &text)
    };
    let warnings = skipping("e()").unwrap().warnings.lines();
    assert_eq!(warnings.matches("is skipped").count(), 3, "{warnings}");
    assert!(skipping("b()").unwrap_err().contains("`missing` is not declared"));
    assert!(skipping("d()").unwrap_err().contains("`Unknown` is not a type"));
    assert!(skipping("c(1)").unwrap_err().contains("`Unknown` is not a type"));
}
