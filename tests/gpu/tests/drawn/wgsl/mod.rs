//! The text of WGSL. naga validates all of it, and Tint compiles it.

mod barriers;
mod code;
mod examples;
mod limits;
mod resources;

use chamfer::back::wgsl::Environment;
use chamfer::{Api, Options, Source, Stage, Target, Translation, Translator};
use chamfer_gpu::tint;

use crate::outcome::Outcome;

const FRAGMENT: &str = "layout(location = 0) in vec4 v; layout(location = 0) out vec4 color;";

fn for_browsers() -> Options {
    Options { target: Target::Wgsl, api: Some(Api::Vulkan), verify: true, ..Options::default() }
}

fn for_wgpu() -> Options {
    Options { wgsl: Environment::Wgpu, ..for_browsers() }
}

/// Translates GLSL 4.60. Unless the result is only for wgpu, Dawn must make a pipeline of it.
#[track_caller]
fn translate(options: Options, stages: &[(Stage, &str)]) -> Result<Translation, String> {
    let texts = Vec::from_iter(stages.iter().map(|(_, text)| format!("#version 460\n{text}")));
    let sources = stages.iter().zip(&texts).map(|(&(stage, _), text)| Source::new(stage, text));
    let is_for_wgpu = options.wgsl == Environment::Wgpu;
    let translation = Translator::new(options).unwrap().translate(&Vec::from_iter(sources));
    let translation = translation.map_err(|report| report.to_string())?;
    if !is_for_wgpu && let Err(complaint) = tint::make_pipeline(&translation) {
        panic!("Dawn refuses it: {complaint}");
    }
    Ok(translation)
}

#[track_caller]
fn shader(options: Options, stage: Stage, text: &str) -> Outcome {
    Outcome(translate(options, &[(stage, text)]))
}

/// It has the input `v` and the output `color`.
#[track_caller]
fn fragment(text: &str) -> Outcome {
    shader(for_browsers(), Stage::Fragment, &format!("{FRAGMENT} {text}"))
}

#[track_caller]
fn compute(text: &str) -> Outcome {
    let extensions = text.rfind(" : require\n").map_or(0, |at| at + " : require\n".len());
    let (extensions, text) = text.split_at(extensions);
    let text = format!("{extensions}layout(local_size_x = 8) in; {text}");
    shader(for_browsers(), Stage::Compute, &text)
}

#[test]
fn dawn_refuses_bad_modules_and_bad_pipelines() {
    let barrier = "var<private> n: i32; fn f() { if n > 0 { workgroupBarrier(); } }";
    assert!(tint::compile(barrier).unwrap_err().contains("uniform control flow"));

    let disable = vec!["hide-constants".into()];
    let mut translator = Translator::new(Options { disable, ..for_browsers() }).unwrap();
    for (stage, target) in [(Stage::Vertex, "gl_Position.x"), (Stage::Compute, "x")] {
        let text = format!(
            "#version 450\nlayout(constant_id = 0) const int n = 0; int x;
            void main() {{ if (n != 0) {target} = 8 / n; }}"
        );
        let translation = translator.translate(&[Source::new(stage, &text)]).unwrap();
        let complaint = tint::make_pipeline(&translation).unwrap_err();
        assert!(complaint.contains("8 / 0"), "{complaint}");
    }
}
