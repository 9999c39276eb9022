use chamfer::{Options, Report, Source, Spec, Stage, Target, Translator};

use super::dialect;

fn report(text: &str) -> chamfer::Report {
    dialect(Spec::Gles, Stage::Fragment, "#version 300 es\nprecision mediump float;\n")
        .check(text)
        .unwrap_err()
}

#[test]
fn an_error_shows_its_operands_and_what_to_do() {
    let source = "uniform vec3 tint;\nvoid main() {\n    vec3 c = tint * 2;\n}";
    insta::assert_snapshot!(report(source), @r"
    error[type-mismatch]: cannot multiply `vec3` by `int`
      ┌─ a:5:19
      │
    5 │     vec3 c = tint * 2;
      │              ---- ^ - `int`
      │              │       
      │              `vec3`
      │
      = GLSL ES has no implicit conversions: write `2.0`
    ");
}

#[test]
fn an_error_in_a_macro_shows_its_definition() {
    let source = "#define HALF(x) (x / true)\nvoid main() {\n    float h = HALF(1.0);\n}";
    insta::assert_snapshot!(report(source), @r"
    error[type-mismatch]: cannot divide `float` by `bool`
      ┌─ a:5:15
      │
    5 │     float h = HALF(1.0);
      │               ^^^^^^^^^
      │               │    │
      │               │    `float`
      │               `bool`
      │
      ┌─ a:3:9
      │
    3 │ #define HALF(x) (x / true)
      │         ---- expanded from this macro
    ");
}

#[test]
fn a_call_that_fits_nothing_lists_the_candidates() {
    insta::assert_snapshot!(report("void main() {\n    step(1, vec2(0));\n}"), @r"
    error[no-overload]: `step` has no overload for (int, vec2)
      ┌─ a:4:5
      │
    4 │     step(1, vec2(0));
      │     ^^^^
      │
      = candidate: step(vec2, vec2)
      = candidate: step(float, vec2)
      = candidate: step(float, float)
      = candidate: step(vec3, vec3)
      = candidate: step(vec4, vec4)
      = candidate: step(float, vec3)
      = candidate: step(float, vec4)
      = GLSL ES has no implicit conversions: write `1.0`
    ");
}

#[test]
fn several_errors_come_in_a_run_and_none_follows_from_another() {
    let text = "uniform float brightness;
        void main() {
            vec5 v = vec2(0);
            v.x = 1.0;
            float a = brigthness, b = 2.0;
            a = b * brigthness;
            if (b +) { b = true; } else b = 1.0;
            for (int i = 0; j < 3; i++) { a += float(i); }
            b = 1.0
            b = 2.0;
        }";
    insta::assert_snapshot!(report(text).info_log(), @r"
    ERROR: 0:5: `vec5` is not a type
    ERROR: 0:7: `brigthness` is not declared
    ERROR: 0:9: expected an expression, found `)`
    ERROR: 0:9: the assigned value must be `float`, but this is `bool`
    ERROR: 0:10: `j` is not declared
    ERROR: 0:12: expected `;`, found `b`
    ");
    assert!(report(text).to_string().contains("did you mean `brightness`?"));
}

#[test]
fn line_directives_are_honoured() {
    let report = report("#line 14 2\nint x = y;");
    assert_eq!(report.info_log(), "ERROR: 2:14: `y` is not declared\n");
    assert!(report.to_string().contains("a:14:9"));
}

#[test]
fn a_report_is_short_and_holds_no_control_character() {
    let shown = report(&format!(
        "int a = 1; /* \u{1b}[2J {0} */ int b = c; /* \u{1b}[2J {0} */",
        "é".repeat(100_000)
    ))
    .to_string();
    assert!(shown.len() < 2000 && !shown.contains('\u{1b}'), "{shown}");
}

/// The warnings of a translation, or its errors.
fn translate(options: Options, text: &str) -> Result<String, String> {
    let translation =
        Translator::new(options).unwrap().translate(&[Source::new(Stage::Vertex, text).named("a")]);
    translation.map(|it| it.warnings.to_string()).map_err(|report: Report| report.to_string())
}

#[test]
fn a_missing_main_is_an_error_where_the_output_is_useless() {
    let to = |target| Options { target, ..Options::default() };
    let misspelled = "#version 300 es\nvoid Main() { gl_Position = vec4(0); }";
    for target in [Target::Essl, Target::Spirv] {
        let error = translate(to(target), misspelled).unwrap_err();
        assert!(error.contains("a:2:6") && error.contains("not at `Main`"), "{error}");
    }
    assert!(translate(to(Target::Glsl), misspelled).unwrap().contains("not at `Main`"));

    let library = "float gain(float x) { return x * 2.0; }";
    let warning = translate(to(Target::Essl), library).unwrap();
    assert!(warning.contains("no `main`") && !warning.contains("gain"), "{warning}");
    assert!(translate(to(Target::Spirv), library).unwrap_err().contains("no `main`"));
    assert_eq!(translate(to(Target::Essl), "void Main() {} void main() { Main(); }").unwrap(), "");
}

#[test]
fn a_check_only_warns_of_a_missing_main() {
    let mut translator = Translator::new(Options { lint: true, ..Options::default() }).unwrap();
    let warnings = translator.check(&[Source::new(Stage::Vertex, "void mian() {}")]).unwrap();
    assert!(warnings.to_string().contains("not at `mian`"), "{warnings}");
}

#[test]
fn true_in_a_preprocessor_condition_gets_a_warning() {
    let text = |condition| {
        format!("#version 450\n#define A false\n#if {condition}\n#endif\nvoid main() {{}}")
    };
    let glsl = || Options { target: Target::Glsl, ..Options::default() };
    assert!(
        translate(glsl(), &text("A == true")).unwrap().contains("`true` and `false` are both 0")
    );
    for harmless in ["A", "0 && true", "defined(true)"] {
        assert_eq!(translate(glsl(), &text(harmless)).unwrap(), "");
    }
    let like_glslang = Options { like_glslang: true, ..glsl() };
    assert_eq!(translate(like_glslang, &text("A == true")).unwrap(), "");
}
