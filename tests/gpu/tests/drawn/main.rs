//! Tests that draw. They are modules of one binary, to keep link time down.

mod compute;
mod core_profile;
mod emulation;
mod generated;
mod hardening;
mod hlsl;
mod interface;
mod layered;
mod metal;
mod opengl_spirv;
mod outcome;
mod proofs;
mod retarget;
mod same_picture;
mod sdl_gpu;
mod semantics;
mod valid_spirv;
mod vulkan;
mod wgsl;
mod workarounds;

use chamfer::dialect::{Spec, Stage};
use chamfer::{Options, Source, Target};
use chamfer_gpu::opengl::Program;

const WHITE: [f32; 4] = [1.0; 4];

/// A compute shader that `put`s what it finds into the block `Found`, at binding 0.
fn putting(extensions: &[&str], source: &str) -> String {
    let extensions = String::from_iter(
        extensions.iter().map(|name| format!("#extension GL_{name} : require\n")),
    );
    format!(
        "#version 450\n{extensions}
        layout(binding = 0) buffer Found {{ int count; int one; int found[]; }};
        void put(int value) {{ found[atomicAdd(count, 1)] = value; }}
        void put(bool value) {{ put(int(value)); }}
        void put(float value) {{ put(int(value)); }}
        void put(vec4 v) {{ put(v.x); put(v.y); put(v.z); put(v.w); }}
        {source}"
    )
}

/// The words of `Found`, with room for `count` values.
fn nothing_found(count: usize) -> Vec<u32> {
    [vec![0, 1], vec![0; count]].concat()
}

/// The values in those words.
fn found_in(words: &[u32]) -> Vec<i32> {
    assert_eq!(words[0] as usize, words.len() - 2, "so many values were put");
    words[2..].iter().map(|word| word.cast_signed()).collect()
}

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
