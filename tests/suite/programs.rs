//! Generated programs, without a driver. `tests/gpu` draws them too.

use chamfer::{Options, Source, Stage, Target, Translator};
use chamfer_programs::{Program, Recipe, careless};

use crate::interpreter::parse;
use crate::soundness;

#[test]
fn each_translates_to_every_target_and_its_glsl_computes_the_same() {
    for seed in 1000..1024 {
        let program = Program::new(seed);
        let wanted = program.colors().unwrap().unwrap();
        for &target in Target::ALL {
            let recipe = Recipe::new(&program, target, seed);
            recipe
                .check(&program, &wanted)
                .unwrap_or_else(|complaint| panic!("{recipe}\n{}{complaint}", program.text));
        }
    }
}

#[test]
fn each_value_lies_within_what_each_analysis_says() {
    for text in (0..32).map(careless) {
        let values = soundness::check(&parse(Stage::Fragment, &text));
        assert!(values.as_ref().is_ok_and(|&count| count > 0), "{text}{values:?}");
    }
}

#[test]
fn no_pass_changes_what_is_defined_of_a_careless_one() {
    let options = Options {
        optimize: true,
        harden: true,
        verify: true,
        check_meaning: true,
        ..Options::default()
    };
    let mut translator = Translator::new(options).unwrap();
    for text in (0..4).map(careless) {
        translator
            .translate(&[Source::new(Stage::Fragment, &text)])
            .unwrap_or_else(|report| panic!("{text}{report}"));
    }
}

/// Each pass keeps the meaning of `main`, as `options` translate it.
#[track_caller]
fn keeps_its_meaning(options: Options, globals: &str, main: &str) {
    let text = format!("#version 300 es\nuniform int n; {globals} void main() {{ {main} }}");
    let mut translator =
        Translator::new(Options { verify: true, check_meaning: true, ..options }).unwrap();
    translator
        .translate(&[Source::new(Stage::Vertex, &text)])
        .unwrap_or_else(|report| panic!("{report}"));
}

fn essl_100() -> Options {
    Options { target_version: Some(100), ..Options::default() }
}

#[test]
fn a_compound_assignment_reads_its_target_last() {
    keeps_its_meaning(essl_100(), "", "int a = 3; a |= (a = 4); gl_Position = vec4(a);");
    let scalarized = Options { enable: vec!["scalarize-vector-and".into()], ..Options::default() };
    keeps_its_meaning(
        scalarized,
        "",
        "ivec2 a = ivec2(1); a &= (a.y = 2); gl_Position = vec4(a.y);",
    );
}

#[test]
fn a_continue_leaves_a_switch_inside_one_that_becomes_ifs() {
    let main = "gl_Position = vec4(0); for (int k = 0; k < 3; k++) { switch (k) {
        case 0: int s = 1; if (n > 9) break;
        default: s = 2; switch (k & 1) { case 0: continue; } gl_Position.x += float(s);
    } gl_Position.y++; }";
    keeps_its_meaning(Options { target: Target::Wgsl, ..Options::default() }, "", main);
}

#[test]
fn a_copy_of_the_last_case_does_not_fall_into_it() {
    let main = "gl_Position = vec4(0);
        switch (n & 1) { case 0: gl_Position.x++; default: gl_Position.y++; }";
    keeps_its_meaning(Options { target: Target::Wgsl, ..Options::default() }, "", main);
}

#[test]
fn an_inout_argument_is_read_before_later_ones_write_it() {
    let globals =
        "int g = 1; int set() { return g = 5; } int add(inout int a, int b) { a += b; return g; }
        void put(inout int a, int b) { if (b > 9) return; a += b; }";
    let main = "int r = add(g, set()) + add(g, 1); put(g, g++), put(g, n); \
        gl_Position = vec4(g, r, 0, 0);";
    for options in [essl_100(), Options { optimize: true, ..Options::default() }] {
        keeps_its_meaning(options, globals, main);
    }
}

#[test]
fn a_searched_index_may_stand_in_a_call_without_a_result() {
    let main = "float a[2] = float[](1.0, 2.0); a[0]++, bump(a[n & 1]); \
        gl_Position = vec4(a[0], a[1], 0, 0);";
    keeps_its_meaning(essl_100(), "void bump(inout float x) { x++; }", main);
}

#[test]
fn an_exploded_global_keeps_a_constant_initialiser() {
    let text = "#version 330\nstruct S { float a, b; }; const S first = S(1.0, 2.0); S s = first;
        out float c;
        void main() { s.a++; c = s.a + s.b; }";
    let options = Options { enable: vec!["explode-structs".into()], ..Options::default() };
    for &target in Target::ALL {
        let mut translator = Translator::new(Options { target, ..options.clone() }).unwrap();
        translator
            .translate(&[Source::new(Stage::Fragment, text)])
            .unwrap_or_else(|report| panic!("{report}"));
    }
}

#[test]
fn a_function_that_always_discards_keeps_a_return() {
    let text = "#version 330\nuniform int n; out int c;
        int f(int a) { c += a * n; if (true) discard; return a; }
        void main() { if (n > 0) f(n); if (n > 1) f(n + 1); }";
    let disable = vec!["inline-functions".into()];
    let mut translator =
        Translator::new(Options { optimize: true, disable, ..Options::default() }).unwrap();
    let translation = translator.translate(&[Source::new(Stage::Fragment, text)]).unwrap();
    assert!(translation.text(Stage::Fragment).unwrap().contains("return 0;"));
}
