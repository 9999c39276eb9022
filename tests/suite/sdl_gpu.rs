//! `--bindings sdl-gpu`. `tests/embedding` runs the SPIR-V through SDL.

use chamfer::Stage::{self, Compute, Fragment, Geometry, Vertex};
use chamfer::interface::Reflection;
use chamfer::pipeline::BindingModel;
use chamfer::{Api, Options, Source, Target, Translation, Translator};

const KINDS: &str = include_str!("../hosts/sdl/kinds.comp");

fn for_sdl(target: Target, api: Api) -> Options {
    let binding_model = Some(BindingModel::SdlGpu);
    Options { target, api: Some(api), binding_model, verify: true, ..Options::default() }
}

fn translate(options: Options, stages: &[(Stage, &str)]) -> Result<Translation, String> {
    let whole = |text: &str| match (text.starts_with("#version"), text.contains("main(")) {
        (true, _) => text.to_owned(),
        (_, true) => format!("#version 460\n{text}"),
        _ => format!("#version 460\n{text}\nvoid main() {{}}"),
    };
    let texts = Vec::from_iter(stages.iter().map(|(_, text)| whole(text)));
    let sources = stages.iter().zip(&texts).map(|(&(stage, _), text)| Source::new(stage, text));
    let mut translator = Translator::new(options).map_err(|error| error.to_string())?;
    translator.translate(&Vec::from_iter(sources)).map_err(|report| report.to_string())
}

/// `name=group:binding` for each resource.
fn bindings(reflection: &Reflection) -> String {
    let opaque = reflection.samplers.iter().chain(&reflection.images);
    let all = opaque.map(|it| (&it.name, it.group, it.binding));
    let all = all.chain(reflection.blocks().map(|it| (&it.name, it.group, it.binding)));
    let spell = |(name, group, binding): (_, Option<u32>, Option<u32>)| {
        format!("{name}={}:{}", group.unwrap(), binding.unwrap())
    };
    Vec::from_iter(all.map(spell)).join(" ")
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "`{part}` is not in:\n{text}"));
}

const SHARED: &str = "layout(std430) buffer Table { vec4 rows[]; }; uniform sampler2D map;
    layout(std140) uniform Camera { vec4 eye; }; uniform float time;";

fn shared_program() -> [String; 2] {
    let value = "rows[1] + eye + textureLod(map, vec2(time), 0.0)";
    [
        format!("uniform mat4 model; {SHARED} void main() {{ gl_Position = model * ({value}); }}"),
        format!(
            "uniform sampler2D mask; {SHARED} out vec4 color;
            void main() {{ color = texture(mask, vec2(0)) + {value}; }}"
        ),
    ]
}

#[test]
fn each_stage_has_its_own_groups_and_uniforms() {
    let [vertex, fragment] = shared_program();
    for target in [Target::Spirv, Target::Hlsl, Target::Msl] {
        let stages = [(Vertex, &*vertex), (Fragment, &*fragment)];
        let program = translate(for_sdl(target, Api::OpenGl), &stages).unwrap().reflection;
        assert_eq!(program.default_block, None);
        let expected = [
            (Vertex, "map=0:0 Camera=1:1 Table=0:1", 1, 64, [1, 0, 1, 2]),
            (Fragment, "mask=2:0 map=2:1 Camera=3:1 Table=2:2", 3, 0, [2, 0, 1, 2]),
        ];
        for (stage, places, group, offset, counts) in expected {
            let own = program.of_stage(stage);
            assert_eq!(bindings(&own), places);
            let block = own.default_block.as_ref().unwrap();
            assert_eq!((block.group, block.binding, block.size), (group, 0, offset + 16));
            let time = own.uniforms.iter().find(|it| it.name == "time").unwrap();
            assert_eq!(time.offset, Some(offset));
            assert_eq!(Vec::from_iter(own.sdl_gpu[0].counts().iter().map(|it| it.1)), counts);
        }
    }
}

