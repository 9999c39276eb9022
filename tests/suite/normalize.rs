//! The normalising passes, each with the traps that it must mind.

use chamfer::diagnostic::Result;
use chamfer::testing::TransformTest;
use chamfer::transforms::normalize::*;
use chamfer::tree::{Builtin, Precision, Shader};
use chamfer::tree_util::{sequence, statements};
use chamfer::{Options, Source, Stage, Translator};

fn test(pass: fn(&mut Shader) -> Result<()>, prelude: &'static str) -> TransformTest<'static> {
    TransformTest::new(Stage::Vertex, pass).prelude(prelude)
}

#[test]
fn computed_globals_are_set_in_their_order_as_main_starts() {
    test(
        defer_global_init,
        "#version 420\nuniform float k; uniform float given = 1.0; float f() { return k; }",
    )
    .turns(
        "float a = f(), fixed_ = 2.0; void main() { gl_PointSize = a; } const float c = 1.0; \
         float b = a * k;",
        "float a, fixed_ = 2.0; const float c = 1.0; float b; \
         void main() { a = f(); b = a * k; gl_PointSize = a; }",
    )
    .keeps("float a = k; // A library has no main().");
}

#[test]
fn what_main_cannot_reach_is_dropped() {
    test(drop_unused, "#version 330\nuniform float idle; out float unwritten;")
        .turns(
            "float g; float inner() { return g; } void outer() { inner(); } \
             void main() { int n = 1; }",
            "void main() {}",
        )
        .keeps("int n; int count() { return n++; } void main() { int unread = count(); }")
        .keeps(
            "struct S { float x; } make() { return S(1.0); } \
             void main() { gl_PointSize = make().x; }",
        )
        .keeps("float f() { return 1.0; } float g = f(); void main() { gl_PointSize = g; }")
        .keeps("void library() {} // There is no main().");
}

#[test]
fn statements_that_do_nothing_are_pruned() {
    test(prune_no_ops, "#version 300 es\nint i; int f() { return i++; }")
        .turns("2.0; i + 1; {} f(); return; i++;", "f(); return;")
        .turns(
            "switch (i) { case 0: break; i++; int k; case 1: k = 1; }",
            "switch (i) { case 0: break; int k; case 1: k = 1; }",
        )
        .turns("switch (i) { case 0: i++; case 1: 2.0; }", "switch (i) { case 0: i++; }")
        .turns(
            "switch (i) { default: i++; case 1: 2.0; }",
            "switch (i) { default: i++; case 1: break; }",
        )
        .turns("switch (f()) { case 0: 2.0; }", "{ f(); }");
}

#[test]
fn a_folded_length_keeps_its_operands_effects() {
    test(
        fold_array_length,
        "#version 310 es\nint n; int[3] g() { n++; return int[3](n, n, n); } \
         buffer B { int t[]; };",
    )
    .turns("n = g().length();", "g(); n = 3;")
    .turns(
        "while (n < g().length()) n++;",
        "for (;;) { int t = n; g(); if (!(t < 3)) break; { n++; } }",
    )
    .keeps("n = t.length();");
}

#[test]
fn a_function_that_may_run_off_its_end_returns_zero() {
    test(add_missing_return, "#version 300 es\nuniform bool c; struct S { float x; };")
        .turns(
            "S f() { if (c) return S(1.0); } void main() {}",
            "S f() { if (c) return S(1.0); return S(0.0); } void main() {}",
        )
        .turns(
            "int[2] f() { while (c) return int[](1, 2); } void main() {}",
            "int[2] f() { while (c) return int[](1, 2); int t[2]; t[0] = 0; t[1] = 0; return t; } \
             void main() {}",
        )
        .keeps("int f() { if (c) return 1; else { return 2; } } void main() {}");
}

#[test]
fn a_folded_constant_keeps_the_precision_that_it_gave() {
    test(keep_constant_precision, "const highp float k = 2.0; mediump float m; highp float h;")
        .turns("m = k * 2.0 * m;", "const highp float t = 4.0; void main() { m = t * m; }")
        .keeps("h = k * 2.0 * h; m = 4.0 * m; m = k * 2.0;");
}

/// Makes each `abs(x)` the sequence `({ gl_PointSize++; x })`. The test helper then flattens.
fn marked(shader: &mut Shader) -> Result<()> {
    for call in shader.find(Builtin::Abs) {
        let mark = statements!(shader, "gl_PointSize++;")?;
        let [value] = shader.take_operands(call);
        let new = sequence(shader, mark, value)?;
        shader.replace(call, new);
    }
    Ok(())
}

fn flattening() -> TransformTest<'static> {
    test(marked, "#version 300 es\nint i, j, a[4]; bool b; void f(inout int x, int y) {}")
}

