//! Dawn makes pipelines of the examples, and compiles the WGSL of the manual.

use std::fs;
use std::path::Path;

use chamfer::{Options, Prelude, Source, Stage, Target, Translator};
use chamfer_gpu::tint;

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)).unwrap()
}

#[track_caller]
fn make_pipeline(sources: &[Source<'_>], prelude: Option<Prelude>) {
    for optimize in [false, true] {
        let options = Options {
            target: Target::Wgsl,
            optimize,
            prelude: prelude.clone(),
            ..Options::default()
        };
        let translation = Translator::new(options).unwrap().translate(sources);
        let translation = translation.unwrap_or_else(|report| panic!("{report}"));
        tint::make_pipeline(&translation).unwrap_or_else(|complaint| panic!("{complaint}"));
    }
}

#[test]
fn the_examples_make_pipelines() {
    let gamma = format!("#define GAMMA 2.2\n{}", read("examples/cmake/shaders/gamma.glsl"));
    let triangle = read("examples/cmake/shaders/triangle.frag");
    for (vertex, fragment) in [
        (
            "attribute vec4 p; varying vec2 uv; void main() { uv = p.xy; gl_Position = p; }",
            read("examples/tint.frag"),
        ),
        (
            "#version 450\nlayout(location = 0) out vec2 at; void main() { at = vec2(0); }",
            read("examples/cargo/shaders/fade.frag"),
        ),
        (
            &read("examples/cmake/shaders/triangle.vert"),
            triangle.replace("#include \"gamma.glsl\"", &gamma),
        ),
    ] {
        make_pipeline(
            &[Source::new(Stage::Vertex, vertex), Source::new(Stage::Fragment, &fragment)],
            None,
        );
    }
}

#[test]
fn the_shadertoy_examples_make_pipelines() {
    let program = read("examples/shadertoy/src/main.rs");
    let (_, rest) = program.split_once("const VERTEX: &str = \"").unwrap();
    let (vertex, _) = rest.split_once("\";").unwrap();
    for name in ["blocks", "marble"] {
        let fragment = read(format!("examples/shadertoy/{name}.glsl"));
        let sources = [Source::new(Stage::Vertex, vertex), Source::new(Stage::Fragment, &fragment)];
        make_pipeline(&sources, Some(Prelude::shadertoy()));
    }
}

/// The manual's own tests check that each of these is what chamfer writes.
#[test]
fn the_manuals_wgsl_compiles() {
    for page in ["README.md", "docs/translating/wgsl.md"] {
        let text = read(page);
        let blocks = Vec::from_iter(text.split("```wgsl\n").skip(1));
        assert!(!blocks.is_empty(), "{page}");
        for block in blocks {
            let (wgsl, _) = block.split_once("```").unwrap();
            tint::compile(wgsl).unwrap_or_else(|complaint| panic!("{page}: {complaint}"));
        }
    }
}
