//! The passes that lower what a version of GLSL lacks. `tests/gpu` draws their results.

use chamfer::diagnostic::Result;
use chamfer::dialect::{Extension, Spec, Version};
use chamfer::testing::TransformTest;
use chamfer::transforms::retarget::*;
use chamfer::tree::Shader;
use chamfer::{Options, Source, Stage, Translator};

use crate::writer::{assert_has, translate, writing, written};

const ES_100: Version = Version::es(100);
const ES_300: Version = Version::es(300);

fn going_down(pass: fn(&mut Shader, Version) -> Result<()>) -> TransformTest<'static> {
    TransformTest::new(Stage::Fragment, move |shader| pass(shader, ES_100))
        .prelude("#version 330\nuniform int n; uniform float u[3]; float r; int k;")
}

/// Writes ESSL 1.00, and asserts that WebGL 1 takes it.
#[track_caller]
fn for_webgl_1(source: &str) -> String {
    let text = written(&writing(ES_100), Stage::Fragment, source);
    let extensions = [Extension::EXT_draw_buffers].into_iter().collect();
    let mut webgl =
        Translator::new(Options { spec: Some(Spec::WebGl1), extensions, ..Options::default() })
            .unwrap();
    webgl
        .check(&[Source::new(Stage::Fragment, &text)])
        .unwrap_or_else(|report| panic!("{report}\n{text}"));
    text
}

#[test]
fn built_in_colours_become_outputs() {
    let color = translate(
        &writing(ES_300),
        &[(Stage::Fragment, "void main() { gl_FragColor = vec4(1); }")],
    )
    .unwrap();
    let output = &color.reflection.outputs[0];
    assert_eq!(
        (&*output.name, &*output.output_name, output.location),
        ("gl_FragColor", "cf_FragColor", Some(0))
    );
    let data = "#version 120\nvoid main() { gl_FragData[2] = vec4(1); }";
    assert_has(
        &written(&writing(Version::gl(150)), Stage::Fragment, data),
        &["\nout vec4 cf_FragData[3];"],
    );
    let dual = "#extension GL_EXT_blend_func_extended : require
        void main() { gl_FragColor = vec4(1); gl_SecondaryFragColorEXT = vec4(2); }";
    let parts = [
        "location = 0, index = 0) out vec4 cf_FragColor",
        "location = 0, index = 1) out vec4 cf_Secondary",
    ];
    assert_has(&written(&writing(Version::gl(330)), Stage::Fragment, dual), &parts);
    let by_default = written(
        &Options { target_version: None, ..writing(Version::gl(330)) },
        Stage::Fragment,
        dual,
    );
    assert_has(&by_default, &parts);
}

#[test]
fn the_last_colour_is_read_from_an_inout_output() {
    let source = "#extension GL_EXT_shader_framebuffer_fetch : require
        void main() { gl_FragColor = vec4(1); gl_FragColor += gl_LastFragData[0]; }";
    let parts = [
        "inout mediump vec4 cf_FragColor;",
        "cf_LastFragData[0] = cf_FragColor;",
        "+= cf_LastFragData[0];",
    ];
    assert_has(&written(&writing(ES_300), Stage::Fragment, source), &parts);
}

#[test]
fn outputs_become_built_in_colours() {
    assert_has(
        &for_webgl_1("#version 330\nout vec4 c; void main() { c = vec4(1); }"),
        &["{\n    gl_FragColor = vec4(1.0);\n}"],
    );
    let several = "#version 330\nlayout(location = 1) out vec2 b; layout(location = 0) out vec4 a;
        void main() { a = vec4(1); b = a.xy; }";
    let parts =
        ["GL_EXT_draw_buffers", "gl_FragData[1] = vec4(b, 0.0, 1.0);", "gl_FragData[0] = a;"];
    assert_has(&for_webgl_1(several), &parts);
    let integer = translate(
        &writing(ES_100),
        &[(Stage::Fragment, "#version 330\nout int c; void main() { c = 1; }")],
    );
    assert_has(&integer.unwrap_err(), &["this fragment output cannot be written in ESSL 1.00"]);
}

