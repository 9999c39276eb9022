//! Reflection, and the layouts that it reports.

use chamfer::dialect::Spec;
use chamfer::dialect::Stage::{self, Compute, Fragment, Geometry, Vertex};
use chamfer::interface::{Reflection, Uniform};
use chamfer::{Options, Source, Translator};
use proptest::prelude::*;

fn try_reflect(spec: Spec, stages: &[(Stage, &str)]) -> Result<Reflection, String> {
    let texts = Vec::from_iter(stages.iter().map(|(_, text)| format!("{text}\nvoid main() {{}}")));
    let sources = Vec::from_iter(
        stages.iter().zip(&texts).map(|((stage, _), text)| Source::new(*stage, text)),
    );
    let mut translator =
        Translator::new(Options { spec: Some(spec), ..Options::default() }).unwrap();
    translator
        .reflect(&sources)
        .map(|(reflection, _)| reflection)
        .map_err(|report| report.info_log())
}

#[track_caller]
fn reflect(spec: Spec, stages: &[(Stage, &str)]) -> Reflection {
    try_reflect(spec, stages).unwrap()
}

/// `name@offset`, then `+stride` of an array and `/stride` of a matrix.
fn placement(it: &Uniform) -> String {
    let stride = |sign, stride| if stride == 0 { String::new() } else { format!("{sign}{stride}") };
    format!(
        "{}@{}{}{}",
        it.name,
        it.offset.unwrap(),
        stride('+', it.array_stride),
        stride('/', it.matrix_stride)
    )
}

fn storage_block(layout: &str, members: &str) -> chamfer::interface::Block {
    let text = format!(
        "#version 450\n#extension GL_EXT_scalar_block_layout : require
        #extension GL_EXT_shader_explicit_arithmetic_types : require\n\
        #extension GL_EXT_buffer_reference : require
        struct S {{ vec2 v; float f; }}; layout(buffer_reference) buffer R {{ int i; }};
        layout({layout}, binding = 0) buffer B {{ {members} }};"
    );
    reflect(Spec::Vulkan, &[(Vertex, &text)]).storage_blocks.remove(0)
}

#[track_caller]
fn lays_out(layout: &str, members: &str, expected: &str) {
    let block = storage_block(layout, members);
    assert_eq!(
        format!(
            "{} = {}",
            Vec::from_iter(block.members.iter().map(placement)).join(" "),
            block.size
        ),
        expected
    );
}

#[test]
fn the_three_packings() {
    let members = "float a; vec3 b; float c[2]; mat2 d; S e; bool f;";
    lays_out("std140", members, "a@0 b@16 c[0]@32+16 d@64/16 e.v@96 e.f@104 f@112 = 128");
    lays_out("std430", members, "a@0 b@16 c[0]@28+4 d@40/8 e.v@56 e.f@64 f@72 = 76");
    lays_out("scalar", members, "a@0 b@4 c[0]@16+4 d@24/8 e.v@40 e.f@48 f@52 = 56");
}

#[test]
fn small_and_wide_types() {
    let members = "uint8_t a; f16vec3 b; int16_t c[2]; dvec3 d; R e;";
    lays_out("std430", members, "a@0 b@8 c[0]@14+2 d@32 e@56 = 64");
    lays_out("scalar", members, "a@0 b@2 c[0]@8+2 d@16 e@40 = 48");
}

#[test]
fn qualifiers_move_members() {
    lays_out(
        "std430, row_major",
        "mat4x2 a; layout(column_major) mat4x2 b; float c;",
        "a@0/16 b@32/8 c@64 = 68",
    );
    lays_out(
        "std430, align = 16",
        "float a, b; layout(align = 4) float c; S d;",
        "a@0 b@16 c@20 d.v@32 d.f@40 = 48",
    );
    lays_out("std430", "layout(offset = 20, align = 16) float a; float b;", "a@32 b@36 = 40");
}

