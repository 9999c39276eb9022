//! What a host that implements OpenGL over another API needs. The drawn tests are in `tests/gpu`.

use chamfer::interface::Reflection;
use chamfer::testing::TransformTest;
use chamfer::transforms::emulation::{drop_frag_depth, pls_to_fetch};
use chamfer::transforms::workarounds::{drop_precisions, rescope_globals};
use chamfer::tree_util::import;
use chamfer::{Extension, Options, Source, Spec, Stage, Target, Translator};

use crate::writer::{assert_has, translate, written};

const TARGETS: [Target; 6] =
    [Target::Essl, Target::Glsl, Target::Spirv, Target::Wgsl, Target::Hlsl, Target::Msl];

fn with(target: Target, passes: &[&str]) -> Options {
    let enable = passes.iter().map(|&name| name.into()).collect();
    Options { target, enable, spec: Some(Spec::Gles), verify: true, ..Options::default() }
}

#[track_caller]
fn reflect(options: &Options, stage: Stage, source: &str) -> Reflection {
    let translation = translate(options, &[(stage, source)]);
    translation.unwrap_or_else(|report| panic!("{:?}: {report}", options.target)).reflection
}

#[track_caller]
fn rejects(options: &Options, stage: Stage, source: &str, reason: &str) {
    let report = translate(options, &[(stage, source)]).expect_err("the shader is rejected");
    assert!(report.contains(reason), "`{reason}` is not in:\n{report}");
}

fn has_uniform(reflection: &Reflection, name: &str) -> bool {
    reflection.uniforms.iter().any(|uniform| uniform.name == name)
}

const PLANES: &str = "#version 300 es
    #extension GL_ANGLE_shader_pixel_local_storage : require
    precision mediump float;
    layout(binding = 1, rgba8) uniform lowp pixelLocalANGLE sum;
    out vec4 color;
    void add(lowp pixelLocalANGLE p) { pixelLocalStoreANGLE(p, pixelLocalLoadANGLE(p) + 0.25); }
    void main() { color = vec4(0.5); add(sum); color.a = 1.0; }";

#[test]
fn every_target_has_a_form_of_planes() {
    for target in TARGETS {
        let reflection = reflect(&with(target, &[]), Stage::Fragment, PLANES);
        let bindings = reflection.pixel_local_planes.iter().map(|plane| plane.binding);
        assert_eq!(Vec::from_iter(bindings), [1]);
        let is_image = !matches!(target, Target::Essl | Target::Wgsl);
        assert_eq!(has_uniform(&reflection, "cf_plane1"), is_image, "{target:?}");

        let reflection = reflect(&with(target, &["pls-to-fetch"]), Stage::Fragment, PLANES);
        let plane = reflection.outputs.iter().find(|output| output.name == "cf_plane1");
        assert_eq!(plane.unwrap().location, Some(6), "{target:?}");
    }
    let kept = written(&with(Target::Essl, &[]), Stage::Fragment, PLANES);
    assert_has(&kept, &["GL_ANGLE_shader_pixel_local_storage", "pixelLocalANGLE sum;"]);
}

#[test]
fn the_interlock_holds_only_the_statements_that_reach_a_plane() {
    let options = with(Target::Glsl, &["pls-native-formats", "pls-interlock"]);
    let parts = [
        "early_fragment_tests",
        "rgba8",
        "color = vec4(0.5);",
        "beginInvocationInterlock",
        "imageLoad(",
        "add",
        "imageStore(",
        "endInvocationInterlock",
        "color.w = 1.0;",
    ];
    assert_has(&written(&options, Stage::Fragment, PLANES), &parts);
}

#[test]
fn a_fetched_plane_needs_an_attachment_that_no_output_has() {
    let source = PLANES.replace("out vec4", "layout(location = 6) out vec4");
    TransformTest::new(Stage::Fragment, pls_to_fetch).rejects(&source, "no attachment");
}

#[test]
fn blending_and_coverage_reach_every_target() {
    let source = "#version 320 es
        precision mediump float;
        layout(blend_support_all_equations) out;
        in vec4 tint; out vec4 color;
        void main() { color = tint; }";
    for target in TARGETS {
        let options = with(target, &["advanced-blend", "alpha-to-coverage"]);
        let reflection = reflect(&options, Stage::Fragment, source);
        for name in ["cf_blendEquation", "cf_blendUnclamped", "cf_coverageSamples"] {
            assert!(has_uniform(&reflection, name), "{target:?} lacks {name}");
        }
    }
}

