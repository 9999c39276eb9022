//! Which API a source is taken to be for, and how its conventions survive under another.

use chamfer::interface::ProvokingVertex;
use chamfer::{Api, Options, Source, Stage, Target, Translation, Translator};

const POSITION: &str = "layout(location = 0) in vec4 p; void main() { gl_Position = p; }";

#[track_caller]
fn translate(options: Options, version: &str, stages: &[(Stage, &str)]) -> Translation {
    let texts =
        Vec::from_iter(stages.iter().map(|(_, text)| format!("#version {version}\n{text}")));
    let sources = Vec::from_iter(
        stages.iter().zip(&texts).map(|(&(stage, _), text)| Source::new(stage, text)),
    );
    let mut translator = Translator::new(Options { verify: true, ..options }).unwrap();
    translator.translate(&sources).unwrap_or_else(|report| panic!("{report}"))
}

fn to(target: Target) -> Options {
    Options { target, ..Options::default() }
}

/// The API under which the program gives what it gives when none is named, and the warnings.
#[track_caller]
fn api_of(target: Target, version: &str, stages: &[(Stage, &str)]) -> (Api, String) {
    let guessed = translate(to(target), version, stages);
    let texts =
        Vec::from_iter(stages.iter().map(|(_, text)| format!("#version {version}\n{text}")));
    let sources = Vec::from_iter(
        stages.iter().zip(&texts).map(|(&(stage, _), text)| Source::new(stage, text)),
    );
    let gives_the_same = |&api: &Api| {
        let stated =
            Translator::new(Options { api: Some(api), ..to(target) }).unwrap().translate(&sources);
        stated.is_ok_and(|stated| stated.outputs == guessed.outputs)
    };
    let [api] = Vec::from_iter([Api::OpenGl, Api::Vulkan].into_iter().filter(gives_the_same))[..]
    else {
        panic!("the output does not tell the API")
    };
    (api, guessed.warnings.to_string())
}

#[test]
fn any_stage_may_tell_the_api() {
    let fragment = |declarations: &str| {
        format!("{declarations} layout(location = 0) out vec4 c; void main() {{ c = vec4(t); }}")
    };
    for (version, declarations, api) in [
        ("450", "uniform float t;", Api::OpenGl),
        ("450", "layout(shared) uniform B { float t; };", Api::OpenGl),
        ("450", "layout(set = 1, binding = 0) uniform B { float t; };", Api::Vulkan),
        ("450", "layout(constant_id = 0) const float t = 1.0;", Api::Vulkan),
        ("420", "layout(push_constant) uniform B { float t; };", Api::Vulkan),
        ("420", "const float t = 1.0;", Api::OpenGl),
    ] {
        let stages = [(Stage::Vertex, POSITION), (Stage::Fragment, &fragment(declarations))];
        assert_eq!(api_of(Target::Spirv, version, &stages), (api, String::new()), "{declarations}");
    }
}

#[test]
fn the_macro_vulkan_follows_the_other_stages() {
    let vertex = format!("#ifdef VULKAN\nlayout(location = 1) in vec4 extra;\n#endif\n{POSITION}");
    let fragment = "uniform vec4 tint; out vec4 c; void main() { c = tint; }";
    let options = Options { disable: vec!["drop-inactive-interface".into()], ..to(Target::Spirv) };
    let translation =
        translate(options, "450", &[(Stage::Vertex, &vertex), (Stage::Fragment, fragment)]);
    assert_eq!(translation.reflection.attributes.len(), 1);
}

