use chamfer::{Spec, Stage};

use super::dialect;

fn report(text: &str) -> chamfer::Report {
    dialect(Spec::Gles, Stage::Fragment, "#version 300 es\nprecision mediump float;\n").check(text).unwrap_err()
}

#[test]
fn an_error_shows_its_operands_and_what_to_do() {
    insta::assert_snapshot!(report("uniform vec3 tint;\nvoid main() {\n    vec3 c = tint * 2;\n}"), @r"
    error: cannot multiply `vec3` by `int`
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
    insta::assert_snapshot!(report("#define HALF(x) (x / true)\nvoid main() {\n    float h = HALF(1.0);\n}"), @r"
    error: cannot divide `float` by `bool`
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
    error: `step` has no overload for (int, vec2)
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
    let shown = report(&format!("int a = 1; /* \u{1b}[2J {0} */ int b = c; /* \u{1b}[2J {0} */", "é".repeat(100_000)))
        .to_string();
    assert!(shown.len() < 2000 && !shown.contains('\u{1b}'), "{shown}");
}
