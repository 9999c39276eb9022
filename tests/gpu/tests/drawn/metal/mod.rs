//! MSL, checked and run by the judge.

mod extensions;
mod meshes;
mod rays;

use std::collections::BTreeMap;

use chamfer::{Api, Options, Source, Spec, Stage, Target, Translator};
use chamfer_gpu::metal::{Program, lowest_version};
use chamfer_gpu::{Image, Scene, Texture};
use chamfer_metal::Function;

use crate::{covering, found_in, nothing_found, putting};

/// Runs one group of a shader that `put`s what it finds. Returns the words of each storage block.
#[track_caller]
pub fn computes(
    extensions: &[&str],
    source: &str,
    setup: impl Fn(&mut Program, &mut Scene),
    expected: &[i32],
) -> BTreeMap<String, Vec<u32>> {
    let options = Options { api: Some(Api::Vulkan), ..Options::default() };
    let source = putting(extensions, source);
    let mut program = Program::translate(&options, &[Source::new(Stage::Compute, &source)]);
    let mut scene = Scene::default();
    fill(&mut scene, "Found", &nothing_found(expected.len()));
    setup(&mut program, &mut scene);
    let blocks = program.dispatch(&scene, 1).unwrap();
    assert_eq!(found_in(&blocks["Found"]), expected, "as MSL");
    blocks
}

/// One stage of Vulkan's, for a test that binds its resources by their slots.
#[track_caller]
fn compile(stage: Stage, source: &str) -> Function {
    let options =
        Options { target: Target::Msl, api: Some(Api::Vulkan), verify: true, ..Options::default() };
    let translation = Translator::new(options).unwrap().translate(&[Source::new(stage, source)]);
    let translation = translation.unwrap_or_else(|report| panic!("{report}"));
    let version = lowest_version(&translation.reflection).unwrap();
    Function::compile(translation.text(stage).unwrap(), version).unwrap()
}

#[track_caller]
fn draw(options: &Options, fragment: &str, scene: &Scene) -> Image {
    let vertex = covering(fragment);
    let sources = [Source::new(Stage::Vertex, &vertex), Source::new(Stage::Fragment, fragment)];
    Program::translate(options, &sources).draw(scene, 1, 2).unwrap().remove(0)
}

/// The colour that `fragment` gives every pixel.
#[track_caller]
pub fn color(options: &Options, fragment: &str, uniforms: &[(&str, &[f64])]) -> [f32; 4] {
    let mut scene = Scene::covering();
    scene.uniforms.extend(uniforms.iter().map(|&(name, values)| (name.into(), values.into())));
    draw(options, fragment, &scene).color()
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_ne_bytes()).collect()
}

fn fill(scene: &mut Scene, block: &str, words: &[u32]) {
    scene.blocks.insert(block.into(), vec![bytes(words)]);
}

fn floats(values: impl IntoIterator<Item = u16>) -> Vec<u32> {
    values.into_iter().map(|value| f32::from(value).to_bits()).collect()
}

/// Two by two texels, whose components count from 1 to 16.
fn counting_texture() -> Texture {
    let texel = |first: u8| std::array::from_fn(|at| f32::from(first + at as u8));
    Texture { size: [2, 2, 1], levels: vec![[1, 5, 9, 13].map(texel).into()], is_filtered: false }
}

#[test]
fn one_struct_is_copied_between_layouts() {
    let source = "struct S { bool b; float f[2]; mat2 m; vec3 v; float after; };
        layout(binding = 1, row_major) uniform Padded { S padded; };
        layout(binding = 2) buffer Tight { S tight; };
        void main() {
            S s = padded; tight = s; put(tight == padded); tight.b = !s.b; put(tight != s);
            tight.v.zx += tight.m[one]; tight.v[one] = 0;
        }";
    let setup = |_: &mut _, scene: &mut _| fill(scene, "Padded", &floats(1..=24));
    let blocks = computes(&[], source, setup, &[1, 1]);
    assert_eq!(blocks["Tight"], floats([0, 5, 9, 0, 13, 17, 14, 18, 39, 0, 37, 24]));
}

