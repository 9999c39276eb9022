//! Each independent error is reported, and none that follows from another.

use chamfer::{Limit, Limits, Options, Source, Spec, Stage, Translator};

/// Asserts that the lines of `text` with an error are those with a `// ` comment, which lists a
/// part of each message in order, with `|` between them.
#[track_caller]
fn reports(spec: Spec, text: &str) {
    let mut translator =
        Translator::new(Options { spec: Some(spec), ..Options::default() }).unwrap();
    let log = translator.check(&[Source::new(Stage::Fragment, text)]).unwrap_err().info_log();
    let mut errors = log.lines().filter(|line| line.starts_with("ERROR"));
    for (line, number) in text.lines().zip(1..) {
        let Some((_, expected)) = line.split_once("// ") else { continue };
        for part in expected.split(" | ") {
            let error = errors.next().unwrap_or_default();
            let is_right =
                error.starts_with(&format!("ERROR: 0:{number}:")) && error.contains(part);
            assert!(is_right, "line {number} should say {part}:\n{log}");
        }
    }
    assert_eq!(errors.next(), None, "{log}");
}

#[test]
fn a_variable_with_a_wrong_initialiser_keeps_its_type() {
    reports(
        Spec::Gl,
        "#version 330
        uniform vec4 u; out vec4 color;
        const int N = 4.0;                              // initialiser
        float table[N];
        void main() {
            vec3 c = u;                                 // initialiser
            color = c;                                  // assigned value
            color.x = smoothStep(0.0, 1.0, c.x) * tiem; // `smoothStep` | `tiem`
            color.y = table[N - 1];
        }",
    );
}

#[test]
fn the_rest_of_an_expression_is_checked() {
    reports(
        Spec::Gl,
        "#version 420
        in vec2 uv; uniform float k;
        void main() {
            vec3 c = vec3(a, b, 1.0).xy * 2.0;            // `a` | `b`
            c = mix(c, c) + dot(c);                       // `mix` | `dot`
            c = nope(d).x + nope(e);                      // `d` | `nope` | `e`
            uv = f;                                       // `f` | an input
            c = k > 0.0 ? g : c.xyq;                      // `g` | `.xyq`
            c[h] = -true;                                 // `h` | `-`
            float list[3] = { i, vec2(0), 1.0 };          // `i` | this item
            for (int n = 0.5; n < j; n += l) c[n] = true; // initialiser | `j` | `l` | assigned
            if (k) c = normalize(c, k);                   // condition | `normalize`
        }",
    );
}

#[test]
fn a_rejected_declaration_hides_nothing_and_causes_nothing() {
    reports(
        Spec::Gl,
        "#version 330
        layout(locaton = 0) out vec4 color;                   // `locaton`
        unifrom vec3 tint;                                    // `unifrom`
        uniform Foo one, two;                                 // `Foo`
        struct Light { vec3 direction; flaot power; };        // `flaot`
        struct Pair { Foo both; };
        unifrom Light light;
        uniform Light lamp;
        uniform Block { Foo only; } block;
        vec5 first(vec3 p) { return p * a; }                  // `vec5` | `a`
        float second(float t, Ray r) { return r.o * t + b; }  // `Ray` | `b`
        float third(float x) { return vec2(x); }              // returned value
        float third(float x) { return x + c; }                // already defined | `c`
        void main() {
            vec5 v = d, w;                                    // `d`
            color = vec4(tint * light.power * lamp.power + block.only + two.x + w, \
                first(tint)) + second(1.0, one);
        }",
    );
}

#[test]
fn a_forgotten_semicolon_costs_no_statement() {
    reports(
        Spec::Gl,
        "#version 330
        in vec2 uv
        struct S { float a; }  // expected `;`
        void main() {          // expected `;`
            float x = uv.x
            float y = x + z;   // expected `;` | `z`
            y = S(y).a;
        }",
    );
}

#[test]
fn a_forgotten_brace_is_one_error() {
    reports(
        Spec::Gl,
        "void f() { if (true) { }
        void g() {}    // inside another
        void main() { g(); }",
    );
}

#[test]
fn the_index_of_a_rejected_loop_is_still_an_index() {
    reports(
        Spec::WebGl1,
        "precision mediump float; uniform int n; uniform float w[4];
        void main() {
            float s = 0;                  // initialiser
            for (int i = 0; i < n; i++)   // condition
                s += w[i] * 2;            // multiply
        }",
    );
}

#[test]
fn the_errors_of_one_statement_are_capped() {
    let mut limits = Limits::default();
    limits[Limit::MaxDiagnostics] = 5;
    let sum: String = (0..1000).map(|number| format!(" + a{number}")).collect();
    let text = format!("void main() {{ float x = 0.0{sum}; }}");
    let mut translator =
        Translator::new(Options { limits: Some(limits), ..Options::default() }).unwrap();
    let report = translator.check(&[Source::new(Stage::Fragment, &text)]).unwrap_err();
    assert_eq!(report.info_log().matches("ERROR").count(), 5);
}
