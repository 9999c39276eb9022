//! SPIR-V on lavapipe: chamfer's own, and what DXC makes of its HLSL.

use chamfer::back::spirv::{self, DebugInfo, Environment};
use chamfer::{Options, Source, Stage, Target};
use chamfer_gpu::Image;
use chamfer_gpu::vulkan::Resource::{self, *};
use chamfer_gpu::vulkan::{Program, Texels};

use crate::{found_in, metal, nothing_found, putting};

const TEXELS: Texels =
    [[1., 2., 3., 4.], [5., 6., 7., 8.], [9., 10., 11., 12.], [13., 14., 15., 16.]];
const COVERING: &str = "#version 450
    void main() {
        gl_Position = vec4(gl_VertexIndex / 2 * 4 - 1, gl_VertexIndex % 2 * 4 - 1, 0, 1);
    }";

/// The lowest version, the highest with a variable for each local, and every workaround on what is
/// between.
fn spirv_variants() -> Vec<Options> {
    let with = |environment, debug_info| Options {
        spirv: spirv::Options { environment, debug_info },
        ..Options::default()
    };
    let enable =
        ["guard-switch", "branch-for-select", "match-varying-precision"].map(String::from).into();
    vec![
        Options::default(),
        with(Some(Environment::Vulkan1_3), DebugInfo::Full),
        Options { enable, ..with(Some(Environment::Vulkan1_1Spirv1_4), DebugInfo::Names) },
    ]
}

/// Those, and HLSL for each of `models`.
fn with_hlsl(models: &[Option<u16>]) -> Vec<Options> {
    let hlsl =
        |&target_version| Options { target: Target::Hlsl, target_version, ..Options::default() };
    spirv_variants().into_iter().chain(models.iter().map(hlsl)).collect()
}

fn all_variants() -> Vec<Options> {
    with_hlsl(&[None, Some(50)])
}

fn describe(options: &Options) -> String {
    format!("{:?} {:?} {:?}", options.target, options.target_version, options.spirv)
}

/// Runs one group of a shader that `put`s what it finds, after `setup` has bound what follows
/// binding 0.
#[track_caller]
fn computes(
    variants: Vec<Options>,
    extensions: &[&str],
    source: &str,
    setup: impl Fn(Program) -> Program,
    expected: &[i32],
) -> Vec<Program> {
    let source = putting(extensions, source);
    let initial = nothing_found(expected.len());
    let mut programs = Vec::new();
    for options in variants {
        let program = Program::translate(&options, &[Source::new(Stage::Compute, &source)]);
        let program = setup(program.bind(&[Storage(&initial)])).dispatch(1);
        assert_eq!(found_in(&program.words(0)), expected, "with {}", describe(&options));
        programs.push(program);
    }
    programs
}

/// The same, and as MSL too, for a shader that needs nothing from the host.
#[track_caller]
fn finds(source: &str, expected: &[i32]) {
    computes(all_variants(), &[], source, |program| program, expected);
    metal::computes(&[], source, |_, _| {}, expected);
}