#[test]
fn flattening_evaluates_earlier_operands_first() {
    flattening()
        .turns("i = j++ + abs(i) + j;", "int t = j++; gl_PointSize++; i = t + i + j;")
        .turns("a[i] = abs(j);", "int t = i; gl_PointSize++; a[t] = j;")
        .turns("f(a[i++], abs(j));", "int t = i++; gl_PointSize++; f(a[t], j);")
        .turns("j = (i++, abs(i));", "i++; gl_PointSize++; j = i;");
}

#[test]
fn flattening_runs_statements_only_if_they_are_reached() {
    flattening()
        .turns("b = b && abs(i) > 0;", "bool t = b; if (t) { gl_PointSize++; t = i > 0; } b = t;")
        .turns("b = b || abs(i) > 0;", "bool t = b; if (!t) { gl_PointSize++; t = i > 0; } b = t;")
        .turns("b = abs(i) > 0 || b;", "gl_PointSize++; b = i > 0 || b;")
        .turns("j = b ? i : abs(j);", "int t; if (b) t = i; else { gl_PointSize++; t = j; } j = t;")
        .turns("b ? f(i, abs(j)) : f(j, i);", "if (b) { gl_PointSize++; f(i, j); } else f(j, i);")
        .turns(
            "if (b) i++; else if (abs(i) > 0) j++; else j--;",
            "bool open = false; if (b) i++; else open = true;
            if (open) { open = false; gl_PointSize++; if (i > 0) j++; else j--; }",
        );
}

#[test]
fn flattening_lets_continue_reach_the_step_and_the_test() {
    flattening()
        .turns(
            "for (int k = abs(i); k < 4; k += abs(j)) continue;",
            "gl_PointSize++; int k = i; bool later = false;
            for (;;) { if (later) { gl_PointSize++; k += j; } later = true; if (!(k < 4)) break; \
                { continue; } }",
        )
        .turns(
            "do continue; while (abs(i) > 0);",
            "bool later = false;
            for (;;) { if (later) { gl_PointSize++; if (!(i > 0)) break; } later = true; \
                { continue; } }",
        );
}

#[test]
fn flattening_moves_a_global_initialiser_into_main() {
    test(marked, "#version 330\nuniform int u;").turns(
        "int g = abs(u); void main() { g++; }",
        "int g; void main() { gl_PointSize++; g = u; g++; }",
    );
}

#[test]
fn flattening_leaves_essl_100_its_loop_indices() {
    test(marked, "float a[4], x;").turns(
        "for (int i = 0; i < 3; i++) a[i + 1] = abs(x);",
        "for (int i = 0; i < 3; i++) { gl_PointSize++; a[i + 1] = x; }",
    );
}

#[test]
fn an_array_that_only_gives_its_length_is_dropped() {
    TransformTest::new(Stage::Vertex, drop_unused)
        .prelude("#version 300 es\nuniform int n;")
        .turns("float a[3]; gl_PointSize = float(a.length());", "gl_PointSize = 3.0;")
        .keeps("float a[3]; a[n] = 1.0; gl_PointSize = a[a.length() - 1];");
}

#[test]
fn a_precision_spreads_through_a_struct_that_two_uniforms_share() {
    let translator = &mut Translator::new(Options::default()).unwrap();
    let mut parse = |stage, precision: &str, uniforms: &str| {
        let text = format!(
            "#version 320 es\nstruct S {{ {precision} float x; }}; uniform S {uniforms};
            void main() {{}}"
        );
        translator.parse(Source::new(stage, &text)).unwrap()
    };
    // The fragment shader shares no uniform with the stage that asks for `highp`.
    let mut shaders = [
        parse(Stage::Vertex, "mediump", "a, b"),
        parse(Stage::Geometry, "highp", "a"),
        parse(Stage::Fragment, "mediump", "b"),
    ];
    match_uniform_precisions(&mut shaders).unwrap();
    for shader in &shaders {
        let (uniform, _) = shader.globals().next().unwrap();
        assert_eq!(shader.types.fields(shader[uniform].ty)[0].precision, Precision::High);
    }
}
