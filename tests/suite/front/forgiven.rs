use chamfer::{Options, Source, Spec, Stage, Translator};

use super::dialect;

/// Faults that desktop drivers forgive, each with the version that it is a fault in.
const FAULTS: &[(&str, &str)] = &[
    ("precision mediump float;\n", "#define A 1 + \\\n 2\nint a = A;"),
    ("precision mediump float;\n", "#define CAT(a, b) a##b\nint CAT(x, y);"),
    ("precision mediump float;\n", ">gl_FragColor = vec4(1.0f);"),
    (
        "precision mediump float; uniform int n;\n",
        ">gl_FragColor.x = clamp(gl_FragCoord.x / 2, 0, n);",
    ),
    (
        "precision mediump float; uniform float u;\n",
        "float g = u; const float c = u; void main() { gl_FragColor.x = g + c; }",
    ),
    ("", "uniform vec4 c; void main() { gl_FragColor = c; }"),
    ("precision mediump float;\n", "#extension GL_OES_standard_derivatives : enable"),
    ("precision mediump float;\n", ">gl_FragColor = dFdx(gl_FragCoord);"),
    (
        "precision mediump float; uniform sampler2D s;\n",
        ">gl_FragColor = texture(s, gl_FragCoord.xy);",
    ),
    (
        "precision mediump float; uniform sampler2D s;\n",
        ">gl_FragColor = textureLod(s, gl_FragCoord.xy, 1.0);",
    ),
    (
        "#version 300 es\nprecision mediump float; uniform sampler2D s; out vec4 c;\n",
        ">c = texture2D(s, c.xy);",
    ),
    (
        "#version 300 es\nprecision mediump float; out vec4 c;\n",
        "void f(in out vec4 v) {}; void main() { f(c); }",
    ),
    (
        "#version 300 es\nprecision mediump float; out vec4 c;\n",
        "float round(int i) { return 1.0; } void main() { c.x = round(1); }",
    ),
];

#[test]
fn old_desktop_code_may_state_precisions() {
    let text = "precision highp float; uniform lowp vec4 c;";
    assert!(!dialect(None, Stage::Fragment, "#version 120\n").check(text).unwrap().is_empty());
    dialect(None, Stage::Fragment, "#version 110\n")
        .accepts("float precision = 1.0; float f = precision;");
}

#[test]
fn each_fault_is_a_warning_and_comes_out_legal() {
    for &(prelude, text) in FAULTS {
        let loose = dialect(None, Stage::Fragment, prelude);
        let strict = dialect(Spec::Gles, Stage::Fragment, prelude);
        assert!(strict.check(text).is_err(), "`{text}` was accepted under the specification");
        let source = loose.text(text);
        let translation = Translator::new(loose.options)
            .unwrap()
            .translate(&[Source::new(Stage::Fragment, &source)])
            .unwrap();
        assert!(!translation.warnings.is_empty(), "`{text}` got no warning");
        let output = Source::new(Stage::Fragment, translation.text(Stage::Fragment).unwrap());
        Translator::new(Options { spec: Some(Spec::Gles), ..Options::default() })
            .unwrap()
            .check(&[output])
            .unwrap();
    }
}