#[track_caller]
fn draws(
    variants: Vec<Options>,
    stages: &[(Stage, &str)],
    bindings: &[Resource<'_>],
    expected: Texels,
) {
    let sources = Vec::from_iter(stages.iter().map(|&(stage, text)| Source::new(stage, text)));
    for options in variants {
        let program = bindings
            .iter()
            .fold(Program::translate(&options, &sources), |program, &it| program.bind(&[it]));
        assert_eq!(program.draw().pixels, expected, "with {}", describe(&options));
    }
}

fn floats(values: impl IntoIterator<Item = u16>) -> Vec<u32> {
    values.into_iter().map(|value| f32::from(value).to_bits()).collect()
}

#[test]
fn operands_and_arguments_go_from_left_to_right() {
    finds(
        "int g;
        void both(inout int a, inout int b) { a += 1; b += 10; g = 100; }
        int add(inout int a, int b) { return a + b; }
        void early(out int a) { a = 1; put(g); }
        void main() {
            int a = one, i = 0, list[3] = int[](0, 0, 0);
            put(a + (a = 5) + a);
            both(a, a); put(a == 6 || a == 15);
            a = one; put(add(a, a++)); put(a);
            both(list[i++], list[i++]); put(list[0]); put(list[1]); put(i);
            early(g); put(g);
        }",
        &[11, 1, 2, 1, 1, 10, 2, 100, 1],
    );
}

#[test]
fn a_vector_is_read_after_its_index() {
    finds(
        "ivec2 v = ivec2(1, 2); int f() { v += 10; return one; } \
         void main() { put(v[f()]); put(v.yx[f()]); }",
        &[12, 21],
    );
}

#[test]
fn swizzles_are_stored_to() {
    finds(
        "shared vec4 s;
        void set(out vec2 v) { v = vec2(20, 30); }
        void main() {
            vec4 v = vec4(one, 2, 3, 4);
            v.zx = v.xz; v.wzyx.x++; v.yzw[one] *= 7; put(v);
            set(v.wy); v.x = v.w + 1; put(v);
            s.wzyx = v; s.xz += 1; s.zyx.zy.x = 0; put(s);
        }",
        &[3, 2, 7, 5, 21, 30, 7, 20, 0, 7, 31, 21],
    );
}

#[test]
fn a_value_is_not_reused_after_it_may_have_changed() {
    finds(
        "void bump(inout int a) { a++; }
        void main() {
            int a = one, b = 0, c = 7;
            for (int i = 0; i < 3; i++) { b += a; if (i == 1) continue; a *= 2; } put(a); put(b);
            if (one > 1) c = 8; else if ((b = 9) > 20) c = 10; put(b + c);
            if (one == 1 || (c = 0) == 0) bump(c); put(c);
            switch (one) { case 0: a = 1; int d = 4; case 1: d = a; a = 2; default: put(a + d); }
            do { put(a); } while (++a < 4);
            mat2 m = mat2(one); m[one][0] = 5; put(m[1].x); m[0].y = 6; put(m[0][1] + m[1][0]);
        }",
        &[4, 5, 16, 8, 6, 2, 3, 5, 11],
    );
}

#[test]
fn a_long_chain_takes_only_its_first_true_arm() {
    let arms = String::from_iter(
        (0..200)
            .map(|at| format!("if (test(n, {at})) {{ put({at}); if (n == 150) break; }} else ")),
    );
    let source = format!(
        "int tests; bool test(int n, int at) {{ tests++; return n <= at; }}
        void main() {{ for (int n = 250 * one; n > 0; n -= 50) {{ {arms} put(-1); }} put(tests); }}"
    );
    // DXC nests the arms, more deeply than lavapipe can follow.
    computes(spirv_variants(), &[], &source, |program| program, &[-1, -1, 150, 551]);
}

#[test]
fn constructors_pad_cut_and_convert() {
    finds(
        "void main() {
            mat2 m = mat2(ivec3(one, 2, 3), true); put(vec4(m));
            mat4 wide = mat4(m); put(wide[1]); put(wide[3]);
            put(vec4(mat2(mat3(one + 1)) - 1)); put(vec4(bvec2(one, 0.0), uvec3(one)));
        }",
        &[1, 2, 3, 1, 3, 1, 0, 0, 0, 0, 0, 1, 1, -1, -1, 1, 1, 0, 1, 1],
    );
}

#[test]
fn one_struct_is_copied_between_layouts() {
    let source = "struct S { bool b; float f[2]; mat2 m; };
        layout(binding = 1, row_major) uniform Padded { S padded; };
        layout(binding = 2) buffer Tight { S tight; };
        void main() {
            S s = padded; tight = s; put(tight == padded); tight.b = !s.b; put(tight != s);
        }";
    let setup =
        |program: Program| program.bind(&[Uniforms(&floats(1..=20))]).bind(&[Storage(&[0; 8])]);
    for program in computes(all_variants(), &[], source, setup, &[1, 1]) {
        assert_eq!(program.words(2), floats([0, 5, 9, 0, 13, 17, 14, 18]));
    }
}

