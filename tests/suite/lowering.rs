//! The lowering for Vulkan-like targets, and the places that reflection reports for it.

use chamfer::dialect::Stage::{self, Compute, Fragment, Geometry, Vertex};
use chamfer::interface::{Reflection, Resource, SampleType, Slot};
use chamfer::pipeline::{Bindings, ChosenBinding};
use chamfer::testing::TransformTest;
use chamfer::transforms::lowering::*;
use chamfer::tree::Shader;
use chamfer::tree_util::to_glsl;
use chamfer::{Api, Options, Source, Target, Translator};
use proptest::prelude::*;

fn for_opengl(target: Target) -> Options {
    Options { target, api: Some(Api::OpenGl), verify: true, ..Options::default() }
}

/// The reflection, and the lowered stages as GLSL on one line.
fn try_lower(options: Options, stages: &[(Stage, &str)]) -> Result<(Reflection, String), String> {
    let mut translator = Translator::new(options).unwrap();
    let mut parse = |&(stage, text): &(Stage, &str)| {
        let main = if text.contains("main(") { "" } else { "void main() {}" };
        translator.parse(Source::new(stage, &format!("#version 460\n{text}\n{main}"))).unwrap()
    };
    let mut shaders = Vec::from_iter(stages.iter().map(&mut parse));
    let translation =
        translator.translate_parsed(&mut shaders).map_err(|report| report.info_log())?;
    let texts = String::from_iter(shaders.iter().map(|shader| to_glsl(shader, Shader::ROOT)));
    Ok((translation.reflection, Vec::from_iter(texts.split_whitespace()).join(" ")))
}

#[track_caller]
fn reflect(options: Options, stages: &[(Stage, &str)]) -> Reflection {
    try_lower(options, stages).unwrap().0
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "`{part}` is not in:\n{text}"));
}

/// `name=group:binding`, then `@first_element`, the bindings of the elements, and `+` that of the
/// sampler.
fn bindings(reflection: &Reflection) -> String {
    let list = |elements: &[u32]| {
        if elements.is_empty() { String::new() } else { format!("{elements:?}") }
    };
    let opaque = |it: &Resource| {
        let first =
            if it.first_element == 0 { String::new() } else { format!("@{}", it.first_element) };
        let sampler =
            it.sampler.map_or(String::new(), |it| format!("+{}:{}", it.group, it.binding));
        let group = it.group.unwrap();
        let binding = it.binding.unwrap();
        format!("{}={group}:{binding}{first}{}{sampler}", it.name, list(&it.element_bindings))
    };
    let default =
        reflection.default_block.iter().map(|it| format!("default={}:{}", it.group, it.binding));
    let blocks = reflection.uniform_blocks.iter().chain(&reflection.storage_blocks);
    let blocks = blocks.map(|it| {
        format!(
            "{}={}:{}{}",
            it.name,
            it.group.unwrap(),
            it.binding.unwrap(),
            list(&it.element_bindings)
        )
    });
    let opaques =
        reflection.samplers.iter().chain(&reflection.images).chain(&reflection.atomic_counters);
    Vec::from_iter(default.chain(blocks).chain(opaques.map(opaque))).join(" ")
}

fn locations(reflection: &Reflection, stage: Stage) -> String {
    let ports = reflection.attributes.iter().chain(&reflection.varyings).chain(&reflection.outputs);
    let ports = ports
        .filter(|it| it.stage == stage)
        .map(|it| format!("{}={}", it.name, it.location.unwrap()));
    Vec::from_iter(ports).join(" ")
}

fn transform<'a>(
    stage: Stage,
    run: fn(&mut Shader) -> chamfer::diagnostic::Result<()>,
) -> TransformTest<'a> {
    TransformTest::new(stage, run).options(for_opengl(Target::Glsl))
}

#[test]
fn all_stages_share_one_block_of_uniforms() {
    let vertex = "uniform float scale; uniform mat3 turn; uniform vec2 unused;
        void main() { gl_Position = vec4(turn[0], scale); }";
    let fragment =
        "struct Light { vec3 color; sampler2D map; bool on[2]; }; uniform Light lights[2];
        uniform float scale; out vec4 color; void main() { color = vec4(lights[1].color, scale); }";
    let (reflection, text) =
        try_lower(for_opengl(Target::Spirv), &[(Vertex, vertex), (Fragment, fragment)]).unwrap();
    let placed = reflection.uniforms.iter().filter(|it| !it.ty.is_opaque());
    let placed = placed.map(|it| {
        format!("{}@{}+{}/{}", it.name, it.offset.unwrap(), it.array_stride, it.matrix_stride)
    });
    assert_eq!(
        Vec::from_iter(placed).join(" "),
        "scale@0+0/0 turn@16+0/16 lights[0].color@64+0/0 lights[0].on[0]@80+16/0 \
         lights[1].color@112+0/0 lights[1].on[0]@128+16/0"
    );
    assert_eq!(reflection.default_block.unwrap().size, 160);
    assert_has(&text, &["layout(offset = 0) float scale; layout(offset = 64) Light lights[2];"]);
}

