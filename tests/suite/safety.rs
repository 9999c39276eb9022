//! The passes for untrusted shaders, each with the traps that it must mind.

use chamfer::testing::TransformTest;
use chamfer::transforms::safety::*;
use chamfer::tree_util::Zeroing;
use chamfer::{Options, Source, Spec, Stage, Translator};

#[test]
fn locals_and_plain_globals_start_as_zero() {
    TransformTest::new(Stage::Vertex, |shader| zero_locals(shader, Zeroing::Loops))
        .prelude("varying float o;")
        .turns(
            "vec2 g; void main() { int n; o = g.x + float(n); }",
            "vec2 g = vec2(0); void main() { int n = 0; o = g.x + float(n); }",
        )
        .turns(
            "float a[2], b[9]; o = a[1] + b[1];",
            "float a[2]; a[0] = 0.0; a[1] = 0.0; float b[9]; \
             for (int i = 0; i < 9; ++i) b[i] = 0.0; o = a[1] + b[1];",
        )
        .turns(
            "struct { float a[1]; } g; void main() { o = g.a[0]; }",
            "struct { float a[1]; } g; void main() { g.a[0] = 0.0; o = g.a[0]; }",
        )
        .turns(
            "void f(out float x) {} void main() { f(o); }",
            "void f(out float x) { x = 0.0; } void main() { f(o); }",
        );
}

#[test]
fn a_zero_is_stored_where_it_cannot_be_skipped() {
    TransformTest::new(Stage::Vertex, |shader| zero_locals(shader, Zeroing::Unrolled))
        .prelude("#version 300 es\nuniform int u; flat out int o;")
        .turns(
            "switch (u) { case 0: int n; case 1: o = n; }",
            "{ int n = 0; switch (u) { case 0: {} case 1: o = n; } }",
        )
        .turns(
            "for (int a[1]; a[0] < u; a[0]++) o++;",
            "{ int a[1]; a[0] = 0; for (; a[0] < u; a[0]++) o++; }",
        );
}

#[test]
fn a_store_spares_the_zero_only_on_every_path_to_a_read() {
    let test = TransformTest::new(Stage::Vertex, |shader| zero_locals(shader, Zeroing::Loops))
        .prelude("#version 300 es\nuniform int u; flat out int o;");
    test.keeps(
        "int n; if (u > 0) { n = 1; o = n; } else if (u < 0) { { n = 2; } } else n = 3; o = n;",
    );
    test.keeps(&format!("int n; {} n = 0; o = n;", "if (u > o) n = 1; else ".repeat(20)));
    for rest in [
        "if (u > 0) n = 1; else if (u < 0) n = 2; o = n;",
        "if (u > 0) o = 1; else n = 2; o = n;",
        "for (; o < u;) n = 1; o = n;",
        "do { if (u > 0) break; n = 1; } while (o < u); o = n;",
        "switch (u) { case 0: n = 1; case 1: o = n; }",
        "n = n + 1;",
        "u > 0 && (n = 1) > 0; o = n;",
    ] {
        test.turns(&format!("int n; {rest}"), &format!("int n = 0; {rest}"));
    }
    let function = |start| {
        format!("void f(out int n) {{ {start} if (u > 0) return; n = 1; }} void main() {{ f(o); }}")
    };
    test.turns(&function(""), &function("n = 0;"));
}

#[test]
fn a_counted_index_keeps_its_clamp_unless_it_stays_inside() {
    let test =
        TransformTest::new(Stage::Vertex, clamp_indices).prelude("#version 300 es\nfloat x, a[8];");
    test.keeps("for (int i = 0; i < 8; ++i) x += a[i];");
    for start in [
        "for (int i = 0; i < 9; ++i) {",
        "for (int i = -1; i < 8; ++i) {",
        "for (int i = 0; i < 8; ++i) { i++;",
    ] {
        test.turns(
            &format!("{start} x += a[i]; }}"),
            &format!("{start} x += a[int(clamp(float(i), 0.0, 7.0))]; }}"),
        );
    }
}

#[test]
fn outputs_start_as_zero() {
    let test = |stage| TransformTest::new(stage, |shader| zero_outputs(shader, Zeroing::Loops));
    test(Stage::Fragment)
        .prelude("#version 300 es\nlayout(location = 0) out lowp float o[4];")
        .turns("", "o[0] = 0.0; o[1] = 0.0; o[2] = 0.0; o[3] = 0.0;");
    test(Stage::Fragment)
        .prelude(
            "#version 300 es\n#extension GL_EXT_shader_framebuffer_fetch : require\ninout lowp \
             vec4 o;",
        )
        .keeps("o.x = 1.0;");
    test(Stage::TessControl)
        .prelude("#version 400\nlayout(vertices = 3) out; out float o[]; patch out float shared_;")
        .turns("", "o[gl_InvocationID] = 0.0;");
}

#[test]
fn without_draw_buffers_only_the_first_is_zeroed() {
    TransformTest::new(Stage::Fragment, |shader| zero_outputs(shader, Zeroing::Loops))
        .options(Options { spec: Some(Spec::WebGl1), ..Options::default() })
        .turns("gl_FragData[0].x = 1.0;", "gl_FragData[0] = vec4(0); gl_FragData[0].x = 1.0;");
}