#[test]
fn long_arrays_are_copied_and_compared() {
    let source = "layout(binding = 1) uniform Padded { float padded[40]; };
        layout(binding = 2) buffer Tight { float tight[40]; float rest[]; };
        void main() {
            tight = padded; put(tight == padded); tight[39] = 0; put(tight == padded);
            put(rest.length());
        }";
    let setup =
        |program: Program| program.bind(&[Uniforms(&floats(0..160))]).bind(&[Storage(&[0; 43])]);
    for program in computes(all_variants(), &[], source, setup, &[1, 0, 3]) {
        assert_eq!(program.words(2)[..39], floats((0..39).map(|at| 4 * at)));
    }
}

#[test]
fn push_constants_have_their_offsets() {
    let source = "layout(push_constant) uniform P { layout(offset = 8) int a; bool b; vec2 c[2]; };
        void main() { put(a); put(b); put(c[one].x); }";
    computes(
        all_variants(),
        &[],
        source,
        |program| program.push(&[0, 0, 7, 2]).push(&floats(1..5)),
        &[7, 1, 3],
    );
}

#[test]
fn specialisation_reaches_expressions_sizes_and_the_work_group() {
    let source = "layout(local_size_x_id = 9) in;
        layout(constant_id = 0) const int N = 2;
        layout(constant_id = 1) const bool B = false;
        layout(constant_id = 2) const float F = 1.0;
        const uvec2 V = uvec2(N * 2, B);
        const float ROOT = sqrt(F) + N;
        shared int each[gl_WorkGroupSize.x];
        void main() {
            each[gl_LocalInvocationIndex] = int(gl_LocalInvocationID.x); barrier();
            if (gl_LocalInvocationIndex > 0) return;
            int list[B ? V.x + V.y : 1u];
            put(list.length()); put(ROOT); put(each.length()); put(each[each.length() - 1]);
        }";
    computes(all_variants(), &[], source, |program| program, &[1, 3, 1, 0]);
    let setup = |it: Program| {
        it.specialize(0, 5).specialize(1, 1).specialize(2, 16f32.to_bits()).specialize(9, 6)
    };
    computes(spirv_variants(), &[], source, setup, &[11, 9, 6, 5]);
    // HLSL computes a length only from scalars.
    let source = source.replace("B ? V.x + V.y : 1u", "N * 2 + int(B)");
    computes(all_variants(), &[], &source, setup, &[11, 9, 6, 5]);
}

#[test]
fn atomics_mind_signs_and_the_order_of_their_operands() {
    let source = "layout(binding = 1) buffer B { ivec2 i; uint u; };
        void main() {
            put(atomicMin(i.y, -3)); atomicMin(u, ~0u); put(atomicCompSwap(i.x, 4, 9));
        }";
    for program in computes(
        all_variants(),
        &[],
        source,
        |program| program.bind(&[Storage(&[4, 5, 6])]),
        &[5, 4],
    ) {
        assert_eq!(program.words(1), [9, (-3i32).cast_unsigned(), 6]);
    }
}