#[test]
fn initialisers_are_left_to_the_host() {
    let vertex =
        "struct S { bool on; mat2 m; }; uniform S s = S(true, mat2(1, 2, 3, 4)); uniform int n[2];";
    let fragment = "uniform int n[2] = int[](-1, 7);";
    let reflection = reflect(for_opengl(Target::Spirv), &[(Vertex, vertex), (Fragment, fragment)]);
    let values = Vec::from_iter(reflection.uniforms.iter().map(|it| &it.initial_value[..]));
    assert_eq!(values, [&[1.0][..], &[1.0, 2.0, 3.0, 4.0], &[-1.0, 7.0]]);
}

#[test]
fn locations_go_around_stated_ones_and_varyings_by_name() {
    let vertex = "in mat3 m; layout(location = 1) in vec4 p; in float f; in vec4 unused;
        out vec2 z; out mat2 a; layout(location = 2) out float fixed_; out float unread;
        void main() { z = p.xy; a = mat2(m); fixed_ = unread = f; }";
    let fragment = "in mat2 a; in vec2 z; layout(location = 2) in float other; in vec4 unwritten;
        out vec4 second[2]; layout(location = 0) out vec4 first; \
            void main() { first = vec4(a * z, other, 1); }";
    let reflection = reflect(for_opengl(Target::Spirv), &[(Vertex, vertex), (Fragment, fragment)]);
    assert_eq!(locations(&reflection, Vertex), "m=2 p=1 f=0 z=3 a=0 fixed_=2");
    assert_eq!(locations(&reflection, Fragment), "a=0 z=3 other=2 second[0]=1 first=0");
}

#[test]
fn stages_that_are_translated_apart_agree() {
    let vertex = reflect(
        for_opengl(Target::Spirv),
        &[(Vertex, "out vec2 uv; out mat3 basis; out float fog;")],
    );
    let fragment = reflect(
        for_opengl(Target::Spirv),
        &[(Fragment, "in float fog; in vec2 uv; in mat3 basis;")],
    );
    assert_eq!(locations(&vertex, Vertex), "uv=4 basis=0 fog=3");
    assert_eq!(locations(&fragment, Fragment), "fog=3 uv=4 basis=0");
}

const RESOURCES: &str = "uniform float k; uniform Free { vec4 a; } free[2]; \
    layout(binding = 0) uniform Stated { vec4 b; };
    layout(binding = 0) uniform sampler2D map; struct S { sampler2D t[2]; }; uniform S s[2]; \
        out vec4 color;
    void main() { color = k * free[1].a * b * texture(map, vec2(0)) * texture(s[1].t[1], vec2(0)); \
        }";

#[test]
fn stated_bindings_are_kept_and_never_met() {
    assert_eq!(
        bindings(&reflect(for_opengl(Target::Spirv), &[(Fragment, RESOURCES)])),
        "default=0:1 Free=0:2 Stated=0:0 map=1:0 s[0].t[0]=0:3 s[1].t[0]=0:3@2"
    );
}

#[test]
fn users_choose_bindings() {
    let choice = |name: &str, group, binding| {
        (name.into(), ChosenBinding { slot: Slot { group, binding }, sampler: None })
    };
    let chosen =
        [choice(Bindings::DEFAULT_BLOCK, 3, 7), choice("s.t", 2, 0), choice("absent", 0, 0)];
    let mut options = Options {
        bindings: Bindings { group: 1, chosen: chosen.into() },
        ..for_opengl(Target::Spirv)
    };
    assert_eq!(
        bindings(&reflect(options.clone(), &[(Fragment, RESOURCES)])),
        "default=3:7 Free=1:1 Stated=1:0 map=3:0 s[0].t[0]=2:0 s[1].t[0]=2:0@2"
    );
    options.bindings.chosen.extend([choice("map", 2, 0)]);
    assert_has(
        &try_lower(options, &[(Fragment, RESOURCES)]).unwrap_err(),
        &["`s.t` cannot have binding 0 of group 2"],
    );
}