#[test]
fn a_stage_alone_is_as_it_is_in_its_program() {
    let [vertex, fragment] = shared_program();
    let options = || for_sdl(Target::Spirv, Api::OpenGl);
    let program = translate(options(), &[(Vertex, &vertex), (Fragment, &fragment)]).unwrap();
    let alone = translate(options(), &[(Fragment, &fragment)]).unwrap();
    assert_eq!(program.reflection.of_stage(Fragment), alone.reflection);
    assert_eq!(program.outputs[1].code.to_bytes(), alone.outputs[0].code.to_bytes());
}

#[test]
fn graphics_registers_and_indices_are_sdls() {
    let [_, fragment] = shared_program();
    let text = |target| {
        let translation = translate(for_sdl(target, Api::OpenGl), &[(Fragment, &fragment)]);
        translation.unwrap().text(Fragment).unwrap().to_owned()
    };
    assert_has(
        &text(Target::Hlsl),
        &[
            "map : register(t1, space2)",
            "map_sampler : register(s1, space2)",
            "table : register(t2, space2)",
            "Uniforms : register(b0, space3)",
            "Camera : register(b1, space3)",
        ],
    );
    assert_has(
        &text(Target::Msl),
        &[
            "map [[texture(1)]]",
            "map_sampler [[sampler(1)]]",
            "uniforms [[buffer(0)]]",
            "camera [[buffer(1)]]",
            "table [[buffer(2)]]",
        ],
    );
}

#[test]
fn compute_registers_and_indices_are_sdls() {
    let of = |target| translate(for_sdl(target, Api::OpenGl), &[(Compute, KINDS)]).unwrap();
    assert_eq!(
        bindings(&of(Target::Spirv).reflection),
        "maps[0]=0:0 written=1:0 loaded=0:2 Scene=2:1 Found=1:2 Lamps=0:3"
    );
    assert_has(
        of(Target::Hlsl).text(Compute).unwrap(),
        &[
            "maps_1 : register(t1)",
            "maps_1_sampler : register(s1)",
            "loaded : register(t2)",
            " : register(t3)",
            "written : register(u0, space1)",
            " : register(u2, space1)",
            "Scene : register(b1, space2)",
        ],
    );
    assert_has(
        of(Target::Msl).text(Compute).unwrap(),
        &[
            "maps_1 [[texture(1)]]",
            "maps_1_sampler [[sampler(1)]]",
            "loaded [[texture(2)]]",
            "written [[texture(3)]]",
            "scene [[buffer(1)]]",
            "[[buffer(2)]]",
            "cf_counters0 [[buffer(3)]]",
        ],
    );
}

#[test]
fn a_shader_that_is_written_for_sdl_keeps_its_bindings() {
    let fragment = "layout(push_constant) uniform Draw { vec4 tint; mat4 turn; };
        layout(set = 3, binding = 0) uniform Light { vec4 light; };
        layout(set = 2, binding = 2) uniform texture2D table;
        layout(set = 2, binding = 1) uniform sampler2D used;
        layout(set = 2, binding = 0) uniform sampler2D unused;
        layout(location = 0) out vec4 color;
        void main() { color = texture(used, light.xy) * tint; }";
    let translation =
        translate(for_sdl(Target::Msl, Api::Vulkan), &[(Fragment, fragment)]).unwrap();
    let reflection = &translation.reflection;
    assert_eq!(bindings(reflection), "table=2:2 used=2:1 unused=2:0 Draw=3:1 Light=3:0");
    assert!(reflection.push_constants.is_empty());
    let parts = ["used [[texture(1)]]", "used_sampler [[sampler(1)]]", "draw [[buffer(1)]]"];
    assert_has(translation.text(Fragment).unwrap(), &parts);
}

#[test]
fn an_initialiser_holds_for_every_stage() {
    let vertex = "uniform float scale = 2.0;";
    let fragment = "uniform float scale; out float o; void main() { o = scale; }";
    let stages = [(Vertex, vertex), (Fragment, fragment)];
    let program = translate(for_sdl(Target::Spirv, Api::OpenGl), &stages).unwrap().reflection;
    assert_eq!(program.of_stage(Fragment).default_block_bytes()[..4], 2.0_f32.to_le_bytes());
}