#[test]
fn a_guess_that_matters_gets_a_warning() {
    let samplers = "layout(binding = 0) uniform sampler2D a[4];
        layout(binding = 1) uniform sampler2D b;
        layout(location = 0) out vec4 c;
        void main() { c = texture(a[1], vec2(0)) + texture(b, vec2(0)); }";
    let floats = "layout(binding = 0) buffer B { float x[]; }; void main() { x[1] = 1.0; }";
    for (target, version, stage, text, api, what) in [
        (Target::Spirv, "450", Stage::Vertex, POSITION, Api::Vulkan, "the range of depth"),
        (Target::Spirv, "310 es", Stage::Vertex, POSITION, Api::Vulkan, "the range of depth"),
        (Target::Glsl, "450", Stage::Fragment, samplers, Api::OpenGl, "this binding"),
        (Target::Spirv, "450", Stage::Compute, floats, Api::Vulkan, "the layout of this block"),
    ] {
        let (found, warnings) = api_of(target, version, &[(stage, text)]);
        assert_eq!(found, api);
        assert!(warnings.contains(what) && warnings.contains("--api"), "{warnings}");
    }
}

#[test]
fn a_guess_that_does_not_matter_gets_none() {
    for (target, stage, text) in [
        (Target::Glsl, Stage::Vertex, POSITION),
        (
            Target::Spirv,
            Stage::Fragment,
            "layout(location = 0) out vec4 c; void main() { c = gl_FragCoord; }",
        ),
        (
            Target::Spirv,
            Stage::Compute,
            "layout(binding = 0) buffer B { vec4 x[]; }; void main() { x[1].x = 1.0; }",
        ),
        (
            Target::Spirv,
            Stage::Compute,
            "layout(std430, binding = 0) buffer B { int x[]; }; void main() { x[1] = 1; }",
        ),
    ] {
        assert_eq!(
            translate(to(target), "450", &[(stage, text)]).warnings.to_string(),
            "",
            "{text}"
        );
    }
}

#[test]
fn the_render_area_is_added_only_where_it_is_needed_and_moves_no_binding() {
    let reflect = |options: Options, color: &str| {
        let text = format!(
            "uniform sampler2D map; out vec4 c; void main() {{ c = texture(map, vec2({color})); }}"
        );
        translate(options, "330", &[(Stage::Fragment, &text)]).reflection
    };
    for target in [Target::Wgsl, Target::Hlsl, Target::Msl] {
        let without = reflect(to(target), "gl_FragCoord.xz");
        let with = reflect(to(target), "gl_FragCoord.xy");
        assert_eq!((without.host.render_area, &without.default_block), (false, &None));
        assert!(with.host.render_area && with.name_map().contains_key("cf_renderArea"));
        assert_eq!(with.samplers, without.samplers);
        assert!(with.metal_slots.starts_with(&without.metal_slots));

        let flipping = Options { enable: vec!["flip-and-rotate-position".into()], ..to(target) };
        assert!(!reflect(flipping, "gl_FragCoord.xy").host.render_area);
    }
    assert!(!reflect(to(Target::Spirv), "gl_FragCoord.xy").host.render_area);
}

#[test]
fn a_coordinate_that_counts_from_the_top_needs_the_render_area_in_spirv() {
    let text = "layout(origin_upper_left) in vec4 gl_FragCoord; out vec4 c; \
        void main() { c = gl_FragCoord; }";
    assert!(
        translate(to(Target::Spirv), "330", &[(Stage::Fragment, text)]).reflection.host.render_area
    );
}

#[test]
fn vulkans_winding_is_swapped_for_opengl() {
    let text = "layout(quads, cw) in; void main() { gl_Position = vec4(gl_TessCoord, 1); }";
    for (api, winding) in [(Api::Vulkan, " ccw"), (Api::OpenGl, " cw")] {
        let options = Options { api: Some(api), ..to(Target::Glsl) };
        let translation = translate(options, "450", &[(Stage::TessEvaluation, text)]);
        assert!(translation.text(Stage::TessEvaluation).unwrap().contains(winding), "{api:?}");
    }
}