#[test]
fn vulkans_interface_is_untouched() {
    let fragment = "layout(set = 2, binding = 5) uniform sampler2D unused[3]; \
        layout(binding = 1) uniform U { vec4 v; };
        layout(location = 4) in vec2 idle; layout(location = 0) out vec4 color; \
            void main() { color = v; }";
    let reflection =
        reflect(Options { api: None, ..for_opengl(Target::Spirv) }, &[(Fragment, fragment)]);
    assert_eq!(bindings(&reflection), "U=0:1 unused[0]=2:5");
    assert_eq!(locations(&reflection, Fragment), "idle=4 color=0");
}

mod split {
    use super::*;

    #[test]
    fn each_element_and_each_sampler_gets_a_binding() {
        assert_eq!(
            bindings(&reflect(for_opengl(Target::Wgsl), &[(Fragment, RESOURCES)])),
            "default=0:1 Free=0:2[2, 3] Stated=0:0 map=1:0+1:100 s[0].t[0]=0:4[4, 5]+0:8 \
             s[1].t[0]=0:6[6, 7]+0:10"
        );
    }

    #[test]
    fn vulkans_arrays_grow_around_their_neighbours() {
        let fragment = "layout(binding = 1) uniform sampler2D maps[3]; \
            layout(binding = 2) uniform sampler2D next;
            layout(binding = 102) uniform U { vec4 v; };";
        assert_eq!(
            bindings(&reflect(
                Options { api: None, ..for_opengl(Target::Wgsl) },
                &[(Fragment, fragment)]
            )),
            "U=0:102 maps[0]=0:1[1, 200, 201]+0:202 next=0:2+0:103"
        );
    }

    #[test]
    fn textures_say_how_they_are_sampled() {
        let fragment = "layout(binding = 0) uniform sampler2D sampled; \
            layout(binding = 1) uniform sampler2D fetched;
            layout(binding = 2) uniform usampler2D whole; \
                layout(binding = 3) uniform texture2D compared;
            layout(binding = 4) uniform samplerShadow comparing; \
                layout(location = 0) out vec4 color;
            vec4 fetch(sampler2D map) { return texelFetch(map, textureSize(map, 0) - 1, 0); }
            void main() {
                color = texture(sampled, vec2(0)) + fetch(fetched) + vec4(texelFetch(whole, \
                    ivec2(0), 0));
                color *= texture(sampler2DShadow(compared, comparing), vec3(0));
            }";
        let reflection =
            reflect(Options { api: None, ..for_opengl(Target::Wgsl) }, &[(Fragment, fragment)]);
        let found = Vec::from_iter(
            reflection.samplers.iter().filter_map(|it| Some((it.sample_type?, it.filtered))),
        );
        use SampleType::*;
        assert_eq!(
            found,
            [(Float, true), (Float, false), (Uint, false), (Depth, true), (Depth, false)]
        );
    }

    #[test]
    fn varyings_are_packed_only_past_sixteen_locations() {
        let count = |length: u32| {
            let vertex =
                format!("out float v[{length}]; flat out int n; void main() {{ v[0] = n = 1; }}");
            let fragment = format!(
                "in float v[{length}]; flat in int n; out vec4 c; void main() {{ c = vec4(v[n]); }}"
            );
            let reflection =
                reflect(for_opengl(Target::Wgsl), &[(Vertex, &vertex), (Fragment, &fragment)]);
            reflection
                .varyings
                .iter()
                .filter(|it| it.is_output)
                .map(|it| it.array_size)
                .sum::<u32>()
        };
        assert_eq!([count(15), count(16), count(60)], [16, 5, 16]);
    }

    #[test]
    fn a_buffer_that_no_stage_writes_is_read_only() {
        let vertex = "buffer Both { vec4 both; }; void main() { gl_Position = both; }";
        let fragment = "buffer Both { vec4 both; }; buffer Own { vec4 own; }; \
            buffer Stated { readonly vec4 stated; };
            out vec4 c; void main() { c = both + own++ + stated; }";
        let reflection =
            reflect(for_opengl(Target::Wgsl), &[(Vertex, vertex), (Fragment, fragment)]);
        let is_read_only =
            reflection.storage_blocks.iter().map(|it| it.qualifiers.keywords().eq(["readonly"]));
        assert_eq!(Vec::from_iter(is_read_only), [true, false, true]);
    }

