//! Composes a cartoon material from a library: `cargo run --example material`.

use chamfer::tree_util::{find_function, import, inject, override_function};
use chamfer::{Options, Source, Stage, Target, Translator};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const MATERIAL: &str = "#version 300 es
    precision highp float;
    in vec3 normal;
    out vec4 color;
    vec3 shade(vec3 albedo, vec3 normal);
    float roughness() { return 0.25; }
    void main() { color = vec4(shade(vec3(0.8, 0.3, 0.1), normalize(normal)), 1.0); }";

const BANDS: &str =
    "float banded(vec3 normal, Light light) { return ceil(4.0 * diffuse(normal, light)) / 4.0; }";

fn compose() -> Result<String> {
    let mut translator = Translator::new(Options { target: Target::Wgsl, ..Options::default() })?;
    let library = translator.parse(Source::new(Stage::Fragment, include_str!("lighting.glsl")))?;
    let mut material = translator.parse(Source::new(Stage::Fragment, MATERIAL))?;

    import(&mut material, &library, "shade")?;
    inject(&mut material, BANDS)?;
    let diffuse = find_function(&material, "diffuse")?;
    let banded = find_function(&material, "banded")?;
    override_function(&mut material, diffuse, banded)?;

    let translation = translator.translate_parsed(&mut [material])?;
    Ok(translation.text(Stage::Fragment).unwrap_or_default().into())
}

fn main() -> Result<()> {
    print!("{}", compose()?);
    Ok(())
}

#[test]
fn the_material_has_what_it_needs_of_the_library() -> Result<()> {
    let wgsl = compose()?;
    for part in ["albedo * banded(", "4.0 * diffuse(", "2.0 / roughness()", "sun: Light"] {
        assert!(wgsl.contains(part), "{part} is not in {wgsl}");
    }
    assert!(!wgsl.contains("unusedHere"));
    Ok(())
}