#[test]
fn a_storage_block_lists_one_element_of_a_top_level_array() {
    let block = storage_block("std430", "float grid[3][2]; S rest[];");
    let listed =
        Vec::from_iter(block.members.iter().map(|it| (placement(it), it.top_level_array.unwrap())));
    let expected =
        [("grid[0][0]@0+4", [3, 8]), ("rest[0].v@24", [0, 16]), ("rest[0].f@32", [0, 16])];
    assert_eq!(listed, expected.map(|(name, array)| (name.to_owned(), array)));
    assert_eq!(block.size, 24);
}

fn member() -> impl Strategy<Value = String> {
    let ty = prop::sample::select(
        &["float", "vec2", "vec3", "dvec3", "mat2x3", "mat3x2", "f16vec3", "uint8_t", "S"][..],
    );
    (ty, prop::sample::select(&["", "[1]", "[3]"][..]))
        .prop_map(|(ty, array)| format!("{ty}{array}"))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn tighter_packings_never_put_a_member_later(types in prop::collection::vec(member(), 1..8)) {
        let mut members = String::new();
        for (index, ty) in types.iter().enumerate() {
            members += &format!("{ty} m{index};");
        }
        let blocks = ["scalar", "std430", "std140"].map(|packing| storage_block(packing, &members));
        for [tight, loose] in [[&blocks[0], &blocks[1]], [&blocks[1], &blocks[2]]] {
            prop_assert!(tight.members.is_sorted_by(|a, b| a.offset < b.offset));
            prop_assert!(tight.size <= loose.size);
            for (a, b) in tight.members.iter().zip(&loose.members) {
                prop_assert!(a.offset <= b.offset);
            }
        }
    }
}

fn webgl_program() -> Reflection {
    let shared = "#version 300 es\nprecision highp float;
        struct Light { lowp sampler2D mask; vec3 colors[2]; }; uniform Light lights[2];
        uniform Camera { mat4 view; } camera;";
    let vertex = format!("{shared} layout(location = 2) in mat2 turn; flat out int id;");
    let fragment = format!(
        "{shared} flat in int id; out vec4 color; \
         void paint() {{ color.rgb = lights[1].colors[0]; }}"
    );
    reflect(Spec::WebGl2, &[(Vertex, &vertex), (Fragment, &fragment)])
}