#[test]
fn textures_are_sampled_fetched_and_gathered() {
    let source = "layout(binding = 1) uniform sampler2D combined[2];
        layout(binding = 2) uniform texture2D alone;
        layout(binding = 3) uniform sampler nearest;
        layout(binding = 4) uniform samplerBuffer row;
        float look(sampler2D s) { return texture(s, vec2(0.75, 0.25)).x; }
        void main() {
            put(look(combined[0])); put(look(combined[1]));
            put(textureProj(combined[1], vec4(1, 3, 99, 4)).x);
            put(textureLodOffset(sampler2D(alone, nearest), vec2(0.25), 0, ivec2(1, 1)).y);
            put(texelFetch(sampler2D(alone, nearest), ivec2(0, one), 0).z);
            put(textureGather(combined[1], vec2(0.5), 3));
            put(texelFetch(row, 2).x); put(textureSize(row)); put(textureSize(combined[0], 0).y);
        }";
    let setup = |program: Program| {
        let program = program.bind(&[Combined([[-1.0; 4]; 4]), Combined(TEXELS)]);
        program.bind(&[Texture(TEXELS)]).bind(&[Sampler]).bind(&[TexelBuffer(TEXELS)])
    };
    computes(spirv_variants(), &[], source, setup, &[-1, 5, 9, 14, 11, 12, 16, 8, 4, 9, 4, 2]);
}

#[test]
fn images_are_read_and_written() {
    let source = "layout(binding = 1, rgba32f) uniform image2D picture;
        void flip(image2D it) { imageStore(it, ivec2(0, 0), imageLoad(it, ivec2(1, 1)).wzyx); }
        void main() { flip(picture); put(imageSize(picture).x); }";
    for program in computes(
        all_variants(),
        &[],
        source,
        |program| program.bind(&[Resource::Image(TEXELS)]),
        &[2],
    ) {
        assert_eq!(program.words(1)[..5], floats([16, 15, 14, 13, 5]));
    }
}

#[test]
fn references_are_followed_and_cast() {
    let source = "layout(buffer_reference) buffer Node;
        layout(buffer_reference, buffer_reference_align = 8) buffer Node {
            Node next; int value; bool is_last;
        };
        layout(push_constant) uniform P { Node first; };
        void main() {
            first.next = Node(uvec2(first) + uvec2(16, 0));
            for (Node node = first; ; node = node.next) {
                put(node.value++); if (node.is_last) break;
            }
        }";
    let setup =
        |program: Program| program.bind(&[Storage(&[0, 0, 3, 0, 0, 0, 8, 1])]).push_address(1);
    for program in computes(
        spirv_variants(),
        &["EXT_buffer_reference", "EXT_buffer_reference_uvec2"],
        source,
        setup,
        &[3, 8],
    ) {
        assert_eq!([program.words(1)[2], program.words(1)[6]], [4, 9]);
    }
}

#[test]
fn small_and_wide_types_keep_their_signs() {
    let source = "layout(binding = 1, scalar) buffer B {
            int8_t a; uint8_t b; int16_t c; f16vec2 h;
        };
        void main() {
            put(int(a)); put(int(b)); put(int(uint16_t(a))); put(int(c * int16_t(-2)));
            put(float(h.y + 0.5hf));
            int64_t wide = int64_t(one) << 40;
            put(int(findMSB(wide))); put(int(findMSB(-wide))); put(int(findLSB(wide)));
            put(int(findLSB(wide - wide)));
            put(int(bitCount(wide - 1))); put(int(double(wide) / 1e10lf));
        }";
    let setup = |program: Program| program.bind(&[Storage(&[0xFFFD_FEFF, 0x4300_0000])]);
    let extensions = ["EXT_shader_explicit_arithmetic_types", "EXT_scalar_block_layout"];
    computes(
        spirv_variants(),
        &extensions,
        source,
        setup,
        &[-1, 254, 65535, 6, 4, 40, 39, 40, -1, 40, 109],
    );
}

#[test]
fn functions_with_two_results_give_each_its_own() {
    finds(
        "void main() {
            float whole; put(modf(2.5 * one, whole) * 10); put(whole);
            int exponent; put(frexp(12.0 * one, exponent) * 100); put(exponent);
            uvec2 u; put(int(uaddCarry(~0u, 3u * one, u.y))); put(int(u.y));
            int high, low; imulExtended(one << 30, -12, high, low); put(high); put(low);
        }",
        &[5, 2, 75, 4, 2, 1, -3, 0],
    );
}

