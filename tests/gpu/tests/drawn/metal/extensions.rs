//! What MSL has in another form than GLSL's extensions do.

use chamfer::{Options, Source, Stage};
use chamfer_gpu::Scene;
use chamfer_gpu::metal::Program;

use super::{bytes, computes, fill, floats};

/// The first pixel of four. `at` is -0.5 there, and grows by 1 from one pixel to the next.
#[track_caller]
fn first_pixel(vertex: &str, fragment: &str) -> [f32; 4] {
    let vertex = format!("#version 450\n in vec4 position; {vertex}");
    let fragment = format!("#version 450\n out vec4 color; {fragment}");
    let sources = [Source::new(Stage::Vertex, &vertex), Source::new(Stage::Fragment, &fragment)];
    let program = Program::translate(&Options::default(), &sources);
    program.draw(&Scene::covering(), 1, 2).unwrap()[0].pixels[0]
}

#[test]
fn inputs_and_their_parts_are_interpolated_elsewhere() {
    let vertex = "out vec2 at; out float list[2]; flat out float same;
        void main() {
            gl_Position = position; at = position.xy; list = float[](7, position.x); same = 3;
        }";
    let fragment = "sample in vec2 at; in float list[2]; flat in float same;
        float left() { return at.x; }
        void main() {
            color.x = interpolateAtOffset(at.x, vec2(0.25, 0)) + 8 * left();
            color.y = interpolateAtOffset(list[gl_SampleID + 1], vec2(-0.25, 0));
            color.z = interpolateAtCentroid(same) + interpolateAtSample(at, 0).x;
            color.w = gl_SamplePosition.x;
        }";
    assert_eq!(first_pixel(vertex, fragment), [-4.25, -0.75, 2.5, 0.5]);
}

#[test]
fn a_fragment_reads_its_clip_distances() {
    let vertex = "out float gl_ClipDistance[2];
        void main() {
            gl_Position = position; gl_ClipDistance[0] = 2; gl_ClipDistance[1] = position.x + 4;
        }";
    let fragment = "in float gl_ClipDistance[2];
        float second() { return gl_ClipDistance[1]; }
        void main() { color = vec4(gl_ClipDistance[0], second(), 0, 0); }";
    assert_eq!(first_pixel(vertex, fragment), [2.0, 3.5, 0.0, 0.0]);
}

#[test]
fn dot_products_of_integers_saturate() {
    let source = "void main() {
            int most = 0x7fffffff * one;
            put(dotPacked4x8AccSatEXT(0x7f7f * one, 0x7f7f, most - 9) == most);
            put(dotPacked4x8AccSatEXT(0xffu * one, 0x80, -most) == -most - 1);
            put(dotPacked4x8AccSatEXT(0xffffu * one, 0xffffu, ~9u) == ~0u);
            put(dotEXT(i8vec3(-128, 2, one), u8vec3(255, 3, 1)));
            put(dotAccSatEXT(i16vec2(-3, one), i16vec2(2, 1), 7));
            put(dotAccSatEXT(ivec2(5, one), ivec2(2), most) == most);
            put(dotAccSatEXT(uvec2(5, one), uvec2(2), ~3u) == ~0u);
        }";
    let extensions = ["EXT_integer_dot_product", "EXT_shader_explicit_arithmetic_types"];
    computes(&extensions, source, |_, _| {}, &[1, 1, 1, -32633, 2, 1, 1]);
}

#[test]
fn a_store_of_three_components_leaves_the_padding_alone() {
    let source = "struct S { vec3 v; };
        layout(binding = 1) buffer B { vec3 alone; mat2x3 m; S s[2]; vec3 list[]; };
        layout(binding = 2) coherent buffer C { vec3 shown; };
        void main() {
            vec3 v = vec3(one); alone = v; m = mat2x3(v, v); m[one] *= 2; s = S[](S(v), S(v));
            list[one - 1]++; shown = v;
        }";
    let setup = |_: &mut _, scene: &mut _| {
        fill(scene, "B", &floats([9; 24]));
        fill(scene, "C", &floats([9; 4]));
    };
    let blocks = computes(&[], source, setup, &[]);
    let rows = [1, 1, 2, 1, 1, 10].map(|it| [it, it, it, 9]);
    assert_eq!(blocks["B"], floats(rows.concat()));
    assert_eq!(blocks["C"], floats([1, 1, 1, 9]));
}

