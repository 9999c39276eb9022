//! Patches a shader pack for an engine that has only the core profile, and so no alpha test:
//! `cargo run --example patch_pack`.

use std::sync::Arc;

use chamfer::transforms::{BuiltinNames, to_core_profile};
use chamfer::tree::Shader;
use chamfer::tree_util::{inject, run_at_end_of_main, statements_at};
use chamfer::{FileIncluder, Options, Source, Stage, Target, Translation, Translator};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn patch() -> Result<Translation> {
    let pack = FileIncluder::for_untrusted_shaders([concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/examples/pack"
    )]);
    let options = Options { target: Target::Glsl, core_profile: true, ..Options::default() };
    let mut translator = Translator::new(Options { includer: Some(Arc::new(pack)), ..options })?;
    let mut shaders = [
        translator.parse(Source::new(Stage::Vertex, include_str!("pack/leaves.vsh")))?,
        translator.parse(Source::new(Stage::Fragment, include_str!("pack/leaves.fsh")))?,
    ];
    let names = BuiltinNames::new([
        ("gl_Vertex", "position"),
        ("gl_MultiTexCoord0", "texCoord"),
        ("gl_ModelViewProjectionMatrix", "transform"),
        ("gl_Fog.color", "fogColor"),
        ("gl_FragData[0]", "albedo"),
    ])?;
    to_core_profile(&mut shaders, &names)?;

    let fragment = &mut shaders[1];
    inject(fragment, "uniform float alphaReference;")?;
    let test = statements_at(fragment, Shader::ROOT, "if (albedo.a <= alphaReference) discard;")?;
    run_at_end_of_main(fragment, test)?;
    Ok(translator.translate_parsed(&mut shaders)?)
}

fn main() -> Result<()> {
    for output in patch()?.outputs {
        println!("{}", output.code.as_str().unwrap_or_default());
    }
    Ok(())
}

#[test]
fn the_pack_is_core_and_tests_alpha() -> Result<()> {
    let patched = patch()?;
    let [vertex, fragment] = [Stage::Vertex, Stage::Fragment].map(|it| patched.text(it).unwrap());
    assert!(vertex.starts_with("#version 330\n") && vertex.contains("transform * sway(position)"));
    assert!(fragment.contains("if (albedo.w <= alphaReference) {\n        discard;"));
    assert!(fragment.contains("out vec4 albedo;") && !fragment.contains("gl_"), "{fragment}");
    Ok(())
}
