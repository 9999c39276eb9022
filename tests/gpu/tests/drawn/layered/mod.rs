//! What a host needs that implements OpenGL on a driver which lacks a part of it.

mod blending;
mod feedback;
mod planes;
mod small;
mod yuv;

use chamfer::{Options, Source, Stage, Target};
use chamfer_gpu::vulkan;

use crate::covering;

fn with(target: Target, passes: &[&str]) -> Options {
    let enable = passes.iter().map(|&name| name.into()).collect();
    Options { target, enable, api: Some(chamfer::Api::OpenGl), ..Options::default() }
}

/// `fragment` on every pixel, for Vulkan.
#[track_caller]
fn vulkan_program(options: &Options, fragment: &str) -> vulkan::Program {
    let vertex = covering(fragment);
    let sources = [Source::new(Stage::Vertex, &vertex), Source::new(Stage::Fragment, fragment)];
    vulkan::Program::translate(options, &sources)
}

#[track_caller]
fn assert_close(found: &[f32], expected: &[f32], tolerance: f32, what: &str) {
    let is_close = found.len() == expected.len()
        && found
            .iter()
            .zip(expected)
            .all(|(found, expected)| (found - expected).abs() <= tolerance);
    assert!(is_close, "{what}:\n{found:?}\nis not\n{expected:?}");
}
