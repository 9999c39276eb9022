//! Tests that draw. They are modules of one binary, to keep link time down.

mod emulation;
mod generated;
mod hardening;
mod interface;
mod layered;
mod opengl_spirv;
mod proofs;
mod retarget;
mod semantics;
mod valid_spirv;
mod vulkan;
mod webgpu;
mod wgsl;
mod workarounds;

use chamfer::dialect::{Spec, Stage};
use chamfer::{Options, Source, Target};
use chamfer_gpu::opengl::Program;

const WHITE: [f32; 4] = [1.0; 4];

/// The options that write each language that OpenGL takes.
fn opengl_targets(spec: Option<Spec>) -> [Options; 2] {
    [Target::Essl, Target::Glsl].map(|target| Options { spec, target, ..Options::default() })
}

/// A vertex shader that covers the target, in the version of `fragment`.
fn covering(fragment: &str) -> String {
    match fragment
        .lines()
        .next()
        .filter(|line| line.starts_with("#version") && *line != "#version 100")
    {
        Some(version) => {
            format!("{version}\nin vec4 position; void main() {{ gl_Position = position; }}")
        }
        None => "attribute vec4 position; void main() { gl_Position = position; }".into(),
    }
}

#[track_caller]
fn program(options: &Options, vertex: &str, fragment: &str) -> Program {
    Program::translate(
        options,
        &[Source::new(Stage::Vertex, vertex), Source::new(Stage::Fragment, fragment)],
    )
}

/// `fragment` on every pixel.
#[track_caller]
fn fragment_program(options: &Options, fragment: &str) -> Program {
    program(options, &covering(fragment), fragment)
}
