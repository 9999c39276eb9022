//! Input that is very long, very deep or plain wrong, on a stack of 2 MiB.

use std::sync::Arc;

use chamfer::{Included, Includer, Limit, Limits, Options, Source, Stage, Target, Translator};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn translate(text: String, target: Target) -> Result<(), String> {
    translate_with(text, Options { target, verify: true, ..Options::default() })
}

/// Options for `target`, with one limit changed.
fn limited(target: Target, limit: Limit, value: i32) -> Options {
    let mut limits = Limits::default();
    limits[limit] = value;
    Options { target, limits: Some(limits), ..Options::default() }
}

#[track_caller]
fn assert_stopped(text: &str, options: Options, limit: Limit) {
    let error = translate_with(text.into(), options).unwrap_err();
    assert!(error.contains(&format!("the limit `{}`", limit.name())), "{error}");
}

fn translate_with(text: String, options: Options) -> Result<(), String> {
    let work = move || {
        let mut translator = Translator::new(options).unwrap();
        translator
            .translate(&[Source::new(Stage::Vertex, &text)])
            .map(|_| ())
            .map_err(|report| report.to_string())
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap()
}

fn in_main(body: String) -> String {
    format!(
        "#version 300 es\nuniform float u; uniform int n; uniform int a[2];\n\
            void main() {{ float x = u; int i = n; {body} gl_Position = vec4(x, i, 0, 1); }}"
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
        format!(
            "#define F(x) x\nvoid main() {{ gl_Position = vec4({}1{}); }}",
            "F(".repeat(depth),
            ")".repeat(depth)
        ),
    ]
}

#[test]
fn the_deepest_legal_code_translates() {
    for text in nestings(250) {
        for &target in Target::ALL {
            let result = translate(text.clone(), target);
            let is_excused = |error: &String| {
                !target.is_glsl()
                    && target != Target::Spirv
                    && error.contains("control flow that is nested so deeply")
            };
            assert!(result.as_ref().err().is_none_or(is_excused), "{result:?}");
        }
        let thorough = Options {
            optimize: true,
            harden: true,
            check_meaning: !text.contains("while"),
            ..Options::default()
        };
        translate_with(text, thorough).unwrap();
    }
}

#[test]
fn deeper_code_is_rejected_by_its_limit() {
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
    let chain =
        (0..2000).map(|arm| format!("if (n == {arm}) x = {arm}.0; else ")).collect::<String>()
            + "x = 0.5;";
    for body in [sum, list, conjunction, chain] {
        // The naga targets share all but their last step.
        for &target in Target::ALL.iter().take(4) {
            let options =
                Options { target, optimize: target == Target::Glsl, ..Options::default() };
            translate_with(in_main(body.clone()), options).unwrap();
        }
    }
}

/// Structs that hold each other in arrays of 30 dimensions, and a shader that copies and compares
/// the last.
fn nested_types(structs: usize) -> String {
    let dimensions = "[1]".repeat(30);
    let types = String::from_iter(
        (1..=structs).map(|at| format!("struct S{at} {{ S{} a{dimensions}; }};", at - 1)),
    );
    format!(
        "#version 450\nstruct S0 {{ mat2 m; }}; {types} \
            layout(std140, row_major) uniform B {{ S{structs} u; }};
        void main() {{ S{structs} copy = u; gl_Position = vec4(copy == u); }}"
    )
}

#[test]
fn structs_and_arrays_count_together() {
    for &target in Target::ALL {
        let mut options =
            Options { target, enable: vec!["row-to-column-major".into()], ..Options::default() };
        // The copy takes a loop for each dimension, which is more than a browser follows.
        options.wgsl = chamfer::back::wgsl::Environment::Wgpu;
        translate_with(nested_types(4), options.clone()).unwrap();
        assert_stopped(&nested_types(63), options, Limit::MaxTypeNesting);
    }
}

#[test]
fn the_output_is_bounded() {
    let name = "n".repeat(1000);
    let text = in_main(
        format!("{{ float {name} = x++; {name}++; if (u > x) {name}++; x = sin({name}); }}")
            .repeat(20),
    );
    for &target in Target::ALL {
        let options = |bytes| {
            let mut options = limited(target, Limit::MaxOutputBytes, bytes);
            options.spirv.debug_info = chamfer::back::spirv::DebugInfo::Lines;
            options
        };
        translate_with(text.clone(), options(1 << 20)).unwrap();
        assert_stopped(&text, options(10_000), Limit::MaxOutputBytes);
    }
}

#[test]
fn a_comment_earns_no_room_for_generated_code() {
    let text = in_main(format!(
        "/*{}*/ float list[2000]; list[n] = u; x = list[i + 1];",
        " ".repeat(100_000)
    ));
    let enable = vec!["zero-locals".into(), "unrolled-init".into()];
    assert_stopped(
        &text,
        Options { enable, ..limited(Target::Essl, Limit::MaxGeneratedNodes, 1000) },
        Limit::MaxGeneratedNodes,
    );
}

#[test]
fn a_file_that_is_included_again_and_again_is_generated_code() {
    struct Statements;
    impl Includer for Statements {
        fn include(&self, name: &str, _: bool, _: &str) -> Result<Included, String> {
            Ok(Included { name: name.into(), text: "x++;".repeat(100) })
        }
    }
    let options = Options {
        includer: Some(Arc::new(Statements)),
        ..limited(Target::Essl, Limit::MaxGeneratedNodes, 1000)
    };
    let distinct = String::from_iter((0..50).map(|at| format!("\n#include \"{at}\"\n")));
    translate_with(in_main(distinct), options.clone()).unwrap();
    assert_stopped(&in_main("\n#include \"a\"\n".repeat(50)), options, Limit::MaxGeneratedNodes);
}

#[test]
fn huge_arrays_are_refused_for_wgsl() {
    let refusal = |text: &str| {
        translate(format!("#version 330\nuniform int n; {text}"), Target::Wgsl).unwrap_err()
    };
    assert!(refusal("out float a[2000000000]; void main() { a[n] = 1.0; }").contains("too many"));
    assert!(refusal("out float a[513]; void main() { a[n] = 1.0; }").contains("too many"));
    assert!(
        refusal("void main() { float a[2000000000]; gl_Position.x = a[n]; }").contains("so large")
    );
}

#[test]
fn a_huge_array_of_colours_is_not_copied() {
    let text = "#version 330\nlayout(location = 2000000000) out vec4 a[2000000000]; \
        void main() { a[1].x++; }";
    let options = Options {
        target_version: Some(100),
        ..limited(Target::Essl, Limit::MaxGeneratedNodes, 1000)
    };
    let report = Translator::new(options)
        .unwrap()
        .translate(&[Source::new(Stage::Fragment, text)])
        .unwrap_err();
    assert!(report.to_string().contains("too much code"), "{report}");
}

#[test]
fn what_multiplies_is_stopped() {
    let doubling = |first: &str, line: fn(usize) -> String| {
        (1..=40).map(line).fold(first.to_owned(), |text, line| text + &line)
    };
    let macros = doubling("#define A0\n", |n| format!("#define A{n} A{0} A{0}\n", n - 1)) + "A40";
    let arguments = doubling("#define F(x) x x\n", |_| "F(".into()) + ";" + &")".repeat(40);
    let constants = doubling("struct S0 { int a; }; const S0 c0 = S0(1);", |n| {
        format!("struct S{n} {{ S{0} a, b; }}; const S{n} c{n} = S{n}(c{0}, c{0});", n - 1)
    });
    for (text, limit) in [
        (macros, "MaxMacroTokens"),
        (arguments, "MaxMacroTokens"),
        (constants, "MaxConstantComponents"),
    ] {
        let error = translate(text, Target::Essl).unwrap_err();
        assert!(error.contains(limit), "{error}");
    }
    assert!(
        translate("int a = true;".repeat(10_000), Target::Essl)
            .unwrap_err()
            .contains("too many errors")
    );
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
fn every_truncation_is_rejected_or_accepted_without_a_crash() {
    translate(VALID.into(), Target::Glsl).unwrap();
    let mut translator = Translator::new(Options::default()).unwrap();
    let inside_main = VALID.find("void main").unwrap() + 1;
    for end in 0..VALID.len() {
        let result = translator.translate(&[Source::new(Stage::Vertex, &VALID[..end])]);
        assert!(end < inside_main || result.unwrap_err().has_errors());
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn what_is_accepted_after_an_edit_comes_out_as_glsl_that_is_accepted(
        from in 0..VALID.len(), length in 0..12_usize, to in 16..VALID.len(), cut in 0..6_usize,
    ) {
        let rest = VALID.get(to + cut..).unwrap_or("");
        let copied = &VALID[from..VALID.len().min(from + length)];
        let text = format!("{}{copied}{rest}", &VALID[..to]);
        let options = Options { harden: true, verify: true, ..Options::default() };
        let mut translator = Translator::new(options).unwrap();
        match translator.translate(&[Source::new(Stage::Vertex, &text)]) {
            Ok(translation) => {
                let output = translation.text(Stage::Vertex).unwrap();
                let again = translator.check(&[Source::new(Stage::Vertex, output)]);
                prop_assert!(again.is_ok(), "{text}\n{again:?}");
            }
            Err(report) => {
                prop_assert!(!report.to_string().contains("the verifier"), "{text}\n{report}");
            }
        }
    }

    #[test]
    fn random_bytes_get_an_error(bytes in proptest::collection::vec(any::<u8>(), 0..200)) {
        let text = format!("@{}", String::from_utf8_lossy(&bytes));
        let mut translator = Translator::new(Options::default()).unwrap();
        let report = translator.check(&[Source::new(Stage::Vertex, &text)]).unwrap_err();
        prop_assert!(report.to_string().contains("error"));
    }
}
