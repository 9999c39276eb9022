//! The text of HLSL. FXC or DXC compiles all of it.

mod code;
mod fxc;
mod limits;
mod resources;
mod stages;

use chamfer::{Api, Options, Source, Stage, Target, Translator};
use chamfer_gpu::hlsl;

use crate::outcome::Outcome;

const FRAGMENT: &str = "layout(location = 0) in vec4 v; layout(location = 0) out vec4 color;";
/// The default, which is for DXC, and the lowest, which is for FXC.
const BOTH: [Option<u16>; 2] = [None, Some(50)];

fn for_model(model: Option<u16>) -> Options {
    let api = Some(Api::Vulkan);
    Options { target: Target::Hlsl, target_version: model, api, verify: true, ..Options::default() }
}

/// Translates GLSL 4.60, and compiles the result.
#[track_caller]
fn program(options: Options, stages: &[(Stage, &str)]) -> Outcome {
    let texts = Vec::from_iter(stages.iter().map(|(_, text)| format!("#version 460\n{text}")));
    let sources = stages.iter().zip(&texts).map(|(&(stage, _), text)| Source::new(stage, text));
    let translation = Translator::new(options).unwrap().translate(&Vec::from_iter(sources));
    if let Ok(translation) = &translation {
        hlsl::compile_program(translation).unwrap_or_else(|complaint| panic!("{complaint}"));
    }
    Outcome(translation.map_err(|report| report.to_string()))
}

#[track_caller]
fn shader(model: Option<u16>, stage: Stage, text: &str) -> Outcome {
    program(for_model(model), &[(stage, text)])
}

/// It has the input `v` and the output `color`.
#[track_caller]
fn fragment(model: Option<u16>, text: &str) -> Outcome {
    shader(model, Stage::Fragment, &after_extensions(FRAGMENT, text))
}

/// It has the buffer of the integers `n`, at binding 0.
#[track_caller]
fn compute(model: Option<u16>, text: &str) -> Outcome {
    let buffer = "layout(binding = 0) buffer Numbers { int n[]; };";
    shader(model, Stage::Compute, &after_extensions(buffer, text))
}

fn after_extensions(declarations: &str, text: &str) -> String {
    let end = text.rfind(" : require\n").map_or(0, |at| at + " : require\n".len());
    format!("{}{declarations} {}", &text[..end], &text[end..])
}

#[test]
fn both_compilers_refuse_bad_code() {
    for model in [50, 60] {
        let text = "float4 main() : SV_Target { return missing; }";
        let complaint = hlsl::compile(text, Stage::Fragment, model).unwrap_err();
        assert!(complaint.contains("undeclared identifier"), "{complaint}");
    }
}

#[test]
fn a_wrong_register_offset_or_signature_is_noticed() {
    let vertex = "layout(location = 0) out vec2 a; layout(location = 1) out vec4 b;
        void main() { a = vec2(1); b = vec4(2); }";
    let fragment = "layout(location = 1) in vec4 b; layout(location = 0) out vec4 color;
        layout(binding = 3) uniform U { float x; vec4 y; }; void main() { color = b * y * x; }";
    let outcome =
        program(for_model(Some(50)), &[(Stage::Vertex, vertex), (Stage::Fragment, fragment)]);
    let text = outcome.translation().text(Stage::Fragment).unwrap();
    for (right, wrong, words) in [
        ("register(b0)", "register(b1)", "`resource U 0 1`"),
        ("packoffset(c1)", "packoffset(c2)", "`member y 32`"),
        ("float4 gl_Position : SV_Position;", "", "the signatures differ"),
    ] {
        let mut translation = outcome.translation().clone();
        translation.outputs[1].code = chamfer::Code::Text(text.replace(right, wrong));
        let complaint = hlsl::compile_program(&translation).unwrap_err();
        assert!(complaint.contains(words), "{complaint}");
    }
}

/// The manual's own tests check that each of these is what chamfer writes.
#[test]
fn the_manuals_hlsl_compiles() {
    let page = include_str!("../../../../../docs/translating/hlsl.md");
    let blocks = Vec::from_iter(page.split("```hlsl\n").skip(1));
    assert!(!blocks.is_empty());
    for block in blocks {
        let (text, _) = block.split_once("```").unwrap();
        let stage = if text.contains("numthreads") { Stage::Compute } else { Stage::Fragment };
        hlsl::compile(text, stage, 60).unwrap_or_else(|complaint| panic!("{complaint}"));
    }
}