#[test]
fn references_in_a_std140_array_lie_sixteen_bytes_apart() {
    let source = "layout(buffer_reference) buffer Node;
        layout(buffer_reference, std140) buffer Node { Node next[2]; int value; };
        layout(push_constant) uniform P { Node first; };
        void main() {
            first.next[one] = Node(uvec2(first) + uvec2(48, 0));
            Node both[2] = first.next;
            put(++first.next[one].value); put(both[1].value); put(uvec2(both[0]).x == 5);
        }";
    let mut words = [5; 24];
    words[20] = 7;
    let extensions = ["EXT_buffer_reference", "EXT_buffer_reference_uvec2"];
    computes(&extensions, source, |it, _| it.referenced = Some(bytes(&words)), &[8, 8, 1]);
}

#[test]
fn clusters_and_wide_numbers_pass_between_invocations() {
    let source = "layout(local_size_x = 8) in;
        void main() {
            int own = int(gl_SubgroupInvocationID) + one;
            i64vec2 wide = subgroupShuffleXor(i64vec2(own, -own) << 40, 1) >> 40;
            if (own == 6) return;
            ivec2 sums = ivec2(subgroupClusteredAdd(own, 4), subgroupClusteredMin(own, 2));
            bool are_equal = subgroupAllEqual(bvec2(own > 0, own > 8));
            if (own == 8) { put(vec4(sums, wide)); put(are_equal); }
        }";
    let extensions = [
        "KHR_shader_subgroup_clustered",
        "KHR_shader_subgroup_shuffle",
        "KHR_shader_subgroup_vote",
        "EXT_shader_explicit_arithmetic_types",
        "EXT_shader_subgroup_extended_types_int64",
    ];
    computes(&extensions, source, |_, _| {}, &[20, 7, 7, -7, 1]);
}

#[test]
fn a_work_group_takes_derivatives() {
    let source = "layout(local_size_x = 8, derivative_group_linearKHR) in;
        void main() {
            float x = gl_LocalInvocationIndex * gl_LocalInvocationIndex;
            vec4 found = vec4(dFdxFine(x), dFdyFine(x), fwidthFine(-x), 0);
            if (gl_LocalInvocationIndex == 7) put(found);
        }";
    computes(&["KHR_compute_shader_derivatives"], source, |_, _| {}, &[13, 24, 37, 0]);
}

#[test]
fn scoped_barriers_and_atomics_work_on_cleared_memory() {
    let source = "layout(local_size_x = 4) in;
        shared int sum;
        shared int cleared = {};
        void main() {
            atomicStore(sum, 10, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsRelease);
            controlBarrier(gl_ScopeWorkgroup, gl_ScopeDevice, gl_StorageSemanticsShared,
                gl_SemanticsAcquireRelease);
            atomicAdd(sum, one, gl_ScopeWorkgroup, 0, 0);
            controlBarrierArrive(); controlBarrierWait();
            if (gl_LocalInvocationIndex > 0) return;
            put(atomicLoad(sum, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsAcquire));
            put(cleared);
        }";
    let extensions = ["KHR_memory_scope_semantics", "EXT_null_initializer", "EXT_split_barrier"];
    computes(&extensions, source, |_, _| {}, &[14, 0]);
}

#[test]
fn a_lone_shared_block_is_shared() {
    let source = "layout(local_size_x = 4) in;
        shared Marks { int marks[4]; };
        void main() {
            marks[gl_LocalInvocationIndex] = one + int(gl_LocalInvocationIndex);
            barrier();
            if (gl_LocalInvocationIndex == 0) put(marks[3]);
        }";
    computes(&["EXT_shared_memory_block"], source, |_, _| {}, &[4]);
}
