//! The validator for browsers.

use chamfer::browser::{Output, Validator};
use chamfer::{Extension, Limit, Limits, Options, Spec, Stage};

const VERTEX: &str =
    "struct Light { vec3 color; }; uniform Light lights[2]; uniform float weights[3];
    varying mat3 basis[2]; varying vec2 at, unused;
    void main() { at = lights[1].color.xy * weights[2]; basis[0] = mat3(1); }";

fn validator(stage: Stage, output: Output, resources: Options) -> Validator {
    Validator::new(Spec::WebGl1, stage, output, resources).unwrap()
}

#[test]
fn every_output_of_angle_is_written() {
    for (spec, version) in [(Spec::WebGl1, ""), (Spec::WebGl2, "#version 300 es\n")] {
        let code = |output| {
            let mut validator =
                Validator::new(spec, Stage::Vertex, output, Options::default()).unwrap();
            validator
                .compile(&[version, "void main() { gl_Position = vec4(1); }"])
                .unwrap()
                .object_code
        };
        for number in [130, 140, 150, 330, 400, 410, 420, 430, 440, 450] {
            assert!(code(Output::Glsl(number)).starts_with(&format!("#version {number}")));
        }
        assert_ne!(code(Output::Essl), code(Output::GlslCompatibility));
    }
}

#[test]
fn names_and_varying_vectors() {
    let shader =
        validator(Stage::Vertex, Output::Essl, Options::default()).compile(&[VERTEX]).unwrap();
    let names = shader.uniform_name_map();
    assert_eq!(
        ["lights", "lights[1].color", "weights"].map(|it| names[it]),
        ["_ulights", "_ulights[1]._ucolor", "_uweights"]
    );
    assert_eq!(shader.unpacked_varying_vectors(), 7);
    let hashing = Options { hash_names: Some(|name| name.len() as u64), ..Options::default() };
    let shader = validator(Stage::Vertex, Output::Essl, hashing)
        .compile(&["uniform vec4 abc; void main() {}"])
        .unwrap();
    assert_eq!(shader.uniform_name_map()["abc"], "webgl_3");
}

#[test]
fn resources_bind() {
    let mut limits = Limits::for_spec(Some(Spec::WebGl1));
    limits[Limit::MaxVertexUniformVectors] = 2;
    let mut small = validator(
        Stage::Vertex,
        Output::Essl,
        Options { limits: Some(limits), ..Options::default() },
    );
    assert!(small.compile(&[VERTEX]).unwrap_err().info_log().contains("do not fit"));

    let text = ["#extension GL_OES_standard_derivatives : enable\nvoid main() {}"];
    let log = |extensions| {
        validator(Stage::Fragment, Output::Essl, Options { extensions, ..Options::default() })
            .compile(&text)
            .unwrap()
            .info_log
    };
    assert!(log(Default::default()).starts_with("WARNING: 0:1: "));
    assert_eq!(log([Extension::OES_standard_derivatives].into_iter().collect()), "");
}

#[test]
fn only_webgl_is_accepted() {
    assert!(Validator::new(Spec::Gl, Stage::Vertex, Output::Essl, Options::default()).is_err());
    assert!(
        Validator::new(Spec::WebGl2, Stage::Compute, Output::Essl, Options::default()).is_err()
    );
    assert!(validator(Stage::Vertex, Output::Essl, Options::default()).compile(&[]).is_err());
}

#[test]
fn the_manual_names_only_passes_that_exist() {
    let translator = chamfer::Translator::new(Options::default()).unwrap();
    let (_, options) =
        include_str!("../../docs/hosting/browser.md").split_once("## Compile options").unwrap();
    let names =
        Vec::from_iter(options.split('`').skip(1).step_by(2).filter(|name| name.contains('-')));
    assert!(names.len() > 30);
    for name in names {
        assert!(translator.passes().any(|(pass, _)| pass.name == name), "{name}");
    }
}