#[test]
fn shadow_lookups_change_their_result_type() {
    let old = "#version 120\nuniform sampler2DShadow s; void main() { \
        gl_FragColor = shadow2D(s, vec3(1)); }";
    assert_has(
        &written(&writing(ES_300), Stage::Fragment, old),
        &["vec4(vec3(texture(s, vec3(1.0))), 1.0)"],
    );
    let new = "#version 330\nuniform sampler2DShadow s; void main() { \
        gl_FragDepth = texture(s, vec3(1)); }";
    assert_has(
        &written(&writing(Version::gl(120)), Stage::Fragment, new),
        &["shadow2D(s, vec3(1.0)).x"],
    );
}

#[test]
fn varyings_meet_the_rules_of_the_targets_linker() {
    let unwritten =
        written(&writing(Version::gl(110)), Stage::Vertex, "varying vec2 v; void main() {}");
    assert_has(&unwritten, &["v = vec2(0.0);"]);
    let integer =
        written(&writing(ES_300), Stage::Vertex, "#version 330\nout int i; void main() { i = 1; }");
    assert_has(&integer, &["flat out int i;"]);
    let pragma =
        "#pragma STDGL invariant(all)\nvarying vec4 v; void main() { gl_Position = v = vec4(1); }";
    let spread = written(&writing(Version::gl(120)), Stage::Vertex, pragma);
    assert_has(&spread, &["#version 120\n\ninvariant gl_Position;\ninvariant varying vec4 v;"]);
}

#[test]
fn varyings_that_lose_their_locations_still_meet() {
    let vertex = (
        Stage::Vertex,
        "#version 450\nlayout(location = 2) out vec4 sent; void main() { sent = vec4(1); }",
    );
    let fragment = (
        Stage::Fragment,
        "#version 450\nlayout(location = 2) in vec4 got; out vec4 c; void main() { c = got; }",
    );
    for stages in [&[vertex, fragment][..], &[vertex], &[fragment]] {
        let translation = translate(&writing(ES_300), stages).unwrap();
        assert!(
            translation.reflection.varyings.iter().all(|it| it.output_name == "cf_varying0_2_0")
        );
        translation
            .outputs
            .iter()
            .for_each(|it| assert_has(it.code.as_str().unwrap(), &[" vec4 cf_varying0_2_0;"]));
    }
}

#[test]
fn a_dropped_binding_is_left_to_the_host() {
    let source = "#version 420\nlayout(binding = 3) uniform sampler2D s; out vec4 c; \
        void main() { c = texture(s, c.xy); }";
    let translation = translate(&writing(Version::gl(330)), &[(Stage::Fragment, source)]).unwrap();
    assert_has(translation.outputs[0].code.as_str().unwrap(), &["\nuniform sampler2D s;"]);
    assert_has(&translation.warnings.to_string(), &["`binding = 3`"]);
    assert_eq!(translation.reflection.samplers[0].binding, Some(3));
}

#[test]
fn a_missing_built_in_is_defined_once_with_what_it_needs() {
    let text = for_webgl_1(
        "#version 330\nuniform mat2 m; uniform ivec2 v; out vec4 c;
        void main() { ivec2 w = v; w %= 3; c = vec4(inverse(inverse(m))) + vec4(abs(w), 0, 0); }",
    );
    assert_has(
        &text,
        &["float cf_determinant(mat2", "mat2 cf_inverse(mat2", "cf_inverse(cf_inverse(m))"],
    );
    assert_eq!(text.matches("mat2 cf_inverse").count(), 1);
}

#[test]
fn a_switch_becomes_ifs() {
    going_down(lower_switch)
        .turns(
            "switch (n) { case 0: case 1: r = 1.0; case 2: r++; break; default: r = 3.0; }",
            "{ int t = n; bool falls = false;
               if (t == 0 || t == 1) { falls = true; r = 1.0; }
               if (falls || t == 2) { falls = false; r++; }
               if (!(t == 0 || t == 1 || t == 2)) { r = 3.0; } }",
        )
        .turns(
            "while (r < 1.0) switch (n) { case 0: if (k > 0) break; continue; }",
            "while (r < 1.0) { { int t = n; bool again = false;
               for (int once = 0; once < 1; once++) { if (t == 0) { if (k > 0) break; \
               again = true; break; } }
               if (again) continue; } }",
        );
}

#[test]
fn loops_take_the_form_of_appendix_a() {
    going_down(lower_loops)
        .keeps("for (int i = 0; i < 3; i++) r += u[i];")
        .turns(
            "for (int i = 2; i > n; i--) r += u[i];",
            "for (int i = 2; i <= 2; i--) { if (!(i > n)) break; r += u[i]; }",
        )
        .turns(
            "while (k < n) k++;",
            "for (int t = 0; t < 1; t += 0) { if (!(k < n)) break; { k++; } }",
        );
}