    #[test]
    fn the_fragment_shader_decides_the_interpolation() {
        let fragment =
            "flat in int n; centroid in float f; out vec4 c; void main() { c = vec4(n * f); }";
        let stages = [(Vertex, "out int n; flat out float f;"), (Fragment, fragment)];
        let reflection = reflect(for_opengl(Target::Wgsl), &stages);
        let keywords = reflection.varyings.iter().flat_map(|it| it.qualifiers.keywords());
        assert_eq!(Vec::from_iter(keywords), ["flat", "centroid", "flat", "centroid"]);
    }
}

#[test]
fn samplers_leave_structs_and_each_index_runs_once() {
    let fragment = "struct Inner { sampler2D a; sampler2D b; }; \
        struct S { Inner inner; float k; }; uniform S s[2];
        out vec4 color;
        vec4 look(S given) { given.k += 1.0; return texture(given.inner.b, vec2(given.k)); }
        void main() { int i = 0; color = look(s[i++]); s[i--].inner; }";
    let (reflection, text) = try_lower(for_opengl(Target::Spirv), &[(Fragment, fragment)]).unwrap();
    assert_eq!(
        bindings(&reflection),
        "default=0:0 s[0].inner.a=0:1 s[0].inner.b=0:2 s[1].inner.a=0:1@1 s[1].inner.b=0:2@1"
    );
    assert_eq!([text.matches("i++").count(), text.matches("i--").count()], [1, 1], "{text}");
}

#[test]
fn functions_are_copied_for_their_images() {
    transform(Compute, |shader| specialise_opaque_calls(shader, Descriptors::Combined))
        .prelude(
            "#version 460\nlayout(local_size_x = 1) in; layout(r32i) uniform iimage2D a, b[2]; \
             uniform int n;",
        )
        .turns(
            "void put(writeonly iimage2D image, int x) { imageStore(image, ivec2(0), ivec4(x)); }
            void twice(int x, writeonly iimage2D image) { put(image, x); put(image, x); }
            void main() { put(a, 1); twice(2, b[n]); put(a, 3); put(b[1], 4); }",
            "void put_a(int x) { imageStore(a, ivec2(0), ivec4(x)); }
            void put_b(int i, int x) { imageStore(b[i], ivec2(0), ivec4(x)); }
            void put_b1(int x) { imageStore(b[1], ivec2(0), ivec4(x)); }
            void twice(int x, int i) { put_b(i, x); put_b(i, x); }
            void main() { put_a(1); twice(2, n); put_a(3); put_b1(4); }",
        )
        .keeps(
            "uniform sampler2D map; vec4 f(sampler2D s) { return texture(s, vec2(0)); } \
             void main() { f(map); }",
        );
}

#[test]
fn copies_of_functions_are_bounded() {
    let parameters = Vec::from_iter((0..12).map(|at| format!("sampler2D p{at}[2]"))).join(", ");
    let call = |level: usize, order: &dyn Fn(usize) -> usize| {
        format!(
            "f{level}({})",
            Vec::from_iter((0..12).map(|at| format!("p{}", order(at)))).join(", ")
        )
    };
    let mut text =
        format!("uniform {};\nvoid f0({parameters}) {{}}", parameters.replace(", ", "; uniform "));
    for level in 1..60 {
        let turned = call(level - 1, &|at| (at + 1) % 12);
        let swapped = call(level - 1, &|at| at ^ usize::from(at < 2));
        text += &format!("void f{level}({parameters}) {{ {turned}; {swapped}; }}\n");
    }
    text += &format!("void main() {{ {}; }}", call(59, &|at| at));
    let mut limits = chamfer::Limits::for_spec(None);
    limits[chamfer::Limit::MaxGeneratedNodes] = 1000;
    let options = Options { limits: Some(limits), verify: false, ..for_opengl(Target::Spirv) };
    assert_has(
        &try_lower(options, &[(Fragment, &text)]).unwrap_err(),
        &["called in too many ways"],
    );
}

#[test]
fn arrays_of_resources_get_one_dimension() {
    transform(Fragment, flatten_opaque_arrays)
        .prelude("#version 460\nuniform int i; out vec4 c;")
        .allow_unchecked_meaning()
        .turns(
            "uniform sampler2D t[2][3]; \
             void main() { c = texture(t[1][2], c.xy) + texture(t[i][1u], c.xy); }",
            "uniform sampler2D t[6]; \
             void main() { c = texture(t[5], c.xy) + texture(t[int(i) * 3 + 1], c.xy); }",
        );
}

