//! Each stage, and what passes between them. For 5.0, `D3DReflect` must find matching signatures.

use chamfer::{Api, Options, Stage};

use super::{BOTH, for_model, program, shader};

const VERTEX: &str = "layout(location = 0) in vec4 position;
    layout(location = 0) out vec2 a; layout(location = 1) flat out int b;
    layout(location = 2) out vec2 c; out float gl_ClipDistance[6];
    void main() {
        gl_Position = position; a = position.xy; b = gl_InstanceIndex; c = position.zw;
        for (int i = 0; i < 6; i++) gl_ClipDistance[i] = position[i % 4];
    }";
const CONTROL: &str = "layout(vertices = 3) out;
    in gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[6]; } gl_in[];
    out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[6]; } gl_out[];
    layout(location = 2) in vec2 c[]; layout(location = 0) out vec2 d[];
    layout(location = 1) patch out vec2 sum;
    void main() {
        gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
        gl_out[gl_InvocationID].gl_ClipDistance[5] = gl_in[gl_InvocationID].gl_ClipDistance[5];
        d[gl_InvocationID] = c[gl_InvocationID];
        barrier();
        sum = d[0] + d[1] + d[2];
        gl_TessLevelOuter = float[](2, 2, 2, 2); gl_TessLevelInner[0] = 2;
    }";
const EVALUATION: &str = "layout(triangles, fractional_odd_spacing) in;
    in gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[6]; } gl_in[];
    layout(location = 0) in vec2 d[]; layout(location = 1) patch in vec2 sum;
    layout(location = 0) out vec2 e; out float gl_ClipDistance[6];
    void main() {
        gl_Position = gl_in[0].gl_Position * gl_TessCoord.x; e = d[1] + sum;
        for (int i = 0; i < 6; i++) gl_ClipDistance[i] = gl_in[2].gl_ClipDistance[i];
    }";
const GEOMETRY: &str =
    "layout(triangles, invocations = 2) in; layout(points, max_vertices = 1) out;
    layout(location = 0) in vec2 e[]; layout(location = 2) out vec2 c;
    void emit() { gl_Layer = gl_InvocationID; EmitVertex(); }
    void main() { gl_Position = gl_in[0].gl_Position; c = e[1]; emit(); }";
const FRAGMENT: &str = "layout(location = 2) in vec2 c; layout(location = 0) out vec4 color;
    void main() { color = vec4(c, gl_FrontFacing, gl_FragCoord.w); }";

#[test]
fn a_fragment_shader_repeats_the_signature_before_it() {
    for model in BOTH {
        program(for_model(model), &[(Stage::Vertex, VERTEX), (Stage::Fragment, FRAGMENT)])
            .has(&["float2 c : TEXCOORD2; float4 gl_ClipDistance : SV_ClipDistance0;"; 2]);
    }
}

#[test]
fn all_five_stages_match() {
    let six = [VERTEX, CONTROL, EVALUATION, GEOMETRY, FRAGMENT].map(String::from);
    let four = six.clone().map(|text| text.replace('6', "4").replace("[5]", "[3]"));
    let translate = |model, texts: &[String]| {
        let stages = Stage::ALL.into_iter().zip(texts.iter().map(String::as_str));
        program(for_model(model), &Vec::from_iter(stages))
    };
    translate(Some(50), &six).is_refused("more than four distances in tessellation");
    for (model, texts) in [(None, six), (Some(50), four)] {
        translate(model, &texts).warns("CF_PATCH_VERTICES").has(&[
            "[partitioning(\"fractional_odd\")]",
            "[domain(\"tri\")]",
            "[instance(2)]",
        ]);
    }
}

#[test]
fn a_hull_shader_needs_its_domain_shader() {
    shader(None, Stage::TessControl, CONTROL).is_refused("translate it together");
}

#[test]
fn a_geometry_shader_may_emit_nothing() {
    for model in BOTH {
        let head = "layout(points) in; layout(points, max_vertices = 1) out;";
        for api in [Api::Vulkan, Api::OpenGl] {
            let text = format!("{head} void main() {{ gl_Position = vec4(1); }}");
            program(Options { api: Some(api), ..for_model(model) }, &[(Stage::Geometry, &text)])
                .has(&["PointStream<Outputs>"]);
        }
    }
}

#[test]
fn a_task_shader_hands_its_payload_to_meshes() {
    let head = "#extension GL_EXT_mesh_shader : require
        layout(local_size_x = 3) in; taskPayloadSharedEXT float scale;";
    let task = format!("{head} void main() {{ scale = 2.0; EmitMeshTasksEXT(1, 1, 1); }}");
    let mesh = format!(
        "{head} layout(triangles, max_vertices = 3, max_primitives = 1) out;
        layout(location = 2) out vec2 c[];
        void main() {{
            SetMeshOutputsEXT(3, 1);
            gl_MeshVerticesEXT[gl_LocalInvocationIndex].gl_Position = vec4(scale);
            c[gl_LocalInvocationIndex].x = 1.0;
            gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
        }}"
    );
    let stages = [(Stage::Task, &*task), (Stage::Mesh, &mesh), (Stage::Fragment, FRAGMENT)];
    program(for_model(None), &stages).has(&["DispatchMesh(", "SetMeshOutputCounts(3u, 1u)"]);
    program(for_model(Some(64)), &stages).is_refused("from shader model 6.5 on");
}
