//! Input that nobody would write on purpose, of the kinds that the fuzzer in `fuzz/` has found.

use chamfer::{Options, Source, Spec, Stage, Target, Translator};

fn to(target: Target) -> Options {
    Options { target, verify: true, ..Options::default() }
}

/// Asserts that `text` translates, and that GLSL output is taken again. Returns the output, if it
/// is text.
#[track_caller]
fn translates(options: Options, stage: Stage, text: &str) -> String {
    let is_glsl = options.target.is_glsl();
    let translation =
        Translator::new(options).unwrap().translate(&[Source::new(stage, text)]).unwrap();
    let output = translation.text(stage).unwrap_or_default().to_owned();
    if is_glsl {
        Translator::new(Options::default()).unwrap().check(&[Source::new(stage, &output)]).unwrap();
    }
    output
}

#[track_caller]
fn rejects(options: Options, stage: Stage, text: &str, reason: &str) {
    let report = Translator::new(options)
        .unwrap()
        .translate(&[Source::new(stage, text)])
        .unwrap_err()
        .to_string();
    assert!(report.contains(reason), "{report}");
}

#[test]
fn an_error_on_line_zero_is_shown() {
    rejects(
        to(Target::Essl),
        Stage::Vertex,
        "#version 300 es\n#line 0\nint i = true;",
        "int i = true;",
    );
}

#[test]
fn a_colour_that_is_never_assigned_gives_way() {
    let declared = "#version 330 compatibility\nlayout(location = 0) out vec4 o; \
        void main() { gl_FragColor = vec4(1); }";
    let read = "#version 120\nvoid main() { gl_FragColor = gl_FragData[0]; }";
    for text in [declared, read] {
        let output = translates(
            Options { target_version: Some(300), ..to(Target::Essl) },
            Stage::Fragment,
            text,
        );
        assert!(
            output.matches("out ").count() == 1 && output.contains("out vec4 cf_FragColor"),
            "{output}"
        );
    }
    let output =
        translates(Options { harden: true, ..to(Target::Glsl) }, Stage::Fragment, declared);
    assert!(!output.contains("out vec4 o"), "{output}");
    let fetched = "#version 300 es\n#extension GL_EXT_shader_framebuffer_fetch : require
        inout lowp vec4 o; void main() { gl_FragColor = o; }";
    rejects(to(Target::Essl), Stage::Fragment, fetched, "cannot be used together with `o`");
}

#[test]
fn only_desktop_opengl_takes_aliased_attributes() {
    let text = "#version 330\nlayout(location = 0) in mat2 a; layout(location = 1) in vec2 b;
        void main() { gl_Position.xy = a * b; }";
    translates(to(Target::Glsl), Stage::Vertex, text);
    rejects(to(Target::Essl), Stage::Vertex, text, "overlaps");
    rejects(to(Target::Spirv), Stage::Vertex, text, "overlaps");
    let webgl = Options { spec: Some(Spec::WebGl2), ..to(Target::Spirv) };
    rejects(webgl, Stage::Vertex, &text.replace("330", "300 es"), "overlaps");
}

#[test]
fn only_opengl_takes_a_shader_without_main() {
    let text = "#version 330\nuniform float u; float f = u;";
    translates(to(Target::Glsl), Stage::Vertex, text);
    rejects(to(Target::Spirv), Stage::Vertex, text, "has no `main`");
}

#[test]
fn glsl_has_no_index_past_the_default_of_a_specialised_length() {
    let text = "#version 450\nlayout(constant_id = 0) const int N = 2; float a[N]; \
        void main() { gl_Position.x = a[2]++; }";
    translates(to(Target::Spirv), Stage::Vertex, text);
    for text in [text, &text.replace("a[2]", "a[N + 1]")] {
        rejects(
            to(Target::Glsl),
            Stage::Vertex,
            text,
            "out of range unless constants are specialised",
        );
    }
}