#[test]
fn subgroups_share_values() {
    let source = "layout(local_size_x = 4) in;
        void main() {
            int own = int(gl_SubgroupInvocationID) + one;
            vec4 all = vec4(subgroupAdd(own), subgroupExclusiveMul(own), subgroupBroadcast(own, 1),
                subgroupBallot(own > 2).x);
            if (own == 4) put(all);
        }";
    computes(
        with_hlsl(&[None]),
        &["KHR_shader_subgroup_arithmetic", "KHR_shader_subgroup_ballot"],
        source,
        |it| it,
        &[10, 6, 2, 12],
    );
}

#[test]
fn input_attachments_are_read_at_the_pixel() {
    let fragment = "#version 450
        layout(binding = 0, input_attachment_index = 0) uniform subpassInput first;
        layout(binding = 1, input_attachment_index = 1) uniform subpassInput second;
        layout(location = 0) out vec4 color;
        void main() {
            if (gl_FragCoord.xy == vec2(1.5)) discard;
            color = subpassLoad(first) * subpassLoad(second);
        }";
    let mut expected = TEXELS.map(|texel| texel.map(|it| it * 2.0));
    expected[3] = Image::BACKGROUND;
    draws(
        spirv_variants(),
        &[(Stage::Vertex, COVERING), (Stage::Fragment, fragment)],
        &[Attachment(TEXELS), Attachment([[2.0; 4]; 4])],
        expected,
    );
}

#[test]
fn a_framebuffer_fetch_reads_an_input_attachment() {
    let vertex = "#version 300 es
        void main() {
            gl_Position = vec4(gl_VertexID / 2 * 4 - 1, gl_VertexID % 2 * 4 - 1, 0, 1);
        }";
    let fragment = "#version 300 es
        #extension GL_EXT_shader_framebuffer_fetch : require
        inout highp vec4 color;
        void main() { color += 1.0; }";
    let expected = TEXELS.map(|texel| texel.map(|it| it + 1.0));
    draws(
        spirv_variants(),
        &[(Stage::Vertex, vertex), (Stage::Fragment, fragment)],
        &[Attachment(TEXELS)],
        expected,
    );
}

#[test]
fn values_pass_through_all_five_stages() {
    let control = "#version 450
        layout(vertices = 3) out;
        layout(location = 0) patch out float seed;
        void main() {
            gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
            gl_TessLevelOuter = float[](2, 2, 2, 2); gl_TessLevelInner[0] = 2;
            seed = gl_PatchVerticesIn;
        }";
    let evaluation = "#version 450
        layout(triangles) in;
        layout(location = 0) patch in float seed;
        layout(location = 0) out Data { float a; vec2 b; } data;
        void main() {
            gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position)
                * gl_TessCoord;
            data.a = seed; data.b = vec2(4, 5);
        }";
    let geometry = "#version 450
        layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
        layout(location = 0) in Data { float a; vec2 b; } data[];
        layout(location = 2) flat out vec4 all;
        void main() {
            for (int i = 0; i < gl_in.length(); i++) {
                gl_Position = gl_in[i].gl_Position; all = vec4(data[i].a, data[i].b, 6);
                EmitVertex();
            }
        }";
    let fragment = "#version 450
        layout(location = 2) flat in vec4 all; layout(location = 0) out vec4 color;
        void main() { color = all; }";
    let stages = Vec::from_iter(
        Stage::ALL.into_iter().zip([COVERING, control, evaluation, geometry, fragment]),
    );
    draws(all_variants(), &stages, &[], [[3.0, 4.0, 5.0, 6.0]; 4]);
}

