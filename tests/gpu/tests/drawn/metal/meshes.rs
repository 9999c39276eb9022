//! Task and mesh shaders.

use chamfer::Stage;
use chamfer_metal::{Mesh, Resources};

use super::{bytes, compile, floats};

const HEAD: &str = "#version 460\n#extension GL_EXT_mesh_shader : require\n";

/// Runs one group of four invocations.
#[track_caller]
fn run(stage: Stage, source: &str, resources: &mut Resources) -> Mesh {
    let source = format!("{HEAD} layout(local_size_x = 2, local_size_y = 2) in; {source}");
    compile(stage, &source).mesh([2, 2, 1], resources).unwrap()
}

fn with_payload(words: usize) -> Resources {
    let buffers = [(Resources::PAYLOAD, vec![0; 4 * words])].into();
    Resources { buffers, ..Resources::default() }
}

#[test]
fn a_mesh_is_handed_over_when_all_invocations_are_done() {
    let source = "layout(triangles, max_vertices = 8, max_primitives = 4) out;
        layout(location = 0) out Data { mat2 m; float f; } data[];
        layout(location = 5) perprimitiveEXT out int tag[];
        void corner(uint at) {
            gl_MeshVerticesEXT[at].gl_Position = vec4(at);
            data[at].m = mat2(1, 2, 3, at);
            data[at].f = at + 10;
        }
        void main() {
            SetMeshOutputsEXT(6, 2);
            uint own = gl_LocalInvocationIndex;
            if (own == 0) return;
            corner(7 - 2 * own); corner(6 - 2 * own);
            if (own == 3) return;
            gl_PrimitiveTriangleIndicesEXT[2 - own] = uvec3(0, 1, 2) + own;
            gl_MeshPrimitivesEXT[2 - own].gl_Layer = int(own);
            tag[2 - own] = -int(own);
        }";
    let mesh = run(Stage::Mesh, source, &mut Resources::default());
    assert_eq!((mesh.primitive_count, mesh.vertices.len()), (2, 6));
    assert_eq!(Vec::from_iter(mesh.indices.into_values()), [2, 3, 4, 1, 2, 3]);
    let last = &mesh.vertices[&5];
    assert_eq!(last["position"].to_vec(), floats([5; 4]));
    assert_eq!(last["user(locn1)"][..2], floats([3, 5]));
    assert_eq!(last["user(locn2)"][..1], floats([15]));
    assert_eq!(mesh.primitives[&0]["render_target_array_index"][0], 2);
    assert_eq!(mesh.primitives[&1]["user(locn5)"][0].cast_signed(), -1);
}

#[test]
fn a_mesh_is_empty_without_counts_and_no_larger_than_its_limits() {
    let count = |body: &str| {
        let head = "layout(points, max_vertices = 3, max_primitives = 2) out;";
        let mesh = run(
            Stage::Mesh,
            &format!("{head} void main() {{ {body} }}"),
            &mut Resources::default(),
        );
        (mesh.vertices.len(), mesh.primitive_count)
    };
    assert_eq!(count(""), (0, 0));
    assert_eq!(count("SetMeshOutputsEXT(gl_NumWorkGroups.x * 9, gl_NumWorkGroups.x * 9);"), (3, 2));
}

#[test]
fn a_primitive_is_culled_if_all_its_vertices_are_behind_one_plane() {
    let source = "layout(lines, max_vertices = 4, max_primitives = 4) out;
        void main() {
            SetMeshOutputsEXT(4, 4);
            uint own = gl_LocalInvocationIndex;
            gl_MeshVerticesEXT[own].gl_CullDistance[0] = own == 0 ? -1 : 1;
            gl_MeshVerticesEXT[own].gl_CullDistance[1] = own == 1 || own == 2 ? -1 : 1;
            gl_PrimitiveLineIndicesEXT[own] = uvec2(own, (own + 1) % 4);
            gl_MeshPrimitivesEXT[own].gl_CullPrimitiveEXT = own == 3;
        }";
    let mesh = run(Stage::Mesh, source, &mut Resources::default());
    let culled = mesh.primitives.values().map(|it| it["primitive_culled"][0]);
    assert_eq!(Vec::from_iter(culled), [0, 1, 0, 1]);
}

#[test]
fn a_task_ends_where_it_emits() {
    let source = "taskPayloadSharedEXT uint late;
        void emit(uint count) { if (count > 0) EmitMeshTasksEXT(count, 2, 3); }
        void main() { emit(0); late = 1; emit(7 + gl_LocalInvocationIndex); late = 2; emit(9); }";
    let mut resources = with_payload(1);
    assert_eq!(run(Stage::Task, source, &mut resources).grid, [7, 2, 3]);
    assert_eq!(resources.buffers[&Resources::PAYLOAD], bytes(&[1]));
}

#[test]
fn atomic_functions_work_on_a_payload() {
    let source = "taskPayloadSharedEXT uint sum;
        void main() {
            sum = 0; barrier(); atomicAdd(sum, gl_LocalInvocationIndex); EmitMeshTasksEXT(1, 1, 1);
        }";
    let mut resources = with_payload(1);
    run(Stage::Task, source, &mut resources);
    assert_eq!(resources.buffers[&Resources::PAYLOAD], bytes(&[6]));
}

#[test]
fn a_payload_keeps_its_layout_although_one_stage_has_its_struct_in_a_block() {
    let payload = "struct S { float a; }; struct P { S s; float b; }; taskPayloadSharedEXT P p;";
    let task = format!(
        "{payload} layout(binding = 0) uniform U {{ P given; }};
        void main() {{ p = given; EmitMeshTasksEXT(1, 1, 1); }}"
    );
    let mesh = format!(
        "{payload} layout(points, max_vertices = 1, max_primitives = 1) out;
        void main() {{
            SetMeshOutputsEXT(1, 1); gl_MeshVerticesEXT[0].gl_Position = vec4(p.s.a, p.b, 0, 0);
        }}"
    );
    let mut resources = with_payload(8);
    resources.buffers.insert(0, bytes(&floats(1..9)));
    run(Stage::Task, &task, &mut resources);
    let mesh = run(Stage::Mesh, &mesh, &mut resources);
    assert_eq!(mesh.vertices[&0]["position"][..2], floats([1, 5]));
}
