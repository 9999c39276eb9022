//! What an untrusted shader may not do, although it is valid GLSL.

use chamfer::{Extension, Limit, Limits, Options, Source, Spec, Stage, Translator};

const ES3: &str = "#version 300 es\nprecision highp float; uniform int i; out vec4 c;\n";

fn webgl(spec: Spec) -> Options {
    let extensions =
        [Extension::EXT_draw_buffers, Extension::EXT_blend_func_extended].into_iter().collect();
    Options { spec: Some(spec), extensions, verify: true, ..Options::default() }
}

fn hardened() -> Options {
    Options { harden: true, target: chamfer::Target::Glsl, ..Options::default() }
}

/// The output, or the errors.
fn translate(options: Options, text: &str) -> Result<String, String> {
    let translation =
        Translator::new(options).unwrap().translate(&[Source::new(Stage::Fragment, text)]);
    let code =
        translation.map_err(|report| report.to_string())?.outputs[0].code.to_bytes().into_owned();
    Ok(String::from_utf8(code).unwrap())
}

#[track_caller]
fn rejects(options: Options, text: &str, reason: &str) {
    let error = translate(options, text).unwrap_err();
    assert!(error.contains(reason), "{error}");
}

#[test]
fn uniforms_and_blocks_count_as_they_are_laid_out() {
    for declaration in [
        "uniform float a[200000000];",
        "uniform B { float a[200000000]; };",
        "uniform B { float a[100000000]; } b[2];",
        "struct S { float x; }; uniform S a[200000000];",
    ] {
        rejects(
            webgl(Spec::WebGl2),
            &format!("{ES3}{declaration} void main() {{}}"),
            "`MaxVariableBytes`",
        );
    }
    let buffer = |layout| {
        format!(
            "#version 450\nlayout({layout}) buffer B {{ float a[200000000]; }}; void main() {{}}"
        )
    };
    rejects(hardened(), &buffer("std140"), "`MaxVariableBytes`");
    translate(hardened(), &buffer("std430")).unwrap();
}

#[test]
fn a_double_counts_as_eight_bytes() {
    let local = |ty| format!("#version 450\nvoid main() {{ {ty} a[10000]; a[0] = 1.0; }}");
    translate(hardened(), &local("float")).unwrap();
    rejects(hardened(), &local("double"), "`MaxPrivateVariableBytes`");
}

#[test]
fn temporaries_count_as_variables_do() {
    let shader = |globals: &str, value: &str| {
        format!(
            "#version 450\nstruct S {{ vec4 a[3000]; }}; uniform S u[2], v[2]; uniform int i;
            out vec4 c;
            {globals} void main() {{ c = {value}[i].a[i]; }}"
        )
    };
    translate(hardened(), &shader("", "S[1](u[0])")).unwrap();
    for (globals, value) in [
        ("", "S[2](u[0], u[1])"),
        ("", "(i > 0 ? u : v)"),
        ("S[2] f() { return u; }", "f()"),
        ("S[1] f(S s[2]) { return S[1](s[0]); }", "f(u)"),
    ] {
        rejects(hardened(), &shader(globals, value), "`MaxPrivateVariableBytes`");
    }
    let many = format!("({}u)", "S[1](u[0]), ".repeat(400));
    rejects(hardened(), &shader("", &many), "`MaxPrivateBytes`");
}

#[test]
fn dual_source_blending_limits_every_declared_output() {
    let shader = |first: &str| {
        format!(
            "#version 300 es\n#extension GL_EXT_blend_func_extended : require\n\
            precision highp float;
            {first}; layout(location = 0, index = 1) out vec4 b; void main() {{}}"
        )
    };
    translate(webgl(Spec::WebGl2), &shader("layout(location = 0) out vec4 a")).unwrap();
    for first in ["layout(location = 1) out vec4 a", "layout(location = 0) out vec4 a[2]"] {
        rejects(webgl(Spec::WebGl2), &shader(first), "`MaxDualSourceDrawBuffers`");
        let mut limits = Limits::for_spec(Some(Spec::WebGl2));
        limits[Limit::MaxDualSourceDrawBuffers] = 2;
        translate(Options { limits: Some(limits), ..webgl(Spec::WebGl2) }, &shader(first)).unwrap();
    }
}