#[test]
fn a_computed_index_becomes_a_search_in_webgl_1() {
    going_down(lower_indices).keeps("for (int i = 0; i < 2; i++) r += u[i + 1];").turns(
        "r = u[k];",
        "int t = k; float found; for (int i = 0; i < 3; ++i) { if (i == t) { found = u[i]; } } \
            r = found;",
    );
}

#[test]
fn a_sampler_that_a_loop_picks_is_picked_by_a_switch() {
    let source = "uniform sampler2D s[2]; void main() { for (int i = 0; i < 2; \
        i++) gl_FragColor += texture2D(s[i], vec2(0)); }";
    assert_has(
        &written(&writing(ES_300), Stage::Fragment, source),
        &["switch (", "case 0:", "texture(s[0], ", "default:", "texture(s[1], "],
    );
    assert_has(&written(&writing(Version::gl(400)), Stage::Fragment, source), &["texture(s[i], "]);
}

#[test]
fn arrays_are_stored_and_compared_by_element() {
    going_down(lower_arrays).turns(
        "float a[2] = float[](r, 2.0); r = a[k];",
        "float a[2]; a[0] = r; a[1] = 2.0; r = a[k];",
    );
    for_webgl_1(
        "#version 330\nstruct S { float a[2]; }; const S one = S(float[](1, 1)); uniform S given; \
            out vec4 c;
        S pick(bool first) { return first ? one : given; }
        void main() { S s = pick(true), t; c = vec4((t = s) == pick(false) || s.a != float[](2, \
        s.a[0])); }",
    );
}

fn from_vulkan() -> Options {
    Options { spec: Some(Spec::Vulkan), ..writing(Version::gl(450)) }
}

#[test]
fn vulkans_constants_and_indices_become_opengls() {
    let source = "#version 450\nlayout(push_constant) uniform Push { \
        layout(offset = 16) vec4 shift; } push;
        layout(constant_id = 1) const int count = 2; layout(binding = 0) uniform U { \
        vec4 points[count * 2]; };
        void main() { gl_Position = points[gl_VertexIndex + gl_InstanceIndex * count] + \
        push.shift; }";
    let parts = [
        "struct Push {\n    vec4 shift;",
        "\nuniform Push push;\nconst int count = 2;",
        "points[4]",
        "gl_VertexID + (gl_InstanceID + cf_BaseInstance)",
    ];
    assert_has(&written(&from_vulkan(), Stage::Vertex, source), &parts);
}

#[test]
fn separate_samplers_are_combined_and_bindings_do_not_meet() {
    let source = "#version 450\nlayout(binding = 0) uniform texture2D t; \
        layout(binding = 1) uniform sampler s[2];
        layout(set = 1, binding = 0, input_attachment_index = 0) uniform subpassInput before;
        layout(location = 0) out vec4 c;
        vec4 look(texture2D image, sampler how) { return texture(sampler2D(image, how), vec2(0)); }
        void main() { c = look(t, s[1]) + subpassLoad(before); }";
    let parts = [
        "layout(binding = 0) uniform sampler2D t_s[2];\nlayout(binding = 2) uniform sampler2D \
            before;",
        "texture(t_s[1], vec2(0.0))",
        "texelFetch(before, ivec2(gl_FragCoord.xy), 0)",
    ];
    assert_has(&written(&from_vulkan(), Stage::Fragment, source), &parts);
}

#[test]
fn two_blocks_of_one_name_are_told_apart() {
    let vertex = "#version 450\nlayout(binding = 0) uniform U { vec4 a; } u; void main() { \
        gl_Position = u.a; }";
    let fragment = "#version 450\nlayout(binding = 1) uniform U { float b; } u; void main() { \
        gl_FragDepth = u.b; }";
    let translation =
        translate(&from_vulkan(), &[(Stage::Vertex, vertex), (Stage::Fragment, fragment)]).unwrap();
    let blocks =
        translation.reflection.uniform_blocks.iter().map(|it| (&*it.output_name, it.binding));
    assert_eq!(Vec::from_iter(blocks), [("U", Some(0)), ("U_fragment", Some(1))]);
}