#[test]
fn the_position_starts_as_zero() {
    TransformTest::new(Stage::Vertex, zero_position)
        .turns("gl_Position.x = 1.0;", "gl_Position = vec4(0); gl_Position.x = 1.0;");
    TransformTest::new(Stage::Fragment, zero_position).keeps("gl_FragColor = vec4(1);");
}

#[test]
fn a_barrier_follows_the_zeroing_of_shared_memory() {
    TransformTest::new(Stage::Compute, |shader| zero_shared(shader, Zeroing::Loops))
        .prelude("#version 310 es\nlayout(local_size_x = 4) in; shared int n;")
        .turns(
            "n++;",
            "if (gl_LocalInvocationIndex == 0u) n = 0; memoryBarrierShared(); barrier(); n++;",
        );
}

#[test]
fn computed_indices_are_clamped_through_a_float_that_holds_them() {
    TransformTest::new(Stage::Vertex, clamp_indices)
        .prelude(
            "#version 310 es\nuniform int i; uniform lowp int low; float x, a[8]; mat2x3 m; \
             buffer B { float t[]; };",
        )
        .turns("x = a[i];", "x = a[int(clamp(float(i), 0.0, 7.0))];")
        .turns(
            "m[i][i] = x;",
            "m[int(clamp(float(i), 0.0, 1.0))][int(clamp(float(i), 0.0, 2.0))] = x;",
        )
        .turns(
            "x = a[low];",
            "const highp int z = 0; \
             void main() { x = a[int(clamp(float(int(low) + z), 0.0, 7.0))]; }",
        )
        .keeps("x = a[7] + t[i];");
}

#[test]
fn a_loop_that_nothing_leaves_is_rejected() {
    let test = TransformTest::new(Stage::Vertex, reject_endless_loops)
        .prelude("#version 300 es\nuniform int u;");
    for endless in [
        "for (;;) {}",
        "bool on = true; while (on) {}",
        "do { for (;;) break; } while (true);",
        "while (true) switch (u) { case 0: break; }",
    ] {
        test.rejects(endless, "this loop never ends");
    }
    test.keeps(
        "bool on = true; while (on) on = false; for (;;) if (u > 0) break; \
         for (;;) for (;;) return;",
    );
}

#[test]
fn huge_variables_are_rejected() {
    TransformTest::new(Stage::Vertex, limit_variable_sizes)
        .keeps("vec4 a[4096];")
        .rejects("vec4 a[4097];", "this variable is too large")
        .rejects(
            &String::from_iter((0..257).map(|n| format!("vec4 a{n}[4096];"))),
            "too large together",
        );
}

fn translated(options: Options) -> String {
    let text = "#version 300 es\nuniform B { vec4 p; }; struct S { vec4 f; }; \
        void main() { gl_Position = S(p).f; }";
    let translation =
        Translator::new(options).unwrap().translate(&[Source::new(Stage::Vertex, text)]).unwrap();
    translation.text(Stage::Vertex).unwrap().into()
}

#[test]
fn every_name_but_main_and_the_built_ins_is_prefixed_or_hashed() {
    let prefixed = translated(Options { spec: Some(Spec::WebGl2), ..Options::default() });
    for part in ["uniform _bB", "void main()", "gl_Position = _uS(_up)._uf;"] {
        assert!(prefixed.contains(part), "{prefixed}");
    }
    let hashed = translated(Options {
        hash_names: Some(|name| name.as_bytes()[0].into()),
        ..Options::default()
    });
    assert!(hashed.contains("gl_Position = webgl_53(webgl_70).webgl_66;"), "{hashed}");
}

fn hardened(stage: Stage, text: &str) -> Result<String, chamfer::Report> {
    let mut translator =
        Translator::new(Options { harden: true, verify: true, ..Options::default() }).unwrap();
    Ok(translator.translate(&[Source::new(stage, text)])?.text(stage).unwrap().to_owned())
}

#[test]
fn a_large_array_is_rejected_only_if_it_needs_memory() {
    let shader = |value: &str| {
        format!(
            "#version 300 es\nvoid main() {{ float big[99999]; gl_PointSize = float({value}); }}"
        )
    };
    assert!(!hardened(Stage::Vertex, &shader("big.length()")).unwrap().contains("big"));
    assert!(
        hardened(Stage::Vertex, &shader("big[0]")).unwrap_err().to_string().contains("too large")
    );
}

#[test]
fn an_index_into_a_patch_is_clamped_to_its_own_size() {
    let text = "#version 320 es\nlayout(triangles) in;
        void main() { for (int i = 0; i < 8; i++) gl_Position += gl_in[i].gl_Position; }";
    let output = hardened(Stage::TessEvaluation, text).unwrap();
    assert!(output.contains(", 0, gl_PatchVerticesIn - 1)]"), "{output}");
}

#[test]
fn a_control_shader_zeroes_its_own_vertex_of_a_block() {
    let text = "#version 320 es\nlayout(vertices = 3) out; out B { float f; } b[]; void main() {}";
    assert!(hardened(Stage::TessControl, text).unwrap().contains(".f = 0.0;"));
}
