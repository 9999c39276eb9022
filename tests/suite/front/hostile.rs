//! Input that is very long, very deep or plain wrong, on a stack of 2 MiB.

use chamfer::{Options, Source, Stage, Target, Translator};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn translate(text: String, target: Target) -> Result<(), String> {
    let work = move || {
        let mut translator = Translator::new(Options { target, verify: true, ..Options::default() }).unwrap();
        translator.translate(&[Source::new(Stage::Vertex, &text)]).map(|_| ()).map_err(|report| report.to_string())
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap()
}

fn in_main(body: String) -> String {
    format!(
        "#version 300 es\nuniform float u; uniform int n; uniform int a[2];\nvoid main() {{ float x = u; int i = n; {body} gl_Position = vec4(x, i, 0, 1); }}"
    )
}

/// Each way to nest, `depth` deep.
fn nestings(depth: usize) -> Vec<String> {
    let around = |before: &str, open: &str, inside: &str, close: &str| {
        in_main(format!("{before}{}{inside}{};", open.repeat(depth), close.repeat(depth)))
    };
    vec![
        around("x = ", "(", "u", ")"),
        around("x = ", "sin(", "u", ")"),
        around("x = ", "float(", "u", ")"),
        around("i = ", "a[", "n", "]"),
        around("x = ", "- ", "u", ""),
        around("", "x = ", "u", ""),
        around("x = ", "n == 1 ? 2.0 : ", "u", ""),
        around("x = vec2(u)", ".xy", ".x", ""),
        around("", "{", "x++;", "}"),
        around("", "if (u > x) ", "x++", ""),
        around("", "while (u > x++) {", "x++;", "}"),
        around("", "switch (n) { case 1: ", "x++;", "}"),
        format!(
            "#if {}1{}\n#endif\n{}",
            "(".repeat(depth),
            ")".repeat(depth),
            "void main() { gl_Position = vec4(0); }"
        ),
        format!("#define F(x) x\nvoid main() {{ gl_Position = vec4({}1{}); }}", "F(".repeat(depth), ")".repeat(depth)),
    ]
}

#[test]
fn the_deepest_legal_code_translates() {
    for text in nestings(250) {
        Target::ALL.iter().filter(|it| it.is_glsl()).for_each(|&target| translate(text.clone(), target).unwrap());
    }
}

#[test]
fn deeper_code_is_refused_by_its_limit() {
    let structs = format!("{}int a;{}", "struct {".repeat(100_000), "} a;".repeat(100_000));
    let dimensions = format!("#version 310 es\nint a{};", "[1]".repeat(100_000));
    let list = format!("#version 420\nint a[1] = {};", "{".repeat(100_000));
    for text in nestings(100_000).into_iter().chain([structs, dimensions]) {
        let error = translate(text, Target::Essl).unwrap_err();
        assert!(error.contains("the limit `Max"), "{error}");
    }
    translate(list, Target::Glsl).unwrap_err();
}

#[test]
fn long_flat_code_translates() {
    let sum = format!("x = u{};", " + u * x".repeat(10_000));
    let list = format!("x = (u{});", ", x += u".repeat(10_000));
    let conjunction = format!("if (u > 0.0{}) x = 1.0;", " && x++ < u".repeat(10_000));
    let chain = (0..2000).map(|arm| format!("if (n == {arm}) x = {arm}.0; else ")).collect::<String>() + "x = 0.5;";
    for body in [sum, list, conjunction, chain] {
        Target::ALL
            .iter()
            .filter(|it| it.is_glsl())
            .for_each(|&target| translate(in_main(body.clone()), target).unwrap());
    }
}

#[test]
fn what_multiplies_is_stopped() {
    let doubling =
        |first: &str, line: fn(usize) -> String| (1..=40).map(line).fold(first.to_owned(), |text, line| text + &line);
    let macros = doubling("#define A0\n", |n| format!("#define A{n} A{0} A{0}\n", n - 1)) + "A40";
    let arguments = doubling("#define F(x) x x\n", |_| "F(".into()) + ";" + &")".repeat(40);
    let constants = doubling("struct S0 { int a; }; const S0 c0 = S0(1);", |n| {
        format!("struct S{n} {{ S{0} a, b; }}; const S{n} c{n} = S{n}(c{0}, c{0});", n - 1)
    });
    for (text, limit) in
        [(macros, "MaxMacroTokens"), (arguments, "MaxMacroTokens"), (constants, "MaxConstantComponents")]
    {
        let error = translate(text, Target::Essl).unwrap_err();
        assert!(error.contains(limit), "{error}");
    }
    assert!(translate("int a = true;".repeat(10_000), Target::Essl).unwrap_err().contains("too many errors"));
}

const VALID: &str = "#version 310 es
#define TWICE(x) (x + x)
#if defined(GL_ES) && __VERSION__ > 100
struct S { vec2 v[2]; bool b; };
#endif
layout(std140, binding = 0) uniform B { S s; mat2 m; } block[2];
layout(location = 0) in vec4 p; /* note */ flat out int o;
float f(inout S s, out int n) { n = s.v.length(); return s.b ? s.v[n - 1].x : -1e-3; }
void main() {
    S s = block[1].s;
    for (int i = 0; i < 0x2; ++i) switch (i) { case 1: continue; default: s.v[i] *= block[0].m; }
    do gl_Position = TWICE(p.wzyx) * f(s, o); while (o > 2);
}";

#[test]
fn every_truncation_is_refused_or_taken_without_a_crash() {
    translate(VALID.into(), Target::Glsl).unwrap();
    let mut translator = Translator::new(Options::default()).unwrap();
    let inside_main = VALID.find("void main").unwrap() + 1;
    for end in 0..VALID.len() {
        let result = translator.translate(&[Source::new(Stage::Vertex, &VALID[..end])]);
        assert!(end < inside_main || result.unwrap_err().has_errors());
    }
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn what_is_taken_after_an_edit_comes_out_as_glsl_that_is_taken(
        from in 0..VALID.len(), length in 0..12_usize, to in 16..VALID.len(), cut in 0..6_usize,
    ) {
        let rest = VALID.get(to + cut..).unwrap_or("");
        let text = format!("{}{}{rest}", &VALID[..to], &VALID[from..VALID.len().min(from + length)]);
        let mut translator = Translator::new(Options { harden: true, verify: true, ..Options::default() }).unwrap();
        match translator.translate(&[Source::new(Stage::Vertex, &text)]) {
            Ok(translation) => {
                let again = translator.check(&[Source::new(Stage::Vertex, translation.text(Stage::Vertex).unwrap())]);
                prop_assert!(again.is_ok(), "{text}\n{again:?}");
            }
            Err(report) => prop_assert!(!report.to_string().contains("the verifier"), "{text}\n{report}"),
        }
    }

    #[test]
    fn random_bytes_get_an_error(bytes in proptest::collection::vec(any::<u8>(), 0..200)) {
        let text = format!("@{}", String::from_utf8_lossy(&bytes));
        let report = Translator::new(Options::default()).unwrap().check(&[Source::new(Stage::Vertex, &text)]).unwrap_err();
        prop_assert!(report.to_string().contains("error"));
    }
}