#[test]
fn the_fix_for_coverage_leaves_shaders_without_a_mask_alone() {
    let options = with(Target::Msl, &["alpha-to-written-mask"]);
    for (mask, is_changed) in [("", false), ("gl_SampleMask[0] = 5;", true)] {
        let source =
            format!("#version 320 es\nout lowp vec4 c; void main() {{ c = vec4(0.5); {mask} }}");
        let reflection = reflect(&options, Stage::Fragment, &source);
        assert_eq!(has_uniform(&reflection, "cf_coverageSamples"), is_changed);
    }
}

const CAPTURED: &str = "#version 300 es
    in vec4 p; out vec2 uv; flat out mediump int id;
    void main() { uv = p.xy; id = -gl_VertexID; gl_Position = p; }";

fn capturing(target: Target, varyings: &str) -> Options {
    let feedback_varyings = varyings.split(',').map(String::from).collect();
    Options { feedback_varyings, ..with(target, &["feedback-to-buffers"]) }
}

#[test]
fn feedback_takes_a_storage_buffer_for_each_of_its_own() {
    for target in TARGETS {
        let options = capturing(target, "uv,gl_SkipComponents1,id,gl_NextBuffer,gl_Position");
        if target == Target::Wgsl {
            rejects(&options, Stage::Vertex, CAPTURED, "vertex shader");
            continue;
        }
        let reflection = reflect(&options, Stage::Vertex, CAPTURED);
        let names = reflection.storage_blocks.iter().map(|block| block.name.to_string());
        assert_eq!(Vec::from_iter(names), ["cf_Feedback0", "cf_Feedback1"], "{target:?}");
    }
}

#[test]
fn feedback_rejects_what_it_cannot_capture() {
    for (varyings, reason) in [
        ("p", "`p`, which is no output"),
        ("uv[0]", "`uv[0]`, which is no output"),
        ("gl_SkipComponents5", "which is no output"),
        (&format!("{}uv", "gl_NextBuffer,".repeat(4)), "at most 4 buffers"),
        (&["uv"; 200].join(","), "`MaxTransformFeedbackInterleavedComponents`"),
    ] {
        rejects(&capturing(Target::Glsl, varyings), Stage::Vertex, CAPTURED, reason);
    }
    let geometry = "#version 320 es
        layout(points) in; layout(points, max_vertices = 1) out;
        out vec2 uv; void main() { uv = vec2(1); EmitVertex(); }";
    rejects(&capturing(Target::Glsl, "uv"), Stage::Geometry, geometry, "only a vertex shader");
}

const YUV: &str = "#version 300 es
    #extension GL_EXT_YUV_target : require
    precision mediump float;
    uniform __samplerExternal2DY2YEXT video;
    layout(yuv) out vec4 color;
    void main() {
        vec3 rgb = yuv_2_rgb(texelFetch(video, ivec2(gl_FragCoord), 0).xyz, itu_601);
        color = vec4(rgb_2_yuv(rgb, itu_709), 1.0);
    }";

#[test]
fn yuv_reaches_every_target_that_has_external_textures() {
    rejects(&with(Target::Glsl, &[]), Stage::Fragment, YUV, "no version of GLSL has it");
    for target in TARGETS.into_iter().filter(|&target| target != Target::Glsl) {
        assert_eq!(reflect(&with(target, &[]), Stage::Fragment, YUV).samplers.len(), 1);
    }
    let parts = ["GL_EXT_YUV_target", "__samplerExternal2DY2YEXT video;", "layout(yuv)"];
    assert_has(&written(&with(Target::Essl, &[]), Stage::Fragment, YUV), &parts);
}

#[test]
fn planes_and_yuv_are_not_imported() {
    let mut translator = Translator::new(with(Target::Essl, &[])).unwrap();
    let mut parse = |text| translator.parse(Source::new(Stage::Fragment, text)).unwrap();
    for library in [PLANES, YUV] {
        let mut shader = parse("#version 300 es\nint unused;");
        let error = import(&mut shader, &parse(library), "main").unwrap_err();
        assert!(error.to_string().contains("pixel local storage or YUV"));
    }
}