#[test]
fn a_call_without_a_result_stays_one_where_its_sampler_is_chosen() {
    let text = "precision mediump float; uniform sampler2D s[2]; uniform bool b;
        void g(sampler2D t) { gl_FragColor = texture2D(t, vec2(0)); }
        void main() { for (int i = 0; i < 2; i++) { b ? g(s[i]) : g(s[0]); b, g(s[i]); } }";
    let options = Options { target_version: Some(300), verify: true, ..Options::default() };
    let translation =
        Translator::new(options).unwrap().translate(&[Source::new(Stage::Fragment, text)]).unwrap();
    assert_eq!(translation.text(Stage::Fragment).unwrap().matches("g(s[1]);").count(), 2);
}

#[test]
fn copies_of_a_function_for_other_textures_get_other_names() {
    let source = "#version 450
        layout(binding = 0) uniform sampler s; layout(binding = 1) uniform texture2D a; \
        layout(binding = 2) uniform texture2D b;
        layout(location = 0) out vec4 o;
        vec4 fetch(texture2D t) { return texture(sampler2D(t, s), vec2(0)); }
        void main() { o = fetch(a) - fetch(b); }";
    assert_has(
        &written(&from_vulkan(), Stage::Fragment, source),
        &["o = cf_fetch() - cf_fetch_1();"],
    );
}

#[test]
fn members_are_sorted_by_their_offsets() {
    let source = "#version 450
        layout(binding = 0) buffer B { layout(offset = 8) int a; float b; \
        layout(offset = 0) vec2 c; };
        void main() { b = c.y + float(a); }";
    let parts = [
        "(offset = 0) vec2 c;",
        "(offset = 8) int a;",
        "(offset = 12) float b;",
        "b = c.y + float(a);",
    ];
    assert_has(&written(&from_vulkan(), Stage::Vertex, source), &parts);
}

#[test]
fn an_array_of_descriptors_without_a_size_is_rejected_at_its_index() {
    let source = "#version 450\n#extension GL_EXT_nonuniform_qualifier : require
        layout(binding = 0, r32f) uniform image2D pool[]; layout(location = 0) in int n;
        void main() { gl_Position = imageLoad(pool[n], ivec2(0)); }";
    let report = translate(&from_vulkan(), &[(Stage::Vertex, source)]).unwrap_err();
    assert_has(
        &report,
        &["whose size only the host knows cannot be written in GLSL 4.50", "pool[n]"],
    );
}

#[test]
fn a_block_keeps_its_location_only_where_it_must_or_can() {
    let vertex =
        "#version 450\nlayout(location = 1) out A { vec4 v; }; void main() { v = vec4(1); }";
    let fragment =
        "#version 450\nlayout(location = 1) in A { vec4 v; }; out vec4 o; void main() { o = v; }";
    let fragment_in_410 = |fragment: &str| {
        let stages = [(Stage::Vertex, vertex), (Stage::Fragment, fragment)];
        translate(&writing(Version::gl(410)), &stages).unwrap().outputs[1]
            .code
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert_has(&fragment_in_410(fragment), &["#version 410\n\nin A {"]);
    let renamed = fragment.replace("in A", "in B");
    assert_has(
        &fragment_in_410(&renamed),
        &["GL_ARB_enhanced_layouts", "layout(location = 1) in B {"],
    );
    let by_default = Options { target_version: None, ..writing(Version::gl(410)) };
    let essl = vertex.replace("450", "320 es");
    assert_has(
        &written(&by_default, Stage::Vertex, &essl),
        &["#version 440", "layout(location = 1) out A {"],
    );
}

#[test]
fn a_swizzle_moves_out_of_an_interpolation() {
    let source = "#version 450\nin vec4 v; out float o; void main() { \
        o = interpolateAtSample(v.zyx.x, 1); }";
    assert_has(
        &written(&writing(Version::es(320)), Stage::Fragment, source),
        &["interpolateAtSample(v, 1).zyx.x"],
    );
}

#[test]
fn essl_stores_no_depth_after_early_tests() {
    let source =
        "#version 450\nlayout(early_fragment_tests) in; void main() { gl_FragDepth = 0.5; }";
    let text = written(&writing(Version::es(310)), Stage::Fragment, source);
    assert!(text.contains("early_fragment_tests") && !text.contains("gl_FragDepth"), "{text}");
}
