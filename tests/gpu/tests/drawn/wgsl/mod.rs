//! The text of WGSL. naga validates all of it, and Tint compiles it.

mod barriers;
mod code;
mod examples;
mod limits;
mod resources;

use chamfer::back::wgsl::Environment;
use chamfer::{Api, Options, Source, Stage, Target, Translation, Translator};
use chamfer_gpu::tint;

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

/// The outcome of translating one shader.
struct Outcome(Result<Translation, String>);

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

impl Outcome {
    #[track_caller]
    fn translation(&self) -> &Translation {
        self.0.as_ref().unwrap_or_else(|report| panic!("{report}"))
    }

    /// The WGSL on one line.
    #[track_caller]
    fn code(&self) -> String {
        let texts = self.translation().outputs.iter().filter_map(|output| output.code.as_str());
        Vec::from_iter(texts.flat_map(str::split_whitespace)).join(" ")
    }

    /// The WGSL has `pieces`, in this order.
    #[track_caller]
    fn has(&self, pieces: &[&str]) -> &Self {
        let code = self.code();
        let mut rest = &*code;
        for piece in pieces {
            let Some((_, after)) = rest.split_once(piece) else { panic!("no `{piece}` in {code}") };
            rest = after;
        }
        self
    }

    #[track_caller]
    fn lacks(&self, piece: &str) -> &Self {
        assert!(!self.code().contains(piece), "`{piece}` is in {}", self.code());
        self
    }

    #[track_caller]
    fn warns(&self, words: &str) -> &Self {
        let warnings = self.translation().warnings.to_string();
        assert!(warnings.contains(words), "no `{words}` in {warnings}");
        self
    }

    #[track_caller]
    fn is_refused(&self, words: &str) -> &Self {
        let Err(report) = &self.0 else { panic!("it is written: {}", self.code()) };
        assert!(report.contains(words), "no `{words}` in {report}");
        self
    }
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
