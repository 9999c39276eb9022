//! Task and mesh shaders.

use chamfer::Stage::{Fragment, Mesh, Task, Vertex};
use chamfer::Target;
use spirv::{ExecutionMode, Op, StorageClass};

use super::{Case, shader};
use crate::writer::{assert_has, translate};

const LAYOUT: &str = "layout(local_size_x = 2) in;
    layout(triangles, max_vertices = 6, max_primitives = 4) out;";

const TRIANGLE: &str = "taskPayloadSharedEXT float size;
    layout(location = 0) out vec2 at[];
    layout(location = 1) perprimitiveEXT out float shade[];
    @ SetMeshOutputsEXT(3u, 1u);
    gl_MeshVerticesEXT[gl_LocalInvocationIndex].gl_Position = vec4(size);
    gl_MeshPrimitivesEXT[0].gl_CullPrimitiveEXT = false;
    gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
    at[0] = vec2(at.length());
    shade[0] = float(shade.length());";

fn mesh(text: &str) -> Case {
    shader(Mesh, "EXT_mesh_shader", &format!("{LAYOUT} {text}"))
}

fn fragment(inputs: &str) -> Case {
    let text = format!("{inputs} layout(location = 0) out float color; @ color = shade;");
    shader(Fragment, "EXT_mesh_shader", &text)
}

#[test]
fn the_layout_becomes_modes_and_sizes_the_outputs() {
    let module = mesh(TRIANGLE).module();
    assert_eq!(module.needs(), "MeshShadingEXT SPV_EXT_mesh_shader");
    assert_eq!(module.mode(ExecutionMode::OutputVertices), Some(&[6][..]));
    assert_eq!(module.mode(ExecutionMode::OutputPrimitivesEXT), Some(&[4][..]));
    assert_eq!(module.mode(ExecutionMode::OutputTrianglesEXT), Some(&[][..]));
    assert_eq!(module.values(module.only(Op::SetMeshOutputsEXT)), [3, 1]);
    assert_eq!(module.decorations("shade"), "Location 1, PerPrimitiveEXT");
    assert_eq!(module.decorations("at"), "Location 0");
}

#[test]
fn a_task_ends_by_handing_over_its_payload() {
    let text = "taskPayloadSharedEXT float size; @ size = 2.0; EmitMeshTasksEXT(4u, 5u, 6u);";
    let module = shader(Task, "EXT_mesh_shader", text).optimized().module();
    let operands = module.only(Op::EmitMeshTasksEXT);
    assert_eq!(module.values(&operands[..3]), [4, 5, 6]);
    assert_eq!(module.storage_class(operands[3]), StorageClass::TaskPayloadWorkgroupEXT);
    assert_eq!(module.only(Op::Store)[0], operands[3]);
}

#[test]
fn opengl_has_them_too() {
    let parts = [
        "#extension GL_EXT_mesh_shader : enable",
        "layout(triangles, max_vertices = 6, max_primitives = 4) out;",
        "taskPayloadSharedEXT float size;",
        "layout(location = 0) out vec2 at[6];",
        "layout(location = 1) perprimitiveEXT out float shade[4];",
        "gl_MeshVerticesEXT[gl_LocalInvocationIndex].gl_Position = vec4(size);",
    ];
    assert_has(&mesh(TRIANGLE).to(Target::Glsl).code(), &parts);
    let blocks = "out gl_MeshPerVertexEXT { invariant vec4 gl_Position; } gl_MeshVerticesEXT[];
        perprimitiveEXT out gl_MeshPerPrimitiveEXT { int gl_Layer; } gl_MeshPrimitivesEXT[];";
    let code = mesh(blocks).to(Target::Glsl).code();
    assert_has(&code, &["out gl_MeshPerVertexEXT {\n    invariant vec4 gl_Position;\n}"]);
    assert_has(&code, &["perprimitiveEXT out gl_MeshPerPrimitiveEXT {\n    int gl_Layer;\n}"]);
    mesh(TRIANGLE).to(Target::Wgsl).fails("no mesh shaders");
}

#[test]
fn hardening_leaves_the_outputs_that_invocations_share() {
    let stores = |case: Case| case.module().count(Op::Store);
    assert_eq!(stores(mesh(TRIANGLE).with(|it| it.harden = true)), stores(mesh(TRIANGLE)));
}

#[test]
fn mistakes_in_a_mesh() {
    mesh("@ gl_PrimitiveLineIndicesEXT[0] = uvec2(0);").fails("needs `layout(lines) out;`");
    mesh("layout(location = 0) out float a[5];").fails("but there are 6");
    mesh("taskPayloadSharedEXT float size; @ size = 1.0;").fails("an earlier stage");
    mesh("layout(max_primitives = 257) out;").fails("from 0 to 256");
    shader(Mesh, "EXT_mesh_shader", "layout(points) out;").fails("max_vertices");
}

#[test]
fn a_mesh_links_with_a_fragment_shader_at_the_same_rate() {
    let mesh = mesh(TRIANGLE).optimized();
    let link =
        |other: Case| translate(&mesh.options, &[(Mesh, &mesh.text), (other.stage, &other.text)]);
    let program = link(fragment("layout(location = 1) perprimitiveEXT in float shade;")).unwrap();
    assert_eq!(program.reflection.work_group_size, Some([2, 1, 1]));
    let report = link(fragment("layout(location = 1) in float shade;")).unwrap_err();
    assert!(report.contains("the mesh shader writes `perprimitiveEXT float`"), "{report}");
    let report = link(shader(Vertex, "", "")).unwrap_err();
    assert!(report.contains("cannot be linked with a vertex shader"), "{report}");
}
