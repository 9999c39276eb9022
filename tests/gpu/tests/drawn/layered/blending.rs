//! Advanced blend equations against the driver's own, and alpha to coverage.

use chamfer::tree::LayoutKey;
use chamfer::{Options, Target};
use chamfer_gpu::opengl::Program;
use chamfer_gpu::vulkan::Resource::{Attachment, Uniforms};

use super::{assert_close, vulkan_program, with};
use crate::fragment_program;

const MULTIPLY: u32 = 0x9294;
const EQUATIONS: [u32; 15] = [
    MULTIPLY, 0x9295, 0x9296, 0x9297, 0x9298, 0x9299, 0x929a, 0x929b, 0x929c, 0x929e, 0x92a0,
    0x92ad, 0x92ae, 0x92af, 0x92b0,
];

/// Premultiplied. Each column of a surface gets one as the source, and each row one as the
/// destination.
const COLORS: [[[f32; 4]; 4]; 2] = [
    [[0.9, 0.3, 0.1, 1.0], [0.1, 0.45, 0.3, 0.5], [0.05, 0.12, 0.7, 0.75], [0.2, 0.7, 0.65, 0.8]],
    [[0.0, 0.0, 0.0, 0.0], [1.0, 0.0, 1.0, 1.0], [0.3, 0.3, 0.3, 0.6], [0.0, 0.25, 0.1, 0.25]],
];

fn shader(equations: &str, sources: [[f32; 4]; 4]) -> String {
    let [first, second, third, fourth] =
        sources.map(|[r, g, b, a]| format!("vec4({r:?}, {g:?}, {b:?}, {a:?})"));
    format!(
        "#version 320 es
        precision highp float;
        layout(blend_support_{equations}) out;
        out vec4 color;
        void main() {{
            int x = int(gl_FragCoord.x);
            color = x == 0 ? {first} : x == 1 ? {second} : x == 2 ? {third} : {fourth};
            if (color.a < 1.0) return;
            color.a = 1.0;
        }}"
    )
}

fn blended(program: &Program, destinations: [[f32; 4]; 4]) -> Vec<f32> {
    let rows = destinations.map(|color| [color.map(f32::to_bits); 4]);
    let surface = program.surface(LayoutKey::Rgba32f, rows.as_flattened().as_flattened());
    program.draw_to(&[(0, &surface)]);
    program.texels(&surface).into_iter().map(f32::from_bits).collect()
}

#[test]
fn each_equation_blends_as_the_driver_does() {
    for sources in COLORS {
        let fragment = shader("all_equations", sources);
        let real = fragment_program(&with(Target::Essl, &[]), &fragment);
        let mut emulations = [Target::Essl, Target::Glsl]
            .map(|target| fragment_program(&with(target, &["advanced-blend"]), &fragment));
        let plain = blended(&real, COLORS[0]);
        assert_eq!(blended(&emulations[0], COLORS[0]), plain);
        for equation in EQUATIONS {
            real.blend(equation);
            for destinations in COLORS {
                let expected = blended(&real, destinations);
                assert_ne!(expected, plain);
                for emulation in &mut emulations {
                    emulation.uniform("cf_blendEquation", &[equation.into()]);
                    let found = blended(emulation, destinations);
                    assert_close(&found, &expected, 1e-5, &format!("{equation:#x}"));
                }
            }
        }
    }
}

#[test]
fn an_equation_that_the_shader_does_not_support_is_ignored() {
    let options = with(Target::Essl, &["advanced-blend"]);
    let mut program = fragment_program(&options, &shader("screen", COLORS[0]));
    program.uniform("cf_blendEquation", &[MULTIPLY.into()]);
    assert_eq!(blended(&program, COLORS[1])[..16], *COLORS[0].as_flattened());
}

#[test]
fn the_source_is_clamped_unless_the_host_says_that_the_target_holds_floats() {
    let options = with(Target::Essl, &["advanced-blend"]);
    let mut program = fragment_program(&options, &shader("multiply", [[3.0, -1.0, 0.5, 1.0]; 4]));
    program.uniform("cf_blendEquation", &[MULTIPLY.into()]);
    let grey = [[0.5, 0.5, 0.5, 1.0]; 4];
    assert_eq!(blended(&program, grey)[..4], [0.5, 0.0, 0.25, 1.0]);
    program.uniform("cf_blendUnclamped", &[1.0]);
    assert_eq!(blended(&program, grey)[..4], [1.5, -0.5, 0.25, 1.0]);
}

#[test]
fn vulkan_blends_through_an_input_attachment() {
    let fragment = shader("all_equations", COLORS[0]);
    let real = fragment_program(&with(Target::Essl, &[]), &fragment);
    let destination = COLORS[0][3];
    for equation in EQUATIONS {
        real.blend(equation);
        let program = vulkan_program(&with(Target::Spirv, &["advanced-blend"]), &fragment);
        let program = program.bind(&[Uniforms(&[equation, 0, 0, 0])]);
        let image = program.bind(&[Attachment([destination; 4])]).draw();
        let expected = &blended(&real, [destination; 4])[..8];
        assert_close(image.pixels[..2].as_flattened(), expected, 1e-5, &format!("{equation:#x}"));
    }
}

/// How many of four samples are covered as alpha rises.
fn coverage(options: &Options, statement: &str, samples: Option<f64>) -> Vec<u32> {
    let fragment = format!(
        "#version 320 es
        uniform highp float alpha; out highp vec4 color;
        void main() {{ color = vec4(1, 0, 0, alpha); {statement} }}"
    );
    let mut program = fragment_program(options, &fragment);
    if let Some(samples) = samples {
        program.uniform("cf_coverageSamples", &[samples]);
    }
    let alphas = [-1.0, 0.0, 0.1, 0.25, 0.5, 0.75, 0.9, 1.0, 2.0];
    alphas.map(|alpha| program.uniform("alpha", &[alpha]).covered_samples(4)).into()
}

#[test]
fn coverage_rises_with_alpha_from_none_to_all() {
    for target in [Target::Essl, Target::Glsl] {
        let options = with(target, &["alpha-to-coverage"]);
        assert_eq!(coverage(&options, "", Some(4.0)), [0, 0, 0, 1, 2, 3, 4, 4, 4]);
        assert_eq!(coverage(&options, "", Some(0.0)), [4; 9]);
        assert_eq!(coverage(&with(target, &[]), "", None), [4; 9]);
    }
}

#[test]
fn coverage_keeps_to_the_mask_that_the_shader_writes() {
    let mask = "gl_SampleMask[0] = 13;";
    for pass in ["alpha-to-coverage", "alpha-to-written-mask"] {
        let found = coverage(&with(Target::Essl, &[pass]), mask, Some(4.0));
        assert_eq!(found, [0, 0, 0, 1, 1, 2, 3, 3, 3]);
    }
    assert_eq!(coverage(&with(Target::Essl, &[]), mask, None), [3; 9]);
}