#[test]
fn nothing_needs_what_sdl_does_not_pass() {
    let vertex = "void main() { gl_Position = vec4(gl_VertexID, gl_InstanceID, 0, 1); }";
    let numbered = translate(for_sdl(Target::Hlsl, Api::OpenGl), &[(Vertex, vertex)]).unwrap();
    assert!(!numbered.text(Vertex).unwrap().contains("register"));

    let compute = "layout(local_size_x_id = 1) in; layout(constant_id = 0) const int N = 3;
        const int M = N + 1; layout(binding = 0) buffer B { int n; }; void main() { n = M; }";
    let frozen = translate(for_sdl(Target::Msl, Api::Vulkan), &[(Compute, compute)]).unwrap();
    assert!(!frozen.text(Compute).unwrap().contains("function_constant"));
    assert_has(&frozen.warnings.to_string(), &["SDL sets no function constants"]);
}

#[test]
fn a_uniform_buffer_beyond_sdls_range_is_a_warning() {
    let warnings = |length| {
        let vertex = format!("uniform vec4 a[{length}]; void main() {{ gl_Position = a[1]; }}");
        translate(for_sdl(Target::Spirv, Api::OpenGl), &[(Vertex, &vertex)]).unwrap().warnings
    };
    assert!(warnings(256).is_empty());
    assert_has(&warnings(257).to_string(), &["has 4112 bytes"]);
}

#[test]
fn what_sdl_lacks_is_refused() {
    use Target::{Hlsl, Msl, Spirv};
    let uniform = |declaration| format!("layout(binding = 0) uniform {declaration};");
    let buffer =
        |code| format!("layout(binding = 0) buffer B {{ uint n[]; }}; void main() {{ {code} }}");
    let pushed = |members| {
        format!("struct S {{ float f[2]; }}; layout(push_constant) uniform P {{ {members} }};")
    };
    let cube = "layout(binding = 0, r32f) uniform imageCube i; shared vec4 v;
        void main() { v = imageLoad(i, ivec3(0)); }";
    let geometry = "layout(points) in; layout(points, max_vertices = 1) out;";
    let cases = [
        (Spirv, Geometry, geometry.into(), "SDL has no geometry shaders"),
        (Spirv, Fragment, buffer("n[0] = 1u;"), "that a fragment shader can write"),
        (Spirv, Fragment, uniform("sampler s"), "samplers without a texture"),
        (Spirv, Fragment, uniform("sampler1D s"), "1D textures"),
        (Spirv, Fragment, uniform("samplerBuffer s"), "buffer textures"),
        (Spirv, Fragment, uniform("sampler2D s[17]"), "only 16 samplers"),
        (Spirv, Vertex, uniform("U { float f; } u[2000000000]"), "only 4 uniform buffers"),
        (Spirv, Vertex, pushed("float f[2];"), "lay these out differently"),
        (Spirv, Vertex, pushed("S s;"), "lay these out differently"),
        (Spirv, Compute, cube.into(), "`imageLoad` cannot work"),
        (Hlsl, Compute, buffer("n[0] = gl_NumWorkGroups.x;"), "its `gl_NumWorkGroups`"),
        (Msl, Compute, buffer("n[0] = n.length();"), "how long this array is"),
        (Target::Wgsl, Vertex, String::new(), "SDL takes only"),
    ];
    for (target, stage, text, complaint) in cases {
        let error = translate(for_sdl(target, Api::Vulkan), &[(stage, &text)]).expect_err(&text);
        assert_has(&error, &[complaint]);
    }

    let for_fxc = Options { target_version: Some(50), ..for_sdl(Hlsl, Api::Vulkan) };
    let mut grouped = for_sdl(Spirv, Api::Vulkan);
    grouped.bindings.group = 1;
    for (options, complaint) in [(for_fxc, "register spaces"), (grouped, "decides all bindings")] {
        assert_has(&translate(options, &[(Vertex, "")]).err().unwrap(), &[complaint]);
    }
}
