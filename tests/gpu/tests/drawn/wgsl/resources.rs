//! Buffers, textures, images, inputs and outputs.

use chamfer::interface::SampleType;
use chamfer::{Api, Options, Source, Stage, Translator};
use wgpu::naga::TypeInner;

use super::{FRAGMENT, Outcome, compute, for_browsers, for_wgpu, fragment, shader, translate};

#[test]
fn blocks_keep_their_offsets() {
    for (kind, wanted) in [
        ("std140, binding = 0) uniform", [0, 16, 64, 96, 144, 176]),
        ("std430, binding = 0) buffer", [0, 4, 16, 32, 56, 64]),
        ("scalar, binding = 0) buffer", [0, 4, 16, 32, 56, 64]),
    ] {
        let text = format!(
            "#extension GL_EXT_scalar_block_layout : require\n{FRAGMENT} struct S {{ float f; }};
            layout({kind} Block {{
                bool on; float weights[3]; mat2 turn; layout(row_major) mat2x3 rows; S s[2];
                vec3 last;
            }} b;
            void main() {{ color = vec4(b.last, b.weights[int(v.x)]); }}"
        );
        shader(for_browsers(), Stage::Fragment, &text).has(&["struct Block {"]);
        let text = format!("#version 460\n{text}");
        let mut translator = Translator::new(for_browsers()).unwrap();
        let program = translator.translate_to_naga(&[Source::new(Stage::Fragment, &text)]).unwrap();
        let mut types = program.modules[0].1.types.iter();
        let (_, block) = types.find(|(_, ty)| ty.name.as_deref() == Some("Block")).unwrap();
        let TypeInner::Struct { members, .. } = &block.inner else { panic!("{block:?}") };
        assert_eq!(Vec::from_iter(members.iter().map(|member| member.offset)), wanted);
    }
}

#[test]
fn push_constants_have_no_arrays() {
    fragment(
        "layout(push_constant) uniform P { layout(offset = 32) vec4 a[2]; } p;
        void main() { color = p.a[int(v.x)]; }",
    )
    .has(&["element_0: vec4f, element_1: vec4f,", "@size(32) padding: u32, a: Elements,"]);
}

#[test]
fn blocks_that_share_a_binding_are_views_of_its_words() {
    compute(
        "layout(binding = 0) readonly buffer Scalars { float one[]; };
        layout(binding = 0) buffer Vectors { vec4 four[]; };
        void main() { four[1].y = one[2]; }",
    )
    .has(&["words: array<u32>", "read_write", ".words[5u] =", ".words[2u]"]);
    compute(
        "layout(binding = 0, r32f) uniform image2D a; layout(binding = 0, r32i) uniform iimage2D b;
        void main() { imageStore(a, ivec2(0), vec4(imageLoad(b, ivec2(0)))); }",
    )
    .is_refused("share binding 0 of group 0");
}

#[test]
fn only_the_targets_of_atomic_functions_are_atomic() {
    compute(
        "struct S { uint hits; uint other; }; layout(binding = 0) buffer B { S s[]; };
        shared ivec2 pair;
        void main() {
            S copy = s[1]; s[0].other = atomicCompSwap(s[0].hits, 1u, copy.hits);
            atomicAdd(pair.y, 1);
        }",
    )
    .has(&[
        "hits: atomic<u32>, other: u32,",
        "pair: array<atomic<i32>, 2>",
        "atomicLoad(",
        "loop {",
        "atomicCompareExchangeWeak",
    ]);
}

#[test]
fn access_modes_come_from_use_and_reflection_has_them() {
    let outcome = compute(
        "layout(binding = 0) buffer Read { float a; };
        layout(binding = 1) buffer Written { float b; };
        layout(binding = 2, rgba8) uniform image2D read;
        layout(binding = 3, rgba8) uniform image2D written;
        layout(binding = 4, r32f) uniform image2D both;
        void put(writeonly image2D to) { imageStore(to, ivec2(0), imageLoad(read, ivec2(0))); }
        void main() { b = a; put(written);
        imageStore(both, ivec2(0), imageLoad(both, ivec2(1))); }",
    );
    for piece in ["<rgba8unorm, read>", "<rgba8unorm, write>", "<r32float, read_write>"] {
        outcome.has(&[piece]);
    }
    outcome.has(&["@binding(0) var<storage, read>", "@binding(1) var<storage, read_write>"]);
    let reflection = &outcome.translation().reflection;
    let blocks = reflection.storage_blocks.iter().map(|block| block.qualifiers);
    let all = blocks.chain(reflection.images.iter().map(|image| image.qualifiers));
    let keywords = Vec::from_iter(all.map(|qualifiers| String::from_iter(qualifiers.keywords())));
    assert_eq!(keywords, ["readonly", "", "readonly", "writeonly", ""]);
}

#[test]
fn reflection_says_which_images_are_atomic() {
    let text = "layout(binding = 0, r32i) uniform iimage2D a;
    layout(binding = 1, r32i) uniform iimage2D b;
        void main() { imageAtomicAdd(a, ivec2(0), imageLoad(b, ivec2(0)).x); }";
    let outcome = shader(for_wgpu(), Stage::Compute, text);
    let images = &outcome.has(&["<r32sint, atomic>"]).translation().reflection.images;
    assert_eq!([images[0].atomic, images[1].atomic], [true, false]);
}

#[test]
fn a_vertex_shader_only_reads_unless_it_is_for_wgpu() {
    let resources =
        "layout(binding = 0) buffer B { vec4 p; }; layout(binding = 1, r32f) uniform image2D h;";
    let with = |options, body| {
        shader(options, Stage::Vertex, &format!("{resources} void main() {{ {body} }}"))
    };
    with(for_browsers(), "gl_Position = p + imageLoad(h, ivec2(0));").lacks("read_write");
    for body in ["p = vec4(1);", "imageStore(h, ivec2(0), vec4(1));"] {
        with(for_browsers(), body).is_refused("--target-env wgpu");
        with(for_wgpu(), body).has(&["write>"]);
    }
}

#[test]
fn float_atomics_are_only_for_wgpu() {
    let text = "#extension GL_EXT_shader_atomic_float : require
        layout(binding = 0) buffer B { float x; }; void main() { atomicAdd(x, 1.0); }";
    compute(text).is_refused("--target-env wgpu");
    shader(for_wgpu(), Stage::Compute, text).has(&["atomic<f32>"]);
}

#[test]
fn a_depth_texture_may_be_compared_and_read() {
    let outcome = fragment(
        "layout(binding = 0) uniform texture2D depth; layout(binding = 1) uniform sampler compare;
        layout(binding = 2) uniform samplerShadow nearest;
        float blocker(texture2D t) {
            return textureLod(sampler2D(t, nearest), v.xy, 0.0).r
                + textureGather(sampler2D(t, nearest), v.xy).y
                + texelFetch(sampler2D(t, nearest), ivec2(v), 0).r;
        }
        void main() {
            color.x = texture(sampler2DShadow(depth, compare), v.xyz) + blocker(depth);
        }",
    );
    outcome.has(&["depth: texture_depth_2d;", "compare: sampler_comparison;", "nearest: sampler;"]);
    let kinds = outcome.translation().reflection.samplers.iter().map(|it| it.sample_type);
    assert_eq!(Vec::from_iter(kinds), [Some(SampleType::Depth), Some(SampleType::Depth), None]);
}

#[track_caller]
fn lookup(options: Options, ty: &str, call: &str) -> Outcome {
    let text = format!(
        "{FRAGMENT} layout(binding = 0) uniform {ty} s; void main() {{ color = vec4({call}); }}"
    );
    shader(options, Stage::Fragment, &text)
}

#[test]
fn lookups_are_taken_apart() {
    for (ty, call, piece) in [
        (
            "sampler2DArrayShadow",
            "texture(s, v)",
            "textureSampleCompare(s, s_sampler, v.xy, i32(round(v.z)), v.w)",
        ),
        ("sampler2DShadow", "textureLod(s, v.xyz, 0.0)", "CompareLevel(s, s_sampler, v.xy, v.z)"),
        ("sampler2D", "textureProj(s, v.xyz)", "textureSample(s, s_sampler, v.xy / v.z)"),
        ("sampler1D", "textureLodOffset(s, v.x, v.y, 2)", "vec2(v.x, 0.5), v.y, vec2(2, 0))"),
        ("usampler2D", "texture(s, v.xy)", "textureGather(3, s, s_sampler, "),
        ("isampler2D", "textureLod(s, v.xy, 2.0)", "textureNumLevels(s)"),
        ("sampler2DMS", "texelFetch(s, ivec2(v), 3)", "textureLoad(s, vec2i(v.xy), 3)"),
        ("sampler2DArray", "textureSize(s, 1), 0", "textureNumLayers(s)"),
    ] {
        lookup(for_browsers(), ty, call).has(&[piece]);
    }
}

#[test]
fn a_shadow_map_at_another_level_needs_a_pass() {
    for call in ["textureLod(s, v.xyz, v.w)", "textureGrad(s, v.xyz, v.xy, v.zw)"] {
        lookup(for_browsers(), "sampler2DShadow", call).is_refused("--enable shadow-level-zero");
        let enable = vec!["shadow-level-zero".into()];
        lookup(Options { enable, ..for_browsers() }, "sampler2DShadow", call)
            .has(&["textureSampleCompareLevel(s, s_sampler, v.xy, v.z)"]);
    }
}

#[test]
fn a_computed_index_chooses_among_split_resources() {
    fragment(
        "layout(binding = 0) uniform texture2D t; layout(binding = 1) uniform sampler s[2];
        void main() { color = texture(sampler2D(t, s[int(v.x)]), v.xy); }",
    )
    .has(&["case 0 {", "textureSample(t, s_0, ", "default {", "textureSample(t, s_1, "]);
}

#[test]
fn aggregates_cross_between_stages_location_by_location() {
    let text = "layout(location = 1) in mat2 m;
        layout(location = 3) out Block { flat int i; vec2 a[2]; } o;
        layout(location = 0) out vec2 low; layout(location = 0, component = 3) out float high;
        void main() { o.i = gl_VertexIndex; o.a = vec2[](m[0], m[1]); low = m[0]; high = 1.0; }";
    shader(for_browsers(), Stage::Vertex, text).has(&[
        "@location(3) @interpolate(flat) o_i: i32, @location(0) low_1: vec4f,",
        "@location(4) o_a_0: vec2f, @location(5) o_a_1: vec2f,",
        "@location(1) m_0: vec2f, @location(2) m_1: vec2f",
    ]);
}

#[test]
fn clip_distances_and_builtins_count_among_the_locations() {
    let locations = |count: usize, distance: &str, builtin: &str| {
        let vertex = format!("out vec2 v[{count}]; void main() {{ v[0] = vec2(1); {distance} }}");
        let fragment =
            format!("in vec2 v[{count}]; out vec2 c; void main() {{ c = v[0] + {builtin}; }}");
        let options = Options { api: Some(Api::OpenGl), ..for_browsers() };
        let program = translate(options, &[(Stage::Vertex, &vertex), (Stage::Fragment, &fragment)]);
        program.unwrap().text(Stage::Vertex).unwrap().matches("@location").count()
    };
    assert_eq!(locations(16, "", "0.0"), 16);
    assert_eq!(locations(16, "gl_ClipDistance[0] = 1.0;", "0.0"), 8);
    assert_eq!(locations(15, "gl_ClipDistance[3] = 1.0;", "float(gl_FrontFacing)"), 15);
    assert_eq!(locations(15, "gl_ClipDistance[4] = 1.0;", "0.0"), 8);
    assert_eq!(locations(16, "", "float(gl_FrontFacing)"), 8);
}

#[test]
fn hardening_gives_zero_for_a_texel_out_of_range() {
    let text = format!(
        "{FRAGMENT} layout(binding = 0) uniform sampler2D map;
        void main() {{ color = texelFetch(map, ivec2(v.xy), int(v.z)); }}"
    );
    let with = |harden| shader(Options { harden, ..for_browsers() }, Stage::Fragment, &text);
    with(true).has(&["< u32(i32(textureNumLevels(map)))", "textureDimensions(map"]);
    with(false).lacks("textureDimensions");
}