#[test]
fn what_wgsl_lacks_is_named() {
    let size = "#version 450\n#extension GL_KHR_shader_subgroup_basic : require
        void main() { gl_Position.x = gl_SubgroupSize; }";
    rejects(to(Target::Wgsl), Stage::Vertex, size, "no subgroups in vertex shaders");
    let second =
        "#version 330\nlayout(location = 0, index = 1) out vec4 o; void main() { o = vec4(1); }";
    rejects(to(Target::Wgsl), Stage::Fragment, second, "no dual-source blending other than of two");
}

#[test]
fn an_offset_in_a_shared_block_gets_a_warning() {
    let text = "#version 450\nuniform B { layout(offset = 16) float f; }; void main() {}";
    let warnings = Translator::new(to(Target::Glsl))
        .unwrap()
        .check(&[Source::new(Stage::Vertex, text)])
        .unwrap();
    assert!(warnings.to_string().contains("need a `std140`"), "{warnings}");
}

#[test]
fn a_store_to_an_image_that_does_not_exist_has_no_meaning_to_keep() {
    let text = "#version 460\nlayout(local_size_x = 1) in; layout(r32i) uniform iimage2D a, b[2]; \
        uniform uint n;
        void main() { imageStore(b[n + 2u], ivec2(0), ivec4(1)); \
            imageStore(a, ivec2(0), ivec4(2)); }";
    let options = Options { target_version: Some(100), check_meaning: true, ..to(Target::Essl) };
    rejects(options, Stage::Compute, text, "cannot be written in ESSL 1.00");
}

#[test]
fn without_main_an_initialiser_follows_what_a_pass_declares() {
    let options = Options { enable: vec!["depth-range-uniform".into()], ..to(Target::Glsl) };
    let output = translates(options, Stage::Vertex, "#version 330\nfloat far = gl_DepthRange.far;");
    assert!(output.contains("uniform "), "{output}");
}

#[test]
fn a_function_gives_up_the_name_of_a_varying() {
    let text = "#version 110\nvarying float f; void f() { f = 1.0; } void main() { f(); }";
    let output = translates(to(Target::Essl), Stage::Vertex, text);
    assert!(output.contains("varying float f;") && output.contains("void f_1()"), "{output}");
}

#[test]
fn essl_has_no_colours_or_varyings_in_arrays_of_arrays() {
    let text = "#version 450\nout vec4 colors[2][2]; void main() { colors[1][1] = vec4(1); }";
    translates(to(Target::Glsl), Stage::Fragment, text);
    rejects(to(Target::Essl), Stage::Fragment, text, "nests structs or arrays");
    let fetched =
        text.replace("out ", "#extension GL_EXT_shader_framebuffer_fetch : require\ninout ");
    rejects(to(Target::Essl), Stage::Fragment, &fetched, "nests structs or arrays");
    let block = "#version 450\nout B { int a[2][3]; }; void main() { a[1][1] = 1; }";
    rejects(to(Target::Essl), Stage::Vertex, block, "nests structs or arrays");
}

#[test]
fn essl_has_no_arrays_of_structs_in_a_block_between_stages() {
    let text =
        "#version 450\nstruct S { float f; }; out B { S s[2]; }; void main() { s[1].f = 1; }";
    rejects(to(Target::Essl), Stage::Vertex, text, "nests structs or arrays");
}

#[test]
fn a_forgiven_gl_frag_data_gets_constant_indices() {
    let text =
        "#version 300 es\nvoid main() { for (int i = 0; i < 2; i++) gl_FragData[i].x = 1.; }";
    assert!(translates(to(Target::Essl), Stage::Fragment, text).contains("cf_FragData[1]"));
}

#[test]
fn essl_states_the_early_tests_that_post_depth_coverage_implies() {
    let text = "#version 450\n#extension GL_ARB_post_depth_coverage : require
        layout(post_depth_coverage) in; out int mask; void main() { mask = gl_SampleMaskIn[0]; }";
    assert!(translates(to(Target::Essl), Stage::Fragment, text).contains("early_fragment_tests"));
}
