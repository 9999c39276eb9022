//! Has Microsoft's compilers judge HLSL: FXC for shader model 5, and DXC for 6. They run under
//! Wine.

mod reflect;
mod server;
mod spirv;

use chamfer::{Options, Source, Stage, Target, Translation, Translator};

pub(crate) use spirv::{FIRST_HOST_BINDING, to_spirv};

/// Translates `sources` together to HLSL, with the verifier on, and compiles the result.
#[track_caller]
pub(crate) fn compiled(options: &Options, sources: &[Source<'_>]) -> Translation {
    let options = Options { target: Target::Hlsl, verify: true, ..options.clone() };
    let translation =
        Translator::new(options).unwrap().translate(sources).unwrap_or_else(|it| panic!("{it}"));
    compile_program(&translation).unwrap_or_else(|complaint| panic!("{complaint}"));
    translation
}

/// Compiles each stage for the shader model that the reflection names. For 5.0, FXC's registers and
/// offsets must be the reflection's, and the signatures of the stages must match.
///
/// # Errors
/// What the compiler has against it, or what does not match.
pub fn compile_program(translation: &Translation) -> Result<(), String> {
    let model = translation.reflection.target_version.expect("HLSL has a shader model");
    let mut described = Vec::new();
    for output in &translation.outputs {
        let text = output.code.as_str().expect("it is HLSL");
        described.push((output.stage, compile(text, output.stage, model)?));
    }
    if model == 50 { reflect::check(&described, &translation.reflection) } else { Ok(()) }
}

/// Compiles one shader, and returns what the compiler says of it.
///
/// # Errors
/// What the compiler has against it.
pub fn compile(hlsl: &str, stage: Stage, model: u16) -> Result<String, String> {
    server::run(&command(hlsl, stage, model), hlsl).map(|(_, text)| text)
}

/// Compiles one shader, and returns its code.
///
/// # Errors
/// What the compiler has against it.
pub fn bytecode(hlsl: &str, stage: Stage, model: u16) -> Result<Vec<u8>, String> {
    server::run(&command(hlsl, stage, model), hlsl).map(|(code, _)| code)
}

fn command(hlsl: &str, stage: Stage, model: u16) -> Vec<String> {
    match model {
        ..60 => vec!["fxc".into(), profile(stage, model)],
        _ => dxc_command(hlsl, stage, model),
    }
}

fn dxc_command(hlsl: &str, stage: Stage, model: u16) -> Vec<String> {
    let mut command = vec!["dxc".into(), "-T".into(), profile(stage, model)];
    if hlsl.contains("16_t") {
        command.push("-enable-16bit-types".into());
    }
    command
}

fn profile(stage: Stage, model: u16) -> String {
    let letters = match stage {
        Stage::Vertex => "vs",
        Stage::TessControl => "hs",
        Stage::TessEvaluation => "ds",
        Stage::Geometry => "gs",
        Stage::Fragment => "ps",
        Stage::Compute => "cs",
        Stage::Task => "as",
        Stage::Mesh => "ms",
        _ => panic!("HLSL has no profile for a {stage} shader"),
    };
    format!("{letters}_{}_{}", model / 10, model % 10)
}