#[test]
fn without_their_extensions_the_new_names_are_free() {
    let source = "#version 300 es
        uniform vec3 itu_709; struct yuvCscStandardEXT { vec3 pixelLocalANGLE; };
        vec3 yuv_2_rgb(vec3 c, yuvCscStandardEXT s) { return c * s.pixelLocalANGLE; }
        void main() { gl_Position.xyz = yuv_2_rgb(itu_709, yuvCscStandardEXT(itu_709)); }";
    for target in [Target::Essl, Target::Glsl] {
        let text = written(&with(target, &[]), Stage::Vertex, source);
        assert_has(&text, &["vec3 itu_709;", "yuv_2_rgb(itu_709, "]);
    }
}

#[test]
fn the_small_extensions_of_essl_stay_or_become_the_core_of_glsl() {
    use Stage::{Fragment, Vertex};
    for (extension, stage, text, core) in [
        (
            "GL_ANGLE_texture_multisample",
            Vertex,
            "uniform lowp sampler2DMS s;
            void main() { gl_Position = texelFetch(s, textureSize(s), 1); }",
            "uniform sampler2DMS s;",
        ),
        (
            "GL_APPLE_clip_distance",
            Vertex,
            "out highp float gl_ClipDistance[2];
            void main() { gl_ClipDistance[1] = float(gl_MaxClipDistances); }",
            "gl_ClipDistance[1] = ",
        ),
        (
            "GL_EXT_texture_query_lod",
            Fragment,
            "uniform sampler2D s; out lowp vec2 c;
            void main() { c = textureQueryLOD(s, gl_FragCoord.xy); }",
            "textureQueryLod(s, ",
        ),
    ] {
        let source = format!("#version 300 es\n#extension {extension} : require\n{text}");
        assert_has(&written(&with(Target::Essl, &[]), stage, &source), &[extension]);
        let desktop = Options { target_version: Some(450), ..with(Target::Glsl, &[]) };
        assert_has(&written(&desktop, stage, &source), &[core]);
        let plain = format!("#version 300 es\n{text}");
        assert!(translate(&desktop, &[(stage, &plain)]).is_err(), "{extension}");
    }
    let stream = "#extension GL_NV_EGL_stream_consumer_external : require
        uniform samplerExternalOES s; void main() { gl_Position = texture2D(s, vec2(0)); }";
    assert_has(&written(&with(Target::Essl, &[]), Vertex, stream), &["GL_NV_EGL_stream"]);
}

#[test]
fn a_dropped_depth_is_still_read_back() {
    TransformTest::new(Stage::Fragment, drop_frag_depth)
        .changes_meaning()
        .prelude("#version 330\nout float c;")
        .keeps("void main() { c = 1.0; }")
        .turns(
            "void main() { gl_FragDepth = 0.5; c = gl_FragDepth; }",
            "float depth; void main() { depth = 0.5; c = depth; }",
        );
}

#[test]
fn a_global_moves_only_into_one_function_that_runs_once() {
    TransformTest::new(Stage::Fragment, rescope_globals)
        .prelude("#version 330\nout float c; uniform float u;")
        .turns(
            "float g = 2.0; void f() { g += u; c = g; } void main() { f(); }",
            "void f() { float g = 2.0; g += u; c = g; } void main() { f(); }",
        )
        .keeps("float g = 2.0; void f() { g += u; c = g; } void main() { f(); f(); }")
        .keeps("float g = 2.0; void f() { c = g++; } void main() { while (c < 4.0) f(); }")
        .keeps("float g; void f() { c = g; } void main() { g = u; f(); }");
}

const MEDIUM: &str = "#version 300 es
    precision mediump float;
    uniform vec4 tint; uniform highp float depth; uniform lowp vec2 pair[2];
    out vec4 color;
    void main() { color = tint * depth + pair[1].x; }";