#[test]
fn the_scalar_layout_has_no_padding() {
    let source = "layout(binding = 1, scalar) buffer B { float a; vec4 b; mat3 m; vec3 rest[]; };
        void main() { put(b); put((m * rest[one]).y); put(rest.length()); m[one].z = 0; }";
    let setup = |_: &mut _, scene: &mut _| fill(scene, "B", &floats(0..20));
    let blocks = computes(&["EXT_scalar_block_layout"], source, setup, &[1, 2, 3, 4, 492, 2]);
    assert_eq!(blocks["B"][9..12], floats([9, 0, 11]));
}

#[test]
fn each_open_array_has_its_own_length() {
    let source = "layout(binding = 5) buffer Late { vec4 late[]; };
        layout(binding = 2) buffer Unused { int unused[]; };
        layout(binding = 3) buffer Early { int head; int early[]; };
        void main() { put(late.length()); put(early.length()); put(found.length()); }";
    let setup = |_: &mut _, scene: &mut _| {
        fill(scene, "Late", &[0; 20]);
        fill(scene, "Early", &[0; 8]);
    };
    computes(&[], source, setup, &[5, 7, 3]);
}

#[test]
fn push_constants_have_their_offsets() {
    let source = "layout(push_constant) uniform P { layout(offset = 8) int a; bool b; vec2 c[2]; };
        void main() { put(a); put(b); put(c[one].x); }";
    let words = [vec![0, 0, 7, 2], floats(1..5)].concat();
    computes(&[], source, |_, scene| fill(scene, "P", &words), &[7, 1, 3]);
}

#[test]
fn specialisation_constants_are_function_constants() {
    let source = "layout(constant_id = 0) const int N = 2;
        layout(constant_id = 1) const bool B = false;
        layout(constant_id = 2) const float F = 1.0;
        const uvec2 V = uvec2(N * 2, B);
        const float ROOT = sqrt(F) + N;
        void main() { put(int(V.x + V.y)); put(ROOT); }";
    computes(&[], source, |_, _| {}, &[4, 3]);
    let values = [(0, 5.0), (1, 1.0), (2, 16.0)];
    computes(&[], source, |_, scene| scene.constants = values.into(), &[11, 9]);
}

#[test]
fn atomics_mind_signs_and_the_order_of_their_operands() {
    let source = "layout(binding = 1) buffer B { ivec2 i; uint u; };
        void main() {
            put(atomicMin(i.y, -3)); atomicMin(u, ~0u);
            put(atomicCompSwap(i.x, 4, 9)); put(atomicCompSwap(i.x, 4, 1));
        }";
    let blocks = computes(&[], source, |_, scene| fill(scene, "B", &[4, 5, 6]), &[5, 4, 9]);
    assert_eq!(blocks["B"], [9, (-3i32).cast_unsigned(), 6]);
}

#[test]
fn images_and_texture_buffers_are_read_and_written() {
    let source = "layout(binding = 1, rgba32f) uniform image2D picture;
        layout(binding = 2) uniform samplerBuffer row;
        void flip() { imageStore(picture, ivec2(0), imageLoad(picture, ivec2(1)).wzyx); }
        void main() {
            flip(); put(imageLoad(picture, ivec2(0))); put(imageSize(picture).y);
            put(texelFetch(row, one).x); put(textureSize(row));
        }";
    let setup = |_: &mut _, scene: &mut Scene| {
        scene.textures.extend(["picture", "row"].map(|it| (it.into(), vec![counting_texture()])));
    };
    computes(&[], source, setup, &[16, 15, 14, 13, 2, 5, 2]);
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
            first.is_last = !first.next.is_last;
            for (Node node = first; ; node = node.next) {
                put(++node.value); if (node.is_last) break;
            }
        }";
    let nodes = bytes(&[0, 0, 3, 1, 0, 0, 8, 1]);
    let extensions = ["EXT_buffer_reference", "EXT_buffer_reference_uvec2"];
    computes(&extensions, source, |program, _| program.referenced = Some(nodes.clone()), &[4, 9]);
}

