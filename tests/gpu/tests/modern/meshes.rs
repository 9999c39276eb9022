//! A task shader, a mesh shader and a fragment shader, linked together.

use chamfer::{Source, Stage};
use chamfer_gpu::Image;
use chamfer_gpu::vulkan::Program;
use chamfer_gpu::vulkan::Resource::Storage;

use crate::{in_each_variant, shader};

const PAYLOAD: &str = "
    struct Work { uint pixels[4]; float weights[4]; };
    taskPayloadSharedEXT Work work;
";

/// It asks for a mesh at each pixel whose weight is not zero.
const TASK: &str = "
    layout(local_size_x = 4) in;
    layout(binding = 0) readonly buffer Weights { uint weights[4]; };
    shared uint count;
    void main() {
        uint pixel = gl_LocalInvocationIndex;
        if (pixel == 0) count = 0;
        barrier();
        if (weights[pixel] != 0) {
            uint slot = atomicAdd(count, 1);
            work.pixels[slot] = pixel;
            work.weights[slot] = float(weights[pixel]);
        }
        barrier();
        EmitMeshTasksEXT(count, 1, 1);
    }";

/// It covers its pixel with two triangles. The second would hide the first, and is culled where the
/// weight is odd.
const MESH: &str = "
    layout(local_size_x = 3) in;
    layout(triangles, max_vertices = 3, max_primitives = 2) out;
    layout(location = 0) out Vertex { vec2 corner; float weight; } vertices[];
    layout(location = 2) perprimitiveEXT out float mesh_count[];
    void main() {
        uint i = gl_LocalInvocationIndex;
        uint pixel = work.pixels[gl_WorkGroupID.x];
        float weight = work.weights[gl_WorkGroupID.x];
        SetMeshOutputsEXT(3, 2);
        vec2 corner = vec2[](vec2(0, 0), vec2(1, 0), vec2(0.5, 1))[i];
        gl_MeshVerticesEXT[i].gl_Position = vec4(corner + vec2(pixel % 2, pixel / 2) - 1.0, 0, 1);
        vertices[i].corner = corner;
        vertices[i].weight = weight;
        if (i < 2) {
            gl_PrimitiveTriangleIndicesEXT[i] = uvec3(i, i + 1, (i + 2) % 3);
            gl_MeshPrimitivesEXT[i].gl_PrimitiveID = int(10 * pixel + i);
            // Lavapipe 26.2 can abort if anything but a constant is stored here.
            gl_MeshPrimitivesEXT[i].gl_CullPrimitiveEXT = false;
            if (i == 1 && uint(weight) % 2 == 1) gl_MeshPrimitivesEXT[i].gl_CullPrimitiveEXT = true;
            mesh_count[i] = float(gl_NumWorkGroups.x);
        }
    }";

const FRAGMENT: &str = "
    layout(location = 0) in Vertex { vec2 corner; float weight; };
    layout(location = 2) perprimitiveEXT in float mesh_count;
    layout(location = 0) out vec4 color;
    void main() { color = vec4(corner.x + 2.0 * corner.y, weight, mesh_count, gl_PrimitiveID); }";

fn expected_pixels(weights: [u32; 4]) -> Vec<[f32; 4]> {
    let mesh_count = weights.iter().filter(|&&weight| weight != 0).count();
    let color = |(weight, pixel): (u32, u32)| {
        let primitive = 10 * pixel + u32::from(weight.is_multiple_of(2));
        match weight {
            0 => Image::BACKGROUND,
            _ => [1.5, weight as f32, mesh_count as f32, primitive as f32],
        }
    };
    weights.into_iter().zip(0..).map(color).collect()
}

#[test]
fn a_task_shader_chooses_the_meshes_and_gives_them_its_payload() {
    let texts = [
        (Stage::Task, [PAYLOAD, TASK].concat()),
        (Stage::Mesh, [PAYLOAD, MESH].concat()),
        (Stage::Fragment, FRAGMENT.into()),
    ];
    let texts = texts.map(|(stage, text)| (stage, shader(&["EXT_mesh_shader"], &text)));
    let sources = texts.each_ref().map(|(stage, text)| Source::new(*stage, text));
    in_each_variant(|options| {
        for weights in [[3, 0, 8, 5], [0, 6, 0, 0]] {
            let program = Program::translate(options, &sources).bind(&[Storage(&weights)]);
            assert_eq!(program.draw_meshes(1).pixels, expected_pixels(weights));
        }
    });
}