#[test]
fn counters_become_words_of_a_buffer() {
    let compute = "layout(local_size_x = 1) in; \
        layout(binding = 2, offset = 8) uniform atomic_uint many[2][2];
        layout(binding = 2) buffer Results { uint r; };
        uint down(atomic_uint c) { return atomicCounterDecrement(c); }
        void main() { r = down(many[1][0]) + atomicCounterSubtract(many[0][1], r); \
            memoryBarrierAtomicCounter(); }";
    let (reflection, text) = try_lower(for_opengl(Target::Spirv), &[(Compute, compute)]).unwrap();
    assert_eq!(bindings(&reflection), "Results=0:2 many[0][0]=1:2 many[1][0]=1:2");
    assert_has(
        &text,
        &["words[4], 4294967295u) - 1u", "words[3], 0u - r)", "memoryBarrierBuffer()"],
    );
}

#[test]
fn rectangles_are_scaled() {
    transform(Fragment, rectangles_as_2d)
        .prelude("#version 460\nin vec3 p; out vec4 c;")
        .allow_unchecked_meaning()
        .turns(
            "uniform sampler2DRect r;
            vec4 f(sampler2DRect s) { return textureProjGrad(s, p, p.xy, p.yz); }
            void main() { c = f(r) + texelFetchOffset(r, textureSize(r), ivec2(-1)); }",
            "uniform sampler2D r;
            vec4 f(sampler2D s) {
                return textureProjGrad(
                    s, p / vec3(textureSize(s, 0), 1.0), p.xy / vec2(textureSize(s, 0)), p.yz / \
                        vec2(textureSize(s, 0)));
            }
            void main() { c = f(r) + texelFetchOffset(r, textureSize(r, 0), 0, ivec2(-1)); }",
        );
}

#[test]
fn float_images_can_be_stored_as_integers() {
    transform(Fragment, |shader| r32f_as_uint(shader, &mut Reflection::default()))
        .prelude("#version 460\nout vec4 c;")
        .allow_unchecked_meaning()
        .turns(
            "layout(r32f) uniform image2D i;
            void main() { imageStore(i, ivec2(0), c); \
                c = imageLoad(i, ivec2(0)) * imageAtomicExchange(i, ivec2(0), c.x); }",
            "layout(r32ui) uniform uimage2D i;
            void main() {
                imageStore(i, ivec2(0), floatBitsToUint(c));
                c = vec4(uintBitsToFloat(imageLoad(i, ivec2(0)).x), 0.0, 0.0, 1.0)
                    * uintBitsToFloat(imageAtomicExchange(i, ivec2(0), floatBitsToUint(c.x)));
            }",
        );
}

#[test]
fn the_framebuffer_is_read_through_attachments() {
    let fragment = "#extension GL_EXT_shader_framebuffer_fetch : require
        layout(location = 1) inout uvec2 ids[2]; void main() { ids[1] += ids[0]; }";
    let (reflection, text) = try_lower(for_opengl(Target::Spirv), &[(Fragment, fragment)]).unwrap();
    assert_eq!(
        Vec::from_iter(reflection.images.iter().filter_map(|it| it.input_attachment_index)),
        [1, 2]
    );
    assert_has(&text, &["out uvec2 ids[2]", "ids[1] = uvec2(subpassLoad(attachment2));"]);
}

#[test]
fn builtins_take_vulkans_form() {
    let lower = |stage, text| try_lower(for_opengl(Target::Spirv), &[(stage, text)]).unwrap().1;
    let vertex = lower(Vertex, "out int n; void main() { n = gl_VertexID * gl_InstanceID; }");
    assert_has(&vertex, &["gl_VertexIndex * (gl_InstanceIndex - "]);
    let fragment = "layout(pixel_center_integer) in vec4 gl_FragCoord;
        void main() { gl_SampleMask[0] = gl_NumSamples + int(gl_FragCoord.x); }";
    let fragment = lower(Fragment, fragment);
    assert_has(
        &fragment,
        &["NumSamples, 1)", "gl_FragCoord - vec4(0.5, 0.5, 0.0, 0.0)", "gl_SampleMask[0] = -1"],
    );
    let geometry = "layout(points) in; layout(points, max_vertices = 1) out; \
        void main() { gl_Layer = 3; EmitVertex(); }";
    assert_has(&lower(Geometry, geometry), &["not_layered", "gl_Layer = 0"]);
}

