//! SPIR-V on OpenGL.

use chamfer::{Options, Source, Stage};
use chamfer_gpu::Image;
use chamfer_gpu::opengl::{Draw, Program};

const COVERING: &str = "#version 450
    void main() { gl_Position = vec4(gl_VertexID / 2 * 4 - 1, gl_VertexID % 2 * 4 - 1, 0, 1); }";

#[track_caller]
fn program(options: &Options, vertex: &str, fragment: &str) -> Program {
    let fragment = format!("#version 460\nout vec4 color;\n{fragment}");
    let sources = [Source::new(Stage::Vertex, vertex), Source::new(Stage::Fragment, &fragment)];
    Program::from_spirv(options, &sources)
}

#[test]
fn uniforms_and_buffers() {
    let fragment = "uniform float first[2], second;
        layout(location = 9) uniform float initial = 7.0;
        layout(binding = 2) buffer Data { float values[]; };
        layout(constant_id = 1) const float constant = 9.0;
        void main() { color = vec4(first[1] + second, initial, values[1], constant); }";
    let mut program = program(&Options::default(), COVERING, fragment);
    program.float_at(1, 2.0).float_at(2, 3.0);
    program.storage(2, [0.0, 8.0].map(f32::to_ne_bytes).as_flattened());
    assert_eq!(program.color(), [5.0, 7.0, 8.0, 9.0]);
}

#[test]
fn atomic_counters() {
    let fragment = "layout(binding = 0, offset = 4) uniform atomic_uint single;
        layout(binding = 0) uniform atomic_uint pair[2];
        uint count(atomic_uint counter) { return atomicCounterIncrement(counter); }
        void main() {
            color.x = atomicCounterIncrement(single);
            color.y = atomicCounterDecrement(pair[1]);
            color.z = count(pair[0]);
            memoryBarrierAtomicCounter();
            color.w = atomicCounter(pair[0]);
        }";
    let mut program = program(&Options::default(), COVERING, fragment);
    let images = program.counters(0, &[0, 10, 20, 30]).draw(Draw { size: 1, ..Draw::default() });
    assert_eq!(images[0].color(), [10.0, 29.0, 20.0, 21.0]);
}

#[test]
fn the_window_and_the_depth_are_opengls() {
    let corner = |layout: &str| {
        let fragment = format!("{layout} void main() {{ color = gl_FragCoord; }}");
        program(&Options::default(), COVERING, &fragment).draw(Draw::default())[0].at(0, 0)
    };
    assert_eq!(corner(""), [0.5, 0.5, 0.5, 1.0]);
    let other = "layout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord;";
    assert_eq!(corner(other), [0.0, 3.0, 0.5, 1.0]);
}

#[test]
fn invert_y_turns_the_picture_over() {
    let lower_half = COVERING.replace("% 2 * 4 - 1", "% 2 * -4");
    let is_drawn = |enable: Vec<String>| {
        let options = Options { enable, ..Options::default() };
        let program = program(&options, &lower_half, "void main() { color = vec4(1); }");
        [0, 3].map(|y| program.draw(Draw::default())[0].at(0, y) != Image::BACKGROUND)
    };
    assert_eq!(is_drawn(Vec::new()), [true, false]);
    assert_eq!(is_drawn(vec!["invert-y".into()]), [false, true]);
}

/// Mesa 22.3 crashes on a counter's operation that has an operand, whoever has compiled it.
#[test]
fn rectangles_samplers_in_structs_and_operations_on_counters_are_valid() {
    let vertex = "#version 460
        layout(binding = 0) uniform atomic_uint counter;
        uniform sampler2DRect rectangle;
        layout(r32f) uniform image2DRect image;
        struct Material { sampler2D map; float scale; };
        uniform Material material;
        vec4 look_up(Material it) { return texture(it.map, vec2(it.scale)); }
        void main() {
            gl_Position = textureProj(rectangle, vec4(1)) + texelFetch(rectangle, ivec2(0))
                + imageLoad(image, textureSize(rectangle)) + look_up(material);
            atomicCounterCompSwap(counter, atomicCounterAdd(counter, 1u), 2u);
        }";
    let mut options = Options::default();
    options.spirv.environment = Some(chamfer::back::spirv::Environment::OpenGl4_5);
    chamfer_gpu::vulkan::valid_modules(&options, &[Source::new(Stage::Vertex, vertex)]);
}