#[test]
fn small_and_wide_types_keep_their_signs() {
    let source = "layout(binding = 1, scalar) buffer B {
            int8_t a; uint8_t b; int16_t c; f16vec2 h;
        };
        void main() {
            put(int(a)); put(int(b)); put(int(uint16_t(a))); put(int(c * int16_t(-2)));
            put(int(b + b)); put(int(~b >> 1)); put(float(h.y + 0.5hf + tanh(h.x)));
            int64_t wide = int64_t(one) << 40;
            put(int(wide >> 38)); put(int(-wide / (wide >> 1)));
        }";
    let setup = |_: &mut _, scene: &mut _| fill(scene, "B", &[0xFFFD_FEFF, 0x4300_0000]);
    let extensions = ["EXT_shader_explicit_arithmetic_types", "EXT_scalar_block_layout"];
    computes(&extensions, source, setup, &[-1, 254, 65535, 6, 252, 0, 4, 4, -2]);
}

#[test]
fn subgroups_share_values() {
    let source = "layout(local_size_x = 4) in;
        void main() {
            int own = int(gl_SubgroupInvocationID) + one;
            uvec4 votes = subgroupBallot(own > 2);
            vec4 sums = vec4(subgroupAdd(own), subgroupExclusiveMul(own),
                subgroupBroadcast(own, 1), votes.x);
            vec4 bits = vec4(subgroupBallotBitCount(votes), subgroupBallotFindLSB(votes),
                gl_SubgroupLtMask.x, subgroupAllEqual(own));
            if (own == 4) { put(sums); put(bits); }
        }";
    let extensions = ["arithmetic", "ballot", "vote"].map(|it| format!("KHR_shader_subgroup_{it}"));
    let extensions = extensions.each_ref().map(String::as_str);
    computes(&extensions, source, |_, _| {}, &[10, 6, 2, 12, 2, 2, 7, 0]);
}

#[test]
fn a_discard_leaves_a_loop_that_has_no_other_way_out() {
    let fragment = "#version 300 es
        precision highp float; out vec4 color;
        void wait() { while (gl_FragCoord.x < 1.0) discard; }
        void main() { wait(); color = vec4(1); }";
    let pixels = draw(&Options::default(), fragment, &Scene::covering()).pixels;
    assert_eq!(pixels, [Image::BACKGROUND, [1.0; 4], Image::BACKGROUND, [1.0; 4]]);
}

#[test]
fn webgl_gets_zero_for_a_fetch_out_of_range() {
    let fragment = "#version 300 es
        precision highp float; uniform sampler2D map; uniform int two; out vec4 color;
        void main() {
            color = vec4(texelFetch(map, ivec2(two, 0), 0).x, texelFetch(map, ivec2(0, -two), 0).x,
                texelFetch(map, ivec2(0), two).x, texelFetch(map, ivec2(two - 1), 0).x);
        }";
    let mut scene = Scene::covering();
    scene.uniforms.insert("two".into(), vec![2.0]);
    scene.textures.insert("map".into(), vec![counting_texture()]);
    let options = Options { spec: Some(Spec::WebGl2), ..Options::default() };
    assert_eq!(draw(&options, fragment, &scene).color(), [0.0, 0.0, 0.0, 13.0]);
}

#[test]
fn webgl_gets_wrapped_sums_and_clamped_conversions() {
    let fragment = "#version 300 es
        precision highp float; precision highp int; uniform int most; uniform float huge;
        out vec4 color;
        void main() {
            ivec2 n = ivec2(most); n++; n.y *= -2 - most;
            color = vec4(n.x == -most - 1 && -n.x == n.x, n.y == n.x, int(huge) > 0, uint(-huge));
        }";
    let options = Options { spec: Some(Spec::WebGl2), ..Options::default() };
    let uniforms: [(_, &[f64]); 2] = [("most", &[i32::MAX.into()]), ("huge", &[1e20])];
    assert_eq!(color(&options, fragment, &uniforms), [1.0, 1.0, 1.0, 0.0]);
}