#[test]
fn the_provoking_vertex_is_named_where_the_apis_differ() {
    let text = "layout(location = 0) flat in int n; layout(location = 0) out vec4 c; \
        void main() { c = vec4(n); }";
    for (api, target, expected) in [
        (Api::OpenGl, Target::Spirv, Some(ProvokingVertex::Last)),
        (Api::Vulkan, Target::Glsl, Some(ProvokingVertex::First)),
        (Api::OpenGl, Target::Glsl, None),
        (Api::Vulkan, Target::Spirv, None),
    ] {
        let translation =
            translate(Options { api: Some(api), ..to(target) }, "450", &[(Stage::Fragment, text)]);
        assert_eq!(translation.reflection.host.provoking_vertex, expected);
    }
}

#[test]
fn a_lost_broadcast_is_reflected_and_can_be_restored() {
    let stages = [(Stage::Fragment, "void main() { gl_FragColor = vec4(0.5); }")];
    let modern = Options { target_version: Some(330), ..to(Target::Glsl) };
    assert!(translate(modern.clone(), "120", &stages).reflection.host.broadcast_color);
    assert!(translate(to(Target::Spirv), "120", &stages).reflection.host.broadcast_color);
    assert!(!translate(to(Target::Glsl), "120", &stages).reflection.host.broadcast_color);
    assert!(!translate(modern.clone(), "100", &stages).reflection.host.broadcast_color);

    let restored = translate(
        Options { enable: vec!["broadcast-frag-color".into()], ..modern },
        "120",
        &stages,
    );
    assert_eq!(
        (restored.reflection.host.broadcast_color, restored.reflection.outputs[0].array_size),
        (false, 8)
    );
}

#[test]
fn the_default_block_comes_with_its_initial_values() {
    let text = "uniform float a; uniform bool on = true; uniform mat2 m = mat2(1, 2, 3, 4);
        uniform int n[2] = int[](-1, 7);
        out vec4 c; void main() { c = vec4(m[n[0]], a, on); }";
    let reflection = translate(to(Target::Spirv), "330", &[(Stage::Fragment, text)]).reflection;
    let bytes = reflection.default_block_bytes();
    let words =
        Vec::from_iter(bytes.chunks(4).map(|word| u32::from_le_bytes(word.try_into().unwrap())));
    let [one, two, three, four] = [1.0_f32, 2.0, 3.0, 4.0].map(f32::to_bits);
    assert!(reflection.host.initial_values);
    assert_eq!(
        words,
        [0, 1, 0, 0, one, two, 0, 0, three, four, 0, 0, u32::MAX, 0, 0, 0, 7, 0, 0, 0]
    );
}

#[test]
fn a_uniform_that_hides_a_built_in_keeps_its_name() {
    let text = "uniform float step; in float length; out vec4 c; \
        void main() { c = vec4(step, length, 0, 1); }";
    let desktop = translate(to(Target::Glsl), "330", &[(Stage::Fragment, text)]);
    assert_eq!(
        (desktop.reflection.name_map()["step"], desktop.reflection.name_map()["length"]),
        ("step", "length")
    );
    // From ESSL 3.00 on, nothing outside functions may have such a name.
    let es = translate(to(Target::Essl), "330", &[(Stage::Fragment, text)]);
    assert_eq!(es.reflection.name_map()["step"], "_ustep");
}

#[test]
fn a_hidden_built_in_is_reached_through_an_earlier_function() {
    let text = "uniform float clamp; void main() { gl_FragDepth = clamp; }";
    let options = Options { enable: vec!["clamp-frag-depth".into()], ..to(Target::Glsl) };
    let translation = translate(options, "330", &[(Stage::Fragment, text)]);
    let output = translation.text(Stage::Fragment).unwrap();
    assert!(
        output.find("return clamp(").unwrap() < output.find("uniform float clamp;").unwrap(),
        "{output}"
    );
    Translator::new(Options::default())
        .unwrap()
        .check(&[Source::new(Stage::Fragment, output)])
        .unwrap();
}
