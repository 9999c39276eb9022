//! The faults that glslang accepts in silence.

use chamfer::dialect::Api;
use chamfer::{Options, Source, Spec, Stage, Translator};

/// Fragment shaders, each with a part of what `--spec vulkan` says to it.
const FAULTS: &[(&str, &str)] = &[
    ("450\nlayout(binding = 0) highp buffer B { float a; };", "belongs on a block's members"),
    ("450\nlayout(binding = 0) restrict uniform B { float a; };", "`restrict`"),
    (
        "450\nlayout(binding = 0) writeonly buffer B { float a; }; void f() { a += 1.0; }",
        "`writeonly`",
    ),
    (
        "450\nlayout(binding = 0) writeonly buffer B { float a; }; void f() { a = sin(a); }",
        "`writeonly`",
    ),
    ("450\nlayout(constant_id = 0) const int N = 1; float a[N / 2];", "greater than zero"),
    ("450\nuniform struct S { sampler2D s; } t;", "outside a block"),
    ("450\nvoid f() { unpackUint2x32(0u); }", "unpackUint2x32"),
    ("430\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n", "not supported"),
    ("310 es\nlayout(binding = 0) uniform texture2D t;", "no default precision"),
];

fn check(options: Options, text: &str) -> Result<String, String> {
    let text = format!("#version {text}\nvoid main() {{}}");
    let checked = Translator::new(options).unwrap().check(&[Source::new(Stage::Fragment, &text)]);
    checked.map(|report| report.to_string()).map_err(|report| report.to_string())
}

fn for_api(api: Api) -> Options {
    Options { api: Some(api), ..Options::default() }
}

#[test]
fn each_is_silent_like_glslang_a_warning_by_default_and_an_error_by_the_specification() {
    for (text, reason) in FAULTS {
        let like_glslang = Options { like_glslang: true, ..for_api(Api::Vulkan) };
        assert_eq!(check(like_glslang, text).as_deref(), Ok(""), "{text}");
        assert!(check(for_api(Api::Vulkan), text).unwrap().starts_with("warning"), "{text}");
        let strict = check(Options { spec: Some(Spec::Vulkan), ..Options::default() }, text);
        assert!(strict.as_ref().is_err_and(|it| it.contains(reason)), "{text}: {strict:?}");
    }
}

#[test]
fn opengl_has_only_the_first_set() {
    let text = |set| format!("450\nlayout(set = {set}, binding = 1) uniform sampler2D s;");
    assert!(check(for_api(Api::OpenGl), &text(0)).unwrap().contains("only in Vulkan's GLSL"));
    assert!(check(for_api(Api::OpenGl), &text(1)).unwrap_err().contains("only in Vulkan's GLSL"));
    assert!(check(Options { spec: Some(Spec::Gl), ..Options::default() }, &text(0)).is_err());
}

#[test]
fn every_version_of_vulkans_glsl_has_offset_and_align() {
    let text = "310 es\nlayout(binding = 0) uniform B { layout(offset = 4, align = 32) int a; };";
    let options = Options { spec: Some(Spec::Vulkan), ..Options::default() };
    assert_eq!(check(options, text).as_deref(), Ok(""));
    assert!(check(for_api(Api::OpenGl), text).unwrap_err().contains("`align`"));
}