#[test]
fn dropped_precisions_leave_nothing_relaxed() {
    let prelude = "#version 300 es\n";
    TransformTest::new(Stage::Vertex, drop_precisions).prelude(prelude).turns(
        "in lowp vec4 p; mediump vec4 f(mediump vec4 v) { return v; }
        void main() { gl_Position = f(p); }",
        "in highp vec4 p; highp vec4 f(highp vec4 v) { return v; }
        void main() { gl_Position = f(p); }",
    );
    const DECORATE_WITHOUT_OPERAND: u32 = 3 << 16 | 71;
    const RELAXED_PRECISION: u32 = 0;
    let is_relaxed = |passes| {
        let module = translate(&with(Target::Spirv, passes), &[(Stage::Fragment, MEDIUM)]).unwrap();
        let words = module.outputs[0].code.as_words().unwrap();
        words.windows(3).any(|it| it[0] == DECORATE_WITHOUT_OPERAND && it[2] == RELAXED_PRECISION)
    };
    assert!(is_relaxed(&[]) && !is_relaxed(&["drop-precisions"]));
}

#[test]
fn only_scalars_and_vectors_of_low_precision_become_halves() {
    let reflection = reflect(&with(Target::Spirv, &["half-uniforms"]), Stage::Fragment, MEDIUM);
    let types = reflection.uniforms.iter().filter_map(|uniform| uniform.ty.spelling());
    assert_eq!(Vec::from_iter(types), ["f16vec4", "float", "vec2"]);
}

#[test]
fn a_denormal_literal_is_kept() {
    let source = "#version 300 es\nvoid main() { gl_Position = vec4(1e-40); }";
    for target in [Target::Essl, Target::Glsl, Target::Wgsl, Target::Hlsl, Target::Msl] {
        assert_has(&written(&with(target, &[]), Stage::Vertex, source), &["e-4"]);
    }
    let module = translate(&with(Target::Spirv, &[]), &[(Stage::Vertex, source)]).unwrap();
    assert!(module.outputs[0].code.as_words().unwrap().contains(&1e-40_f32.to_bits()));
}

#[test]
fn a_host_can_withhold_rectangle_textures() {
    let offering = Options { spec: Some(Spec::Gl), ..with(Target::Glsl, &[]) };
    let withholding = Options { enable: vec!["no-rectangle-textures".into()], ..offering.clone() };
    for (source, reason) in [
        ("#version 120\n#extension GL_ARB_texture_rectangle : require\n", "not supported"),
        ("#version 120\n#ifndef GL_ARB_texture_rectangle\n#error no macro\n#endif\n", "no macro"),
        ("#version 140\nuniform sampler2DRect s;", "this host has no rectangle textures"),
    ] {
        let source = format!("{source}void main() {{}}");
        written(&offering, Stage::Fragment, &source);
        rejects(&withholding, Stage::Fragment, &source, reason);
    }
}

#[test]
fn a_host_can_let_webgl_disable_an_extension_late() {
    let webgl = |passes| Options {
        spec: Some(Spec::WebGl1),
        extensions: [Extension::EXT_frag_depth].into_iter().collect(),
        ..with(Target::Essl, passes)
    };
    let source = "#extension GL_EXT_frag_depth : enable
        void main() { gl_FragDepthEXT = 0.5; }
        #extension GL_EXT_frag_depth : disable\n";
    rejects(&webgl(&[]), Stage::Fragment, source, "extension");
    written(&webgl(&["allow-late-disable"]), Stage::Fragment, source);
}

#[test]
fn reflection_says_how_the_stages_run() {
    let options = with(Target::Spirv, &[]);
    for (text, expected) in [
        ("void main() {}", [false, false]),
        ("void unused() { discard; } void main() {}", [false, false]),
        ("void main() { if (gl_FrontFacing) discard; }", [true, false]),
        ("out lowp int c; void main() { c = gl_SampleID; }", [false, true]),
        ("sample in lowp float v; out lowp float c; void main() { c = v; }", [false, true]),
    ] {
        let it = reflect(&options, Stage::Fragment, &format!("#version 320 es\n{text}"));
        assert_eq!([it.discards, it.sample_shading], expected, "{text}");
    }
    let compute = "#version 310 es
        layout(local_size_x = 4) in;
        shared float one; shared vec3 points[2];
        void main() { one = points[1].x; }";
    assert_eq!(reflect(&options, Stage::Compute, compute).shared_memory_size, 48);
}