#[test]
fn a_framebuffer_fetch_sees_the_earlier_triangle() {
    let fragment = "#version 300 es
        #extension GL_EXT_shader_framebuffer_fetch : require
        inout highp vec4 color;
        void main() { color = 2.0 * color + 1.0; }";
    let mut scene = Scene { vertices: 6, ..Scene::covering() };
    scene.attributes.values_mut().for_each(|values| *values = values.repeat(2));
    assert_eq!(draw(&Options::default(), fragment, &scene).color(), [3.0; 4]);
}

#[test]
fn long_arrays_of_resources_are_argument_buffers() {
    let source = "layout(binding = 1) uniform sampler2D maps[20];
        layout(binding = 2) uniform texture2D alone[];
        layout(binding = 3) uniform sampler plain;
        layout(binding = 4) buffer Part { int value; } parts[];
        void main() {
            put(texture(maps[19 * one], vec2(0.75)).x);
            put(texture(sampler2D(alone[nonuniformEXT(one)], plain), vec2(0.25)).y);
            put(parts[one].value);
        }";
    let setup = |_: &mut _, scene: &mut Scene| {
        let blank = Texture { levels: vec![vec![[0.0; 4]; 4]], ..counting_texture() };
        for (name, count) in [("maps[0]", 20), ("alone[0]", 2)] {
            let textures = [vec![blank.clone(); count - 1], vec![counting_texture()]];
            scene.textures.insert(name.into(), textures.concat());
        }
        scene.blocks.insert("Part".into(), vec![bytes(&[3]), bytes(&[4])]);
    };
    computes(&["EXT_nonuniform_qualifier"], source, setup, &[13, 2, 4]);
}

#[test]
fn blocks_that_share_a_binding_are_views_of_one_buffer() {
    let source = "layout(binding = 1) buffer Scalars { float s[]; };
        layout(binding = 1) buffer Vectors { vec4 v[]; };
        void main() { s[5] = 9; put(v[one]); put(s.length()); put(v.length()); }";
    computes(&[], source, |_, scene| fill(scene, "Scalars", &floats(0..8)), &[4, 9, 6, 7, 8, 2]);
}

#[test]
fn a_reference_keeps_the_scalar_layout() {
    let source = "layout(buffer_reference) buffer Items;
        struct Item { float head; vec4 tail; };
        layout(buffer_reference, scalar) buffer Items { Item items[]; };
        layout(push_constant) uniform P { Items all; };
        Items counted() { put(-1); return all; }
        void skip(inout Items items) { items = Items(uint64_t(items) + 20); }
        void main() {
            Item second = counted().items[one]; put(second.tail);
            counted().items[0].tail.wx += second.head; put(all.items[0].tail);
            Items rest = all; skip(rest); put(rest.items[0].head);
        }";
    let extensions = ["EXT_buffer_reference", "EXT_scalar_block_layout", "ARB_gpu_shader_int64"];
    let setup = |program: &mut Program, _: &mut _| program.referenced = Some(bytes(&floats(0..10)));
    computes(&extensions, source, setup, &[-1, 6, 7, 8, 9, -1, 6, 2, 3, 9, 5]);
}

#[test]
fn a_coherent_block_may_hold_aggregates() {
    let source = "struct S { int n; };
        layout(binding = 1) coherent buffer Plain { int plain[]; };
        layout(binding = 2) coherent buffer Nested { S s; int list[2]; };
        void main() { S copy = s; put(copy.n + list[one] + plain[0]); }";
    let setup = |_: &mut _, scene: &mut _| {
        fill(scene, "Plain", &[100]);
        fill(scene, "Nested", &[1, 0, 20]);
    };
    computes(&[], source, setup, &[121]);
}

#[test]
fn a_depth_after_early_tests_is_only_a_variable() {
    let fragment = "#version 450
        layout(early_fragment_tests) in; layout(location = 0) out vec4 color;
        void main() { gl_FragDepth = 0.5; color = vec4(gl_FragDepth); }";
    assert_eq!(color(&Options::default(), fragment, &[]), [0.5; 4]);
}
