//! The HLSL and the MSL for SDL, which cannot draw them here. `tests/embedding` runs the SPIR-V.

use chamfer::pipeline::BindingModel;
use chamfer::{Api, Options, Source, Stage, Target, Translator};
use chamfer_gpu::{hlsl, metal};

const PROGRAMS: [&[(Stage, &str)]; 2] = [
    &[(Stage::Compute, include_str!("../../../hosts/sdl/kinds.comp"))],
    &[
        (Stage::Vertex, include_str!("../../../../examples/sdl/shaders/pennant.vert")),
        (Stage::Fragment, include_str!("../../../../examples/sdl/shaders/pennant.frag")),
    ],
];

#[test]
fn each_compiler_takes_every_kind_of_resource() {
    for stages in PROGRAMS {
        let sources = Vec::from_iter(stages.iter().map(|&(stage, text)| Source::new(stage, text)));
        let binding_model = Some(BindingModel::SdlGpu);
        let options = Options { api: Some(Api::OpenGl), binding_model, ..Options::default() };
        metal::Program::translate(&options, &sources);
        for model in [51, 60] {
            let options =
                Options { target: Target::Hlsl, target_version: Some(model), ..options.clone() };
            let translation = Translator::new(options).unwrap().translate(&sources).unwrap();
            for &(stage, _) in stages {
                let text = translation.text(stage).unwrap();
                hlsl::compile(text, stage, model).unwrap_or_else(|complaint| panic!("{complaint}"));
            }
        }
    }
}