#[test]
fn a_program_lists_each_leaf_once_under_both_names() {
    let reflection = webgl_program();
    let names = String::from_iter(
        reflection.name_map().iter().map(|(name, output)| format!("{name} {output}\n")),
    );
    insta::assert_snapshot!(names, @r"
    Camera _bCamera
    Camera.view _bCamera._uview
    color _ucolor
    id _uid
    lights[0].colors[0] _ulights[0]._ucolors[0]
    lights[0].mask _ulights[0]._umask
    lights[1].colors[0] _ulights[1]._ucolors[0]
    lights[1].mask _ulights[1]._umask
    turn _uturn
    ");
    assert_eq!(
        (reflection.uniforms.len(), reflection.samplers.len(), reflection.uniform_blocks.len()),
        (4, 2, 1)
    );
    assert!(
        reflection
            .uniforms
            .iter()
            .all(|it| it.static_use && it.stages.iter().eq([Vertex, Fragment]))
    );
    assert!(!reflection.uniform_blocks[0].static_use);
    assert_eq!(reflection.attributes[0].location, Some(2));
}

#[cfg(feature = "serde")]
#[test]
fn json_spells_things_as_glsl_does_and_reads_back() {
    let reflection = webgl_program();
    let json: serde_json::Value = serde_json::from_str(&reflection.to_json()).unwrap();
    assert_eq!(json["entry_points"], serde_json::json!({"vertex": "main", "fragment": "main"}));
    assert_eq!(json["uniforms"][1]["type"], "vec3");
    assert_eq!(json["uniforms"][0]["precision"], "lowp");
    assert_eq!(json["varyings"][0]["qualifiers"], serde_json::json!(["flat"]));
    assert_eq!(serde_json::from_value::<Reflection>(json).unwrap(), reflection);
}

#[test]
fn varyings_are_located_leaf_by_leaf() {
    let text = "#version 450\nlayout(lines) in; struct S { dvec4 a; float b[2]; };
        layout(location = 3) in V { S s; vec2 next;
            layout(location = 0, component = 1) float moved; } v[];";
    let varyings = reflect(Spec::Gl, &[(Geometry, text)]).varyings;
    let places =
        Vec::from_iter(varyings.iter().map(|it| (&*it.name, it.location.unwrap(), it.component)));
    assert_eq!(places, [("V.s.a", 3, 0), ("V.s.b[0]", 5, 0), ("V.next", 7, 0), ("V.moved", 0, 1)]);
}

#[test]
fn opengl_numbers_units_locations_and_counters() {
    let vertex = "#version 450\nuniform sampler2D maps[2][3]; \
        layout(binding = 1, offset = 8) uniform atomic_uint hits[2];";
    let fragment = "#version 450\nlayout(binding = 4, location = 10) uniform sampler2D maps[2][3];";
    let reflection = reflect(Spec::Gl, &[(Vertex, vertex), (Fragment, fragment)]);
    assert_eq!(Vec::from_iter(reflection.samplers.iter().map(|it| it.binding)), [Some(4), Some(7)]);
    assert_eq!(
        Vec::from_iter(reflection.uniforms.iter().map(|it| it.location)),
        [Some(10), Some(13), None]
    );
    assert_eq!(
        (reflection.atomic_counters[0].binding, placement(&reflection.uniforms[2])),
        (Some(1), "hits[0]@8+4".into())
    );
}

#[test]
fn vulkan_has_sets_constants_and_work_groups() {
    let text = "#version 450\nlayout(local_size_x = 8, local_size_z = 2, local_size_y_id = 9) in;
        layout(constant_id = 3) const int STEPS = 1;
        layout(set = 1, binding = 2, r32f) writeonly uniform image2D result;
        layout(push_constant) uniform P { float a[2]; };";
    let reflection = reflect(Spec::Vulkan, &[(Compute, text)]);
    let image = &reflection.images[0];
    assert_eq!(
        (image.group, image.binding, image.format.unwrap().name()),
        (Some(1), Some(2), "r32f")
    );
    assert_eq!(reflection.work_group_size, Some([8, 1, 2]));
    let constants =
        Vec::from_iter(reflection.specialization_constants.iter().map(|it| (&*it.name, it.id)));
    assert_eq!(constants, [("STEPS", 3), ("gl_WorkGroupSize.y", 9)]);
    assert_eq!(reflection.push_constants[0].size, 8);
}

#[test]
fn vulkan_stages_may_see_one_buffer_differently() {
    let stage = |members| format!("#version 450\nlayout(binding = 0) uniform U {{ {members} }};");
    let blocks = |vertex, fragment| {
        reflect(Spec::Vulkan, &[(Vertex, &stage(vertex)), (Fragment, &stage(fragment))])
            .uniform_blocks
    };
    assert_eq!(blocks("mat4 m;", "mat4 m;").len(), 1);
    assert_eq!(
        Vec::from_iter(blocks("mat4 m;", "mat4 m; vec4 v;").iter().map(|it| it.size)),
        [64, 80]
    );
}

#[test]
fn an_interface_too_large_to_list_is_refused() {
    let text = "#version 450\nstruct A { float x; }; struct B { A a[1000]; }; uniform B b[1000];";
    assert!(try_reflect(Spec::Gl, &[(Vertex, text)]).unwrap_err().contains("too many entries"));
}

#[test]
fn the_deepest_type_fits_the_stack() {
    let structs =
        String::from_iter((1..63).map(|at| format!("struct S{at} {{ S{} s[1]; }};", at - 1)));
    let text =
        format!("#version 450\nstruct S0 {{ float x; }}; {structs} uniform B {{ S62 s[1][1]; }};");
    assert_eq!(reflect(Spec::Gl, &[(Vertex, &text), (Fragment, &text)]).uniform_blocks[0].size, 16);
}

#[test]
fn each_member_has_its_own_static_use() {
    let text = |used| {
        format!("#version 330\nuniform B {{ float a, b, c; }}; float f() {{ return {used}; }}")
    };
    let members = reflect(Spec::Gl, &[(Vertex, &text("a")), (Fragment, &text("c"))])
        .uniform_blocks
        .remove(0)
        .members
        .to_vec();
    assert_eq!(Vec::from_iter(members.iter().map(|it| it.static_use)), [true, false, true]);
}

#[test]
fn each_element_of_an_array_of_output_blocks_is_listed() {
    let text = "#version 450\nlayout(location = 1) out Part { mat2 m; vec2 at; } parts[2];";
    let varyings = reflect(Spec::Gl, &[(Vertex, text)]).varyings;
    let listed =
        Vec::from_iter(varyings.iter().map(|it| format!("{}@{}", it.name, it.location.unwrap())));
    assert_eq!(listed, ["Part[0].m@1", "Part[0].at@3", "Part[1].m@4", "Part[1].at@6"]);
}

#[test]
fn subroutine_uniforms_list_their_choices() {
    let text = "#version 450\nsubroutine void A(); subroutine void B();
        layout(index = 1) subroutine(A) void a() {}
        subroutine(B) void b() {} layout(location = 2) subroutine uniform A pick[2];";
    let [pick] = &reflect(Spec::Gl, &[(Vertex, text)]).subroutine_uniforms[..] else {
        panic!("there is one")
    };
    assert_eq!((&*pick.name, pick.array_size, pick.location), ("pick", 2, Some(2)));
    assert_eq!(
        Vec::from_iter(pick.choices.iter().map(|it| (&*it.name, it.index))),
        [("a", Some(1))]
    );
}

#[test]
fn a_large_table_is_described_without_listing_it() {
    let block = storage_block("std430", "int count; S table[1000][100000]; S rest[];");
    let fields = block.members.fields();
    let structs = block.members.structs();
    assert_eq!((fields.len(), structs.len(), block.members.leaf_count()), (3, 1, 1 + 200_000 + 2));
    assert_eq!(
        (&*fields[1].uniform.name, &fields[1].outer_arrays[..]),
        ("table[0]", &[[100_000, 16]][..])
    );
    assert_eq!(
        (fields[1].uniform.top_level_array, fields[1].struct_index),
        (Some([1000, 1_600_000]), Some(0))
    );
    assert_eq!(
        (&*structs[0].name, structs[0].size, structs[0].members[1].uniform.offset),
        ("S", 16, Some(8))
    );
}

#[cfg(feature = "serde")]
#[test]
fn format_1_opens_whole_and_has_the_same_leaves() {
    let text = include_str!("stored/reflection-format-1.json");
    let stored: Reflection = serde_json::from_str(text).unwrap();
    let mut written = serde_json::to_value(&stored).unwrap();
    for later_key in ["host", "shared_memory_size", "discards", "sample_shading"] {
        written.as_object_mut().unwrap().remove(later_key);
    }
    assert_eq!(written, serde_json::from_str::<serde_json::Value>(text).unwrap());

    let source = "#version 450
        struct Light { vec3 color; float weights[2]; };
        layout(binding = 1) uniform Scene { mat3 turn; Light lights[2]; } scene;
        vec3 color() { return scene.lights[1].color; }";
    let today: Reflection =
        serde_json::from_str(&reflect(Spec::Vulkan, &[(Vertex, source)]).to_json()).unwrap();
    assert_eq!(today.uniform_blocks[0].members.fields().len(), 2);
    assert_eq!(today.uniform_blocks[0].members[..], stored.uniform_blocks[0].members[..]);
}
