//! Compute shaders as WGSL on wgpu, and as MSL on the CPU.

use chamfer::{Api, Options, Source, Stage};
use chamfer_gpu::{Scene, metal, webgpu};

#[test]
fn compute_with_atomics_and_shared_memory() {
    let compute = "#version 320 es
        precision highp float; precision highp int;
        layout(local_size_x = 8) in;
        layout(std430, binding = 0) buffer Data { uint total; uint highest; uint values[]; };
        layout(binding = 0, offset = 4) uniform atomic_uint counters[2];
        uniform uint scale;
        shared uint staged[8]; shared uint sum;
        void main() {
            uint own = gl_LocalInvocationIndex;
            if (own == 0u) sum = 0u;
            staged[own] = values[gl_GlobalInvocationID.x] * scale;
            memoryBarrierShared(); barrier();
            atomicAdd(sum, staged[own]);
            atomicMax(highest, staged[own]);
            values[gl_GlobalInvocationID.x] = staged[7u - own];
            atomicCounterIncrement(counters[1]);
            memoryBarrierShared(); barrier();
            if (own == 0u) { atomicAdd(total, sum); atomicCounterDecrement(counters[0]); }
        }";
    let mut scene = Scene::default();
    scene.uniforms.insert("scale".into(), vec![3.0]);
    scene.blocks.insert(
        "Data".into(),
        vec![[0, 0].into_iter().chain(0..16_u32).flat_map(u32::to_ne_bytes).collect()],
    );
    for harden in [false, true] {
        let options = Options { harden, api: Some(Api::OpenGl), ..Options::default() };
        let sources = [Source::new(Stage::Compute, compute)];
        let program = webgpu::Program::translate(&options, &sources);
        assert_eq!(program.reflection.work_group_size, Some([8, 1, 1]));
        let on_metal = metal::Program::translate(&options, &sources).dispatch(&scene, 2).unwrap();
        for buffers in [program.dispatch(&scene, 2), on_metal] {
            assert_eq!(
                buffers["Data"],
                [360, 45, 21, 18, 15, 12, 9, 6, 3, 0, 45, 42, 39, 36, 33, 30, 27, 24]
            );
            assert_eq!(buffers["counters[0]"][..3], [0, -2_i32 as u32, 16]);
        }
    }
}

#[test]
fn wgpu_sets_overrides_that_stand_in_vectors() {
    let compute = "#version 450
        layout(constant_id = 0) const int N = 1; const ivec2 pair = ivec2(N, 2);
        layout(binding = 0) buffer Data { ivec3 chosen; int part; };
        void main() { part ^= pair[0]; chosen = N > 1 ? ivec3(ivec2(7), N) : ivec3(1); }";
    let mut scene = Scene::default();
    scene.blocks.insert("Data".into(), vec![vec![0; 16]]);
    scene.constants.insert(0, 5.0);
    let program =
        webgpu::Program::translate(&Options::default(), &[Source::new(Stage::Compute, compute)]);
    assert_eq!(program.dispatch(&scene, 1)["Data"], [7, 7, 5, 5]);
}
