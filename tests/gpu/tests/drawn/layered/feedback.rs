//! Transform feedback into storage buffers, against the driver's own.

use chamfer::{Options, Source, Stage, Target};
use chamfer_gpu::opengl::{Draw, POINTS, Program};
use chamfer_gpu::{Scene, vulkan};

use super::with;
use crate::program;

const UNTOUCHED: u32 = 0x5555_5555;
const DRAW: Draw = Draw {
    mode: POINTS,
    first: 2,
    vertices: 3,
    instances: 2,
    targets: 1,
    size: 4,
    layers: 1,
    clip_distances: 0,
};

fn emulating(target: Target, varyings: &[&str]) -> Options {
    let feedback_varyings = varyings.iter().map(|&name| name.into()).collect();
    Options { feedback_varyings, ..with(target, &["feedback-to-buffers"]) }
}

fn link(options: &Options, vertex: &str) -> Program {
    let version = vertex.lines().next().unwrap();
    program(options, vertex, &format!("{version}\nout lowp vec4 c; void main() {{ c = vec4(1); }}"))
}

fn real(vertex: &str, varyings: &[&str], buffers: u32, length: usize) -> Vec<Vec<u32>> {
    let program = link(&with(Target::Glsl, &[]), vertex);
    let buffers = program.begin_feedback(varyings, buffers, &vec![UNTOUCHED; length]);
    program.draw(DRAW);
    program.end_feedback();
    buffers.iter().map(|buffer| program.read_words(buffer)).collect()
}

/// The buffers of `length` words, after `set` has set the uniforms.
fn emulated(
    options: &Options,
    vertex: &str,
    length: usize,
    set: impl Fn(&mut Program),
) -> Vec<Vec<u32>> {
    let mut program = link(options, vertex);
    set(&mut program);
    let bindings = program.reflection.storage_blocks.iter().map(|block| block.binding.unwrap());
    let untouched = vec![UNTOUCHED; length];
    let buffers = Vec::from_iter(bindings.map(|it| program.storage_words(it, &untouched)));
    program.draw(DRAW);
    buffers.iter().map(|buffer| program.read_words(buffer)).collect()
}

fn whole_draw(program: &mut Program) {
    program.uniform("cf_feedbackVertices", &[DRAW.first.into(), DRAW.vertices.into()]);
}

const NAMED: &str = "#version 300 es
    struct Pair { vec2 at; int id; };
    flat out Pair pair; out mat2x3 turn; out float list[3]; flat out uvec2 ids;
    void main() {
        float x = float(gl_VertexID), y = float(gl_InstanceID);
        gl_Position = vec4(x, y, -0.5, 1); gl_PointSize = x + 0.5;
        pair = Pair(vec2(x, -y), -gl_VertexID);
        turn = mat2x3(x, y, 1, 2, 3, x * y);
        list = float[](x, x + 0.25, y);
        ids = uvec2(gl_VertexID, gl_InstanceID) << 29;
        if (gl_VertexID == 3) return;
        list[1] = -1.0;
    }";

const VARYINGS: [&str; 9] = [
    "gl_Position",
    "pair.id",
    "gl_SkipComponents2",
    "list[1]",
    "gl_NextBuffer",
    "turn",
    "ids",
    "pair.at",
    "gl_PointSize",
];

#[test]
fn named_varyings_are_captured_as_the_driver_captures_them() {
    // The second buffer has room for all six vertices only in the longer ones.
    for length in [70, 48] {
        let expected = real(NAMED, &VARYINGS, 2, 70);
        assert_eq!(expected[0][..2], [2.0_f32.to_bits(), 0]);
        for target in [Target::Essl, Target::Glsl] {
            let mut options = emulating(target, &VARYINGS);
            options.enable.push("depth-to-zero-one".into());
            options.optimize = length == 70;
            let found = emulated(&options, NAMED, length, whole_draw);
            let whole_vertices = (length / 11 * 11).min(66);
            assert_eq!(found[0], expected[0][..length]);
            assert_eq!(found[1][..whole_vertices], expected[1][..whole_vertices]);
            assert!(found[1][whole_vertices..].iter().all(|&word| word == UNTOUCHED));
        }
    }
}

#[test]
fn layouts_are_captured_as_the_driver_captures_them() {
    let vertex = "#version 440
        layout(xfb_buffer = 0, xfb_stride = 48) out;
        layout(xfb_offset = 4) out vec2 at;
        layout(xfb_offset = 16) flat out dvec2 wide;
        layout(xfb_buffer = 1, xfb_offset = 0) out Block { float first; flat ivec2 second[2]; } b;
        out float unseen;
        void main() {
            gl_Position = vec4(0, 0, 0, 1);
            at = vec2(gl_VertexID, gl_InstanceID); wide = dvec2(at) + 0.1lf; unseen = 9.0;
            b.first = at.x * 0.5; b.second = ivec2[](ivec2(at), -ivec2(at));
        }";
    let found = emulated(&emulating(Target::Glsl, &[]), vertex, 80, whole_draw);
    assert_eq!(found[1][0], 1.0_f32.to_bits());
    assert_eq!(found, real(vertex, &[], 2, 80));
}

#[test]
fn the_host_says_whether_and_where_to_capture() {
    let options = emulating(Target::Glsl, &["pair.id"]);
    assert_eq!(emulated(&options, NAMED, 8, |_| {}), [[UNTOUCHED; 8]]);
    let found = emulated(&options, NAMED, 8, |program| {
        program.uniform("cf_feedbackVertices", &[2.0, 2.0]);
        program.uniform("cf_feedbackOffsets", &[12.0, 0.0, 0.0, 0.0]);
    });
    let [two, three] = [-2, -3].map(i32::cast_unsigned);
    assert_eq!(found, [[UNTOUCHED, UNTOUCHED, UNTOUCHED, two, three, two, three, UNTOUCHED]]);

    let without = Options { enable: Vec::new(), ..options };
    assert!(emulated(&without, NAMED, 8, |_| {}).is_empty());
}

#[test]
fn vulkan_captures_the_position_before_its_depth_is_converted() {
    let vertex = "#version 300 es\nin vec4 position; void main() { gl_Position = position; }";
    let fragment = "#version 300 es\nout lowp vec4 c; void main() { c = vec4(1); }";
    let sources = [Source::new(Stage::Vertex, vertex), Source::new(Stage::Fragment, fragment)];
    let scene = Scene {
        uniforms: [("cf_feedbackVertices".into(), vec![0.0, 3.0])].into(),
        blocks: [("cf_Feedback0".into(), vec![vec![0; 48]])].into(),
        ..Scene::default()
    };
    let options = emulating(Target::Spirv, &["gl_Position"]);
    let program = vulkan::Program::translate(&options, &sources).scene(&scene);
    program.draw();
    let corners = [-1., -1., 0., 1., 3., -1., 0., 1., -1., 3., 0., 1.];
    assert_eq!(program.memory()["cf_Feedback0"], corners.map(f32::to_bits));
}