#[test]
fn the_two_sources_of_a_blend_have_one_type_of_component() {
    let source = "#version 300 es\n#extension GL_EXT_blend_func_extended : require
        layout(location = 0) out lowp ivec4 a; layout(location = 0, index = 1) out lowp vec4 b;
        void main() {}";
    rejects(webgl(Spec::WebGl2), source, "one type of component");
    translate(webgl(Spec::WebGl2), &source.replace("ivec4", "vec2")).unwrap();
}

#[test]
fn dual_source_blending_limits_gl_frag_data() {
    let shader = |body: &str| {
        format!(
            "#extension GL_EXT_draw_buffers : require\n\
            #extension GL_EXT_blend_func_extended : require
            precision mediump float; void main() {{ {body} gl_SecondaryFragDataEXT[0] = vec4(1); }}"
        )
    };
    let output = translate(webgl(Spec::WebGl1), &shader("gl_FragData[0].x = 1.0;")).unwrap();
    assert!(
        output.contains("gl_FragData[0] = vec4(0.0)") && !output.contains("gl_FragData[1]"),
        "{output}"
    );
    rejects(
        webgl(Spec::WebGl1),
        &shader("gl_FragData[1] = vec4(1);"),
        "`MaxDualSourceDrawBuffers`",
    );
    let output = translate(
        webgl(Spec::WebGl1),
        &shader("for (int i = 0; i < 4; i++) gl_FragData[i] = vec4(1);"),
    );
    assert!(output.as_ref().unwrap().contains("0.0, 0.0))]"), "{output:?}");
}

#[test]
fn a_parameter_that_holds_a_sampler_cannot_be_written() {
    let shader = |body: &str| {
        format!(
            "{ES3} struct S {{ sampler2D t; vec2 v; }}; uniform S u, w[2];
            void set(out float x) {{ x = 1.0; }}
            void f(S s, S all[2]) {{ {body}; }} void main() {{ f(u, w); }}"
        )
    };
    translate(webgl(Spec::WebGl2), &shader("vec2 v = s.v; v.x = all[1].v.x; c.xy = v")).unwrap();
    for write in [
        "s.v = vec2(1)",
        "s.v.x += 1.0",
        "s.v[i]++",
        "--all[1].v",
        "set(s.v.y)",
        "modf(0.5, s.v.x)",
    ] {
        rejects(webgl(Spec::WebGl2), &shader(write), "a parameter that holds a sampler");
        translate(Options::default(), &shader(write)).unwrap();
    }
}

#[test]
fn discard_is_a_way_out_only_of_a_do_loop() {
    let shader = |body: &str| format!("{ES3} void main() {{ int n = i; {body} }}");
    rejects(
        webgl(Spec::WebGl2),
        &shader("while (true) { if (++n > 9) discard; }"),
        "only `discard` leaves this loop",
    );
    translate(webgl(Spec::WebGl2), &shader("do { if (++n > 9) discard; } while (true);")).unwrap();
}

#[test]
fn powervr_gets_no_array_or_struct_constant_as_a_constructor_argument() {
    let text = format!(
        "{ES3} struct S {{ mediump float a[2]; }}; struct R {{ S s; int n; }};
        const R K[1] = R[1](R(S(float[2](3.0, 4.0)), 5));
        void main() {{
            S s = S(float[2](1.0, 2.0)); s.a[i] += 1.0; c = vec4(s.a[0], K[i].s.a[i], 0, 0);
        }}"
    );
    let enable = vec!["wrap-struct-constructors".into()];
    let output = translate(
        Options { enable, verify: true, check_meaning: true, ..Options::default() },
        &text,
    )
    .unwrap();
    assert!(!output.contains("S(float[") && !output.contains("R(S("), "{output}");
    assert!(
        output.contains("const mediump float") && output.contains("= float[2](1.0, 2.0);"),
        "{output}"
    );
    translate(Options { spec: Some(Spec::Gles), ..Options::default() }, &output).unwrap();
}