#[test]
fn fixed_function_variables_become_ordinary_ones() {
    let vertex = "void main() {
        gl_Position = gl_ClipVertex = ftransform(); gl_TexCoord[0] = gl_MultiTexCoord0;
        gl_FrontColor = gl_Color * gl_FrontMaterial.diffuse;
    }";
    let fragment = "void main() { gl_FragColor = gl_Color * gl_TexCoord[1] * gl_FogFragCoord; }";
    let texts = [vertex, fragment].map(|text| format!("#version 120\n{text}"));
    let sources = [Source::new(Vertex, &texts[0]), Source::new(Fragment, &texts[1])];
    let translation =
        Translator::new(for_opengl(Target::Spirv)).unwrap().translate(&sources).unwrap();
    let reflection = &translation.reflection;
    assert_eq!(
        locations(reflection, Vertex),
        "gl_MultiTexCoord0=0 gl_Color=1 gl_Vertex=2 gl_TexCoord[0]=2 gl_FrontColor=1 \
         gl_FogFragCoord=0"
    );
    assert_eq!(
        locations(reflection, Fragment),
        "gl_FrontColor=1 gl_TexCoord[0]=2 gl_FogFragCoord=0 gl_FragColor=0"
    );
    let offset =
        |name: &str| reflection.uniforms.iter().find(|it| it.name == name).and_then(|it| it.offset);
    assert_eq!(
        ["gl_FrontMaterial.diffuse", "gl_ModelViewProjectionMatrix"].map(offset),
        [Some(32), Some(80)]
    );
    assert_has(&translation.warnings.info_log(), &["`gl_ClipVertex` has no effect"]);
}

#[test]
fn what_only_opengl_has_is_rejected() {
    transform(Vertex, |shader| reject_opengl_only(shader))
        .prelude("#version 460 compatibility")
        .rejects("gl_Position = gl_ModelViewMatrix[0];", "only OpenGL has `gl_ModelViewMatrix`")
        .rejects(
            "subroutine void T(); subroutine(T) void f() {} subroutine uniform T u; \
             void main() { u(); }",
            "subroutines",
        );
}

/// The group and binding of each element and sampler, for arrays of samplers that each have a
/// length and may state a binding.
fn sampler_slots(target: Target, declared: &[(Option<u32>, u32)]) -> Vec<(u32, u32)> {
    let mut text = String::from("out vec4 c;");
    let mut sum = String::new();
    for (number, (binding, length)) in declared.iter().enumerate() {
        if let Some(binding) = binding {
            text += &format!("layout(binding = {binding})");
        }
        text += &format!(" uniform sampler2D t{number}[{length}];");
        sum += &format!("c += texture(t{number}[0], c.xy);");
    }
    text += &format!(" void main() {{ {sum} }}");
    let mut slots = Vec::new();
    for array in reflect(for_opengl(target), &[(Fragment, &text)]).samplers {
        let group = array.group.unwrap();
        slots.push((group, array.binding.unwrap()));
        for &binding in array.element_bindings.iter().skip(1) {
            slots.push((group, binding));
        }
        if let Some(first) = array.sampler {
            slots.extend((0..array.array_size).map(|index| (first.group, first.binding + index)));
        }
    }
    slots
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn no_two_resources_share_a_binding(
        declared in prop::collection::vec((prop::option::of(0..6_u32), 1..4_u32), 1..8)
    ) {
        for &target in Target::ALL {
            if matches!(target.name(), "spirv" | "wgsl") {
                let slots = sampler_slots(target, &declared);
                let distinct = std::collections::BTreeSet::from_iter(&slots);
                prop_assert_eq!(distinct.len(), slots.len(), "{:?}", slots);
            }
        }
    }
}

#[test]
fn a_specialised_function_keeps_its_constants_and_the_marks_of_its_indices() {
    let text = "#extension GL_EXT_nonuniform_qualifier : require
        layout(constant_id = 0) const int N = 2; layout(binding = 0) uniform sampler2D t[2][2];
        layout(location = 0) flat in int n; layout(location = 0) out vec4 o;
        nonuniformEXT int pick() { return n; }
        vec4 f(sampler2D s[2]) { const int M = N + 1; float x[M]; x[n] = 1.0;
            return texture(s[1], vec2(x[0])); }
        void main() { o = f(t[pick()]); }";
    let options = Options { target: Target::Spirv, verify: true, ..Options::default() };
    assert_has(&try_lower(options, &[(Fragment, text)]).unwrap().1, &["t[nonuniformEXT("]);
}
