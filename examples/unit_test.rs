//! Tests the functions of `color.glsl` with no GPU: `cargo test --example unit_test`.

use chamfer::Report;
use chamfer::run::Runner;

fn library() -> Result<Runner, Report> {
    Runner::new(include_str!("color.glsl"))
}

fn main() -> Result<(), Report> {
    let orange: [f32; 3] = library()?.call("hsv_to_rgb(vec3(1.0 / 12.0, 1.0, 1.0))")?;
    println!("orange is {orange:?}");
    Ok(())
}

#[test]
fn the_primaries_lie_a_third_apart() -> Result<(), Report> {
    let library = library()?;
    for (third, primary) in [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].iter().enumerate() {
        let rgb: [f32; 3] = library.call(&format!("hsv_to_rgb(vec3({third}.0 / 3.0, 1, 1))"))?;
        assert_eq!(&rgb, primary);
    }
    Ok(())
}

#[test]
fn exposure_scales_the_light() -> Result<(), Report> {
    let mut library = library()?;
    library.set("exposure", &[2.0])?;
    assert_eq!(library.call::<[f32; 3]>("tone_map(vec3(0.0, 0.5, 1.5))")?, [0.0, 0.5, 0.75]);
    Ok(())
}

#[test]
fn gamma_is_undefined_below_zero() -> Result<(), Report> {
    let error = library()?.call::<f32>("encode_gamma(-0.1)").unwrap_err();
    assert!(error.to_string().contains("a power of a negative number"));
    Ok(())
}
