//! Shaders whose output another compiler would reject: each is rewritten, or gets an error here.

use chamfer::{Api, Options, Source, Stage, Target, Translator};

fn translate(target: Target, sources: &[Source<'_>]) -> Result<String, String> {
    let options = Options { target, verify: true, ..Options::default() };
    let translation = Translator::new(options).unwrap().translate(sources);
    let text = |it: chamfer::Translation| it.text(sources[0].stage).unwrap_or_default().to_owned();
    translation.map(text).map_err(|report| report.to_string())
}

#[track_caller]
pub fn translates(target: Target, stage: Stage, text: &str) -> String {
    translate(target, &[Source::new(stage, text)]).unwrap()
}

#[track_caller]
pub fn rejects(target: Target, stage: Stage, text: &str, reason: &str) {
    let report = translate(target, &[Source::new(stage, text)]).unwrap_err();
    assert!(report.contains(reason), "{report}");
}

#[test]
fn a_scope_must_suit_its_use() {
    let with = |code: &str| {
        format!(
            "#version 450\n#extension GL_KHR_memory_scope_semantics : require
            #extension GL_KHR_cooperative_matrix : require
            layout(local_size_x = 1) in; shared int n; void main() {{ {code}; }}"
        )
    };
    for (code, reason) in [
        ("controlBarrier(gl_ScopeDevice, gl_ScopeDevice, 0, 0)", "can wait at a barrier"),
        ("controlBarrier(gl_ScopeWorkgroup, 64, 0, 0)", "no `gl_Scope...`"),
        ("atomicAdd(n, 1, 0, 0, 0)", "no `gl_Scope...`"),
        ("coopmat<float, gl_ScopeDevice, 8, 8, gl_MatrixUseA> m", "work group's scope"),
    ] {
        rejects(Target::Spirv, Stage::Compute, &with(code), reason);
    }
    let right = with("controlBarrier(gl_ScopeSubgroup, gl_ScopeDevice, 0, 0)");
    translates(Target::Spirv, Stage::Compute, &right);
}

#[test]
fn an_interlock_begins_and_ends_once_in_main() {
    let with = |code: &str| {
        format!(
            "#version 450\n#extension GL_ARB_fragment_shader_interlock : require
            #define BEGIN beginInvocationInterlockARB()
            #define END endInvocationInterlockARB()
            layout(pixel_interlock_ordered) in; {code}"
        )
    };
    let mut translator = Translator::new(Options::default()).unwrap();
    let mut check =
        |text: &str| translator.check(&[Source::new(Stage::Fragment, text)]).unwrap().to_string();
    for (code, reason) in [
        ("void main() { BEGIN; END; END; }", "only once"),
        ("void main() { END; BEGIN; }", "has not begun"),
        ("void main() { if (gl_FrontFacing) BEGIN; END; }", "outside control flow"),
        ("void f() { BEGIN; } void main() { f(); END; }", "only in `main`"),
    ] {
        let warnings = check(&with(code));
        assert!(warnings.contains(reason), "{warnings}");
    }
    assert_eq!(check(&with("void main() { BEGIN; END; }")), "");
}

fn mesh(body: &str) -> String {
    format!(
        "#version 450\n#extension GL_EXT_mesh_shader : require
        #define WRITE gl_MeshVerticesEXT[gl_LocalInvocationIndex].gl_Position = vec4(1)
        void main() {{ {body} }}
        layout(local_size_x = 3) in; layout(triangles, max_vertices = 3, max_primitives = 1) out;"
    )
}

#[test]
fn a_mesh_has_no_more_than_it_states() {
    rejects(Target::Spirv, Stage::Mesh, &mesh("SetMeshOutputsEXT(4, 1);"), "`max_vertices`");
    rejects(Target::Spirv, Stage::Mesh, &mesh("SetMeshOutputsEXT(3, 2);"), "`max_primitives`");
}

#[test]
fn direct3d_needs_the_size_of_a_mesh_before_its_outputs() {
    for body in [
        "WRITE; SetMeshOutputsEXT(3, 1);",
        "if (gl_LocalInvocationIndex == 0) SetMeshOutputsEXT(3, 1); WRITE;",
    ] {
        rejects(Target::Hlsl, Stage::Mesh, &mesh(body), "before it writes an output");
    }
    for body in [
        "{ SetMeshOutputsEXT(3, 1); } WRITE;",
        "if (gl_WorkGroupID.x == 0) { SetMeshOutputsEXT(3, 1); WRITE; }",
    ] {
        translates(Target::Hlsl, Stage::Mesh, &mesh(body));
    }
}

#[test]
fn locations_overlap_past_the_limit_too() {
    let text = "#version 450\nlayout(location = 1) out vec4 many[400];
        layout(location = 20) out vec4 one; void main() {}";
    rejects(Target::Spirv, Stage::Vertex, text, "`one` overlaps `many` at location 20");
}

#[test]
fn hlsl_has_no_index_past_the_default_length() {
    let text = "#version 450\nlayout(constant_id = 0) const int N = 2;
        void main() { float a[N]; a[6] = 1.0; gl_Position.x = a[6]; }";
    rejects(Target::Hlsl, Stage::Vertex, text, "--specialize");
}

#[test]
fn opengl_broadcasts_from_a_computed_invocation_by_a_shuffle() {
    let text = "#version 450\n#extension GL_KHR_shader_subgroup_ballot : require
        #extension GL_KHR_shader_subgroup_quad : require
        layout(local_size_x = 8) in; layout(std430, binding = 0) buffer B { uint n; float x; };
        void main() { x = subgroupBroadcast(x, n) + subgroupQuadBroadcast(x, n & 3u)
            + subgroupBroadcast(x, 2u); }";
    let output = translates(Target::Glsl, Stage::Compute, text);
    for part in [
        "GL_KHR_shader_subgroup_shuffle",
        "subgroupShuffle(x, n)",
        "subgroupShuffle(x, gl_SubgroupInvocationID & 4294967292u | n & 3u)",
        "subgroupBroadcast(x, 2u)",
    ] {
        assert!(output.contains(part), "{output}");
    }
}

#[test]
fn narrow_push_constants_need_arithmetic_as_plain_uniforms() {
    let text = "#version 450\n#extension GL_EXT_shader_16bit_storage : require
        layout(push_constant) uniform P { int16_t p; };
        void main() { gl_PointSize = float(int(p)); }";
    let output = translates(Target::Glsl, Stage::Vertex, text);
    assert!(output.contains("GL_EXT_shader_explicit_arithmetic_types_int16"), "{output}");
}

#[test]
fn what_opengl_lacks_is_named() {
    let long_index = "#version 450\n#extension GL_ARB_gpu_shader_int64 : require
        uniform float a[4]; uniform uint64_t i; void main() { gl_PointSize = a[i]; }";
    rejects(Target::Glsl, Stage::Vertex, long_index, "an index of 64 bits");
    let unsized_input = "#version 450\nin float g[]; void f() {}";
    rejects(Target::Essl, Stage::Geometry, unsized_input, "no `layout` states");
    let unused_type = "#version 450\nsubroutine float Kind(float x); void main() {}";
    rejects(Target::Essl, Stage::Vertex, unused_type, "`subroutine`");
}

#[test]
fn a_function_gives_way_to_a_block_from_another_source() {
    let sources = [
        "#version 450\nvoid shared_name() {} void other(); void main() { shared_name(); other(); }",
        "#version 450\nlayout(std430, binding = 0) buffer shared_name { int i; };
        void other() { i = 1; }",
    ];
    let output = translate(Target::Glsl, &sources.map(|it| Source::new(Stage::Vertex, it)));
    translates(Target::Glsl, Stage::Vertex, &output.unwrap());
}

#[test]
fn subgroups_raise_no_false_alarm_about_meaning() {
    let text = "#version 450\n#extension GL_KHR_shader_subgroup_vote : require
        #extension GL_KHR_shader_subgroup_ballot : require
        layout(local_size_x = 8) in;
        layout(binding = 0) buffer B { int r; } data[4];
        layout(binding = 4) buffer Masks { uvec4 mask; };
        void main() {
            uint i = gl_SubgroupInvocationID / 64u;
            mask = gl_SubgroupLeMask + 3u * gl_SubgroupGtMask;
            if (subgroupAll(data[i].r < 0)) data[i].r = 1;
        }";
    let api = Some(Api::Vulkan);
    let options = Options { target: Target::Wgsl, api, check_meaning: true, ..Options::default() };
    Translator::new(options).unwrap().translate(&[Source::new(Stage::Compute, text)]).unwrap();
}

#[test]
fn outputs_that_the_host_binds_keep_their_extension() {
    let text = "#version 300 es\n#extension GL_EXT_blend_func_extended : require
        out highp vec4 a, b; void main() { a = vec4(1); b = vec4(0); }";
    let output = translates(Target::Essl, Stage::Fragment, text);
    assert!(output.contains("#extension GL_EXT_blend_func_extended"), "{output}");
}

#[test]
fn an_integer_output_becomes_flat_for_an_older_essl() {
    let text = "#version 310 es\nout ivec2 cell; void main() { cell = ivec2(gl_VertexID); }";
    let options = Options { target: Target::Essl, target_version: Some(300), ..Options::default() };
    let source = Source::new(Stage::Vertex, text);
    let translation = Translator::new(options).unwrap().translate(&[source]).unwrap();
    let output = translation.text(Stage::Vertex).unwrap();
    assert!(output.contains("flat out ivec2 cell"), "{output}");
}

#[test]
fn a_workaround_for_opengl_brings_no_unused_block_into_wgsl() {
    let text = "#version 450\n#extension GL_EXT_scalar_block_layout : require
        layout(set = 0, binding = 0, scalar) uniform Tight { float v[2]; };
        layout(set = 0, binding = 1) readonly buffer Signed { int count; };
        layout(set = 0, binding = 1) readonly buffer Unsigned { uint word; };
        void main() { gl_Position = vec4(0); }";
    let mut options = Options { target: Target::Wgsl, verify: true, ..Options::default() };
    options.enable.push("touch-unused-blocks".into());
    let source = Source::new(Stage::Vertex, text);
    let translation = Translator::new(options).unwrap().translate(&[source]).unwrap();
    assert!(!translation.text(Stage::Vertex).unwrap().contains("var<uniform>"));
}

#[test]
fn a_gather_follows_a_specialised_component() {
    let text = "#version 450\nlayout(constant_id = 0) const int CHANNEL = 2;
        layout(set = 0, binding = 0) uniform sampler2D map; layout(location = 0) out vec4 color;
        void main() { color = textureGather(map, vec2(0.5), CHANNEL); }";
    let blue = [
        (Target::Hlsl, "CHANNEL == 2 ? map.GatherBlue("),
        (
            Target::Msl,
            "CHANNEL == 2 ? map.gather(map_sampler, float2(0.5f), int2(0), component::z)",
        ),
        (Target::Wgsl, "CHANNEL == 2 {\n        cf_t = textureGather(2, "),
    ];
    for (target, wanted) in blue {
        let output = translates(target, Stage::Fragment, text);
        assert!(output.contains(wanted), "{output}");
    }
}

#[test]
fn a_plane_gets_no_location_with_the_uniforms() {
    let text = "#version 310 es\n#extension GL_ANGLE_shader_pixel_local_storage : require
        layout(binding = 1, r32f) uniform highp pixelLocalANGLE plane; uniform highp vec4 depth;
        void main() { pixelLocalStoreANGLE(plane, depth); }";
    let mut options = Options { target: Target::Essl, ..Options::default() };
    options.enable.push("map-uniform-locations".into());
    let source = Source::new(Stage::Fragment, text);
    let translation = Translator::new(options).unwrap().translate(&[source]).unwrap();
    let output = translation.text(Stage::Fragment).unwrap();
    assert!(output.contains("layout(binding = 1, r32f) uniform"), "{output}");
    assert!(output.contains("layout(location = 0) uniform"), "{output}");
}