#[test]
fn tessellated_triangles_face_as_in_opengl() {
    let vertex = "#version 400
        void main() {
            gl_Position = vec4(gl_VertexID / 2 * 4 - 1, gl_VertexID % 2 * 4 - 1, 0, 1);
        }";
    let control = "#version 400
        layout(vertices = 3) out;
        void main() {
            gl_TessLevelOuter = float[](1, 1, 1, 1); gl_TessLevelInner = float[](1, 1);
        }";
    let fragment = "#version 400\nout vec4 color; void main() { color = vec4(gl_FrontFacing); }";
    // The covering triangle is clockwise in OpenGL.
    draws(
        spirv_variants(),
        &[(Stage::Vertex, vertex), (Stage::Fragment, fragment)],
        &[],
        [[0.0; 4]; 4],
    );
    for (winding, is_front) in [(", cw", 0.0), (", ccw", 1.0), ("", 1.0)] {
        let evaluation = format!(
            "#version 400\nlayout(quads{winding}) in; \
             void main() {{ gl_Position = vec4(gl_TessCoord.xy * 2 - 1, 0, 1); }}"
        );
        let stages = [
            (Stage::Vertex, vertex),
            (Stage::TessControl, control),
            (Stage::TessEvaluation, &evaluation),
            (Stage::Fragment, fragment),
        ];
        draws(spirv_variants(), &stages, &[], [[is_front; 4]; 4]);
    }
}

#[test]
fn a_store_through_a_swizzle_leaves_the_other_components_of_a_transposed_matrix() {
    let source = "#version 450
        layout(std430, binding = 0, row_major) buffer Data { mat2x4 m; int n; };
        void main() { m[0].wzx[n] = 1.0; m[1].wzy.zx = vec2(2, 3); m[0].zyx[2]++; }";
    let options = Options { enable: vec!["row-to-column-major".into()], ..Options::default() };
    let mut initial = [9.0_f32.to_bits(); 9];
    initial[8] = 1;
    let program = Program::translate(&options, &[Source::new(Stage::Compute, source)]);
    let words = program.bind(&[Storage(&initial)]).dispatch(1).words(0);
    let rows = Vec::from_iter(words[..8].iter().copied().map(f32::from_bits));
    assert_eq!(rows, [10.0, 9.0, 9.0, 2.0, 1.0, 9.0, 9.0, 3.0]);
}

#[test]
fn a_compound_assignment_reads_a_transposed_matrix_last() {
    let source = "#version 450
        layout(std430, binding = 0, row_major) buffer Data { mat2 m; };
        void main() { m[0] -= (m[0].y = 5.0); }";
    let options = Options { enable: vec!["row-to-column-major".into()], ..Options::default() };
    let program = Program::translate(&options, &[Source::new(Stage::Compute, source)]);
    let words = program.bind(&[Storage(&[9.0_f32.to_bits(); 4])]).dispatch(1).words(0);
    let rows = Vec::from_iter(words.into_iter().map(f32::from_bits));
    assert_eq!(rows, [4.0, 9.0, 0.0, 9.0]);
}

#[test]
fn a_matrix_in_a_struct_is_stored_to() {
    let source = "layout(binding = 1) buffer B { mat2 given; float rest[]; };
        struct Frame { mat2 turn; float gain; };
        void main() {
            Frame f = Frame(mat2(rest[0]), 1.0);
            f.turn = given; f.turn[1] = vec2(rest[1]);
            put(vec4(f.turn));
        }";
    let setup = |program: Program| program.bind(&[Storage(&floats(1..7))]);
    computes(all_variants(), &[], source, setup, &[1, 2, 6, 6]);
}

#[test]
fn a_packed_dot_product_saturates() {
    let source = "void main() {
        int bytes = 0x7f * one; uint high = 0xffu * one;
        put(dotPacked4x8AccSatEXT(bytes, 2, 0x7fffff80)); put(dotPacked4x8AccSatEXT(bytes, 2, -4));
        put(dotPacked4x8AccSatEXT(0x80 * one, high, -0x7fffff00));
        put(int(dotPacked4x8AccSatEXT(high, high, ~9u)));
    }";
    let variants = with_hlsl(&[None]).split_off(spirv_variants().len());
    let expected = [i32::MAX, 250, i32::MIN, -1];
    computes(variants, &["EXT_integer_dot_product"], source, |it| it, &expected);
}
