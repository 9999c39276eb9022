//! Precisions, scopes and depth.

use chamfer::{Source, Stage, Target};
use chamfer_gpu::{Scene, webgpu};

use super::{vulkan_program, with};
use crate::{covering, fragment_program};

#[test]
fn a_half_uniform_is_rounded_and_takes_half_the_room() {
    let fragment = "#version 300 es
        precision highp float;
        uniform mediump vec3 first; uniform lowp float second; uniform mediump vec4 third;
        uniform float wide; out vec4 c;
        void main() { c = vec4(first.z, second, third.w, wide); }";
    let uniforms = [
        ("first", vec![0.0, 0.0, 2049.0]),
        ("second", vec![0.25]),
        ("third", vec![0.0, 0.0, 0.0, -3.0]),
        ("wide", vec![2049.0]),
    ];
    let uniforms = uniforms.map(|(name, values)| (name.into(), values)).into();
    let scene = Scene { uniforms, ..Scene::default() };
    let draw = |passes: &[&str]| {
        let program = vulkan_program(&with(Target::Spirv, passes), fragment);
        let size = program.reflection.default_block.as_ref().unwrap().size;
        (size, program.scene(&scene).draw().color())
    };
    assert_eq!(draw(&["half-uniforms"]), (32, [2048.0, 0.25, -3.0, 2049.0]));
    assert_eq!(draw(&["drop-precisions"]), (48, [2049.0, 0.25, -3.0, 2049.0]));
}

#[test]
fn without_precisions_nothing_is_rounded_to_16_bits() {
    let fragment = "#version 300 es
        precision mediump float; uniform float x; out vec4 c;
        float next(float y) { return y + 1.0; }
        void main() { c = vec4(next(x)); }";
    let mut program = fragment_program(&with(Target::Essl, &["drop-precisions"]), fragment);
    assert_eq!(program.uniform("x", &[4096.0]).color(), [4097.0; 4]);
}

#[test]
fn a_global_keeps_its_value_between_calls_when_others_move() {
    let fragment = "#version 300 es
        precision highp float; out vec4 c;
        float calls = 0.0, once = 5.0, own;
        float count() { return ++calls; }
        float twice() { return once *= 2.0; }
        void main() { own = count(); float own2 = count(); c = vec4(own, own2, twice(), 1); }";
    for target in [Target::Essl, Target::Glsl] {
        let program = fragment_program(&with(target, &["rescope-globals"]), fragment);
        assert_eq!(program.color(), [1.0, 2.0, 10.0, 1.0]);
    }
}

#[test]
fn a_denormal_literal_reaches_the_driver() {
    let fragment = "#version 300 es
        precision highp float; uniform int i; out vec4 c;
        void main() { c = vec4(floatBitsToInt(float[](1e-44, 3e-45)[i])); }";
    for target in [Target::Essl, Target::Glsl] {
        assert_eq!(fragment_program(&with(target, &[]), fragment).color(), [7.0; 4]);
    }
}

#[test]
fn webgpu_draws_without_a_depth_buffer_once_the_depth_is_dropped() {
    let fragment = "#version 300 es
        out highp vec4 c;
        void main() { gl_FragDepth = 0.25; c = vec4(gl_FragDepth); }";
    let vertex = covering(fragment);
    let sources = [Source::new(Stage::Vertex, &vertex), Source::new(Stage::Fragment, fragment)];
    let corners = vec![-1., -1., 0., 1., 3., -1., 0., 1., -1., 3., 0., 1.];
    let attributes = [("position".into(), corners)].into();
    let scene = Scene { vertices: 3, attributes, ..Scene::default() };
    let draw = |passes: &[&str]| {
        let program = webgpu::Program::translate(&with(Target::Wgsl, passes), &sources);
        program.draw_without_depth(&scene).map(|image| image.color())
    };
    assert_eq!(draw(&["drop-frag-depth"]), Ok([0.25; 4]));
    assert!(draw(&[]).unwrap_err().contains("depth"));
}
