//! The example, run on a driver.

use std::path::Path;
use std::process::Command;

fn render(shader: &Path, name: &str, options: &str) -> image::RgbImage {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let mut command = Command::new(env!("CARGO_BIN_EXE_shadertoy"));
    assert!(
        command
            .arg(shader)
            .arg(name)
            .args(options.split(' '))
            .current_dir(folder)
            .status()
            .unwrap()
            .success()
    );
    image::open(folder.join(name)).unwrap().into_rgb8()
}

#[test]
fn pictures_and_channels_start_at_the_bottom() {
    let draw = |name: &str, color: &str, options| {
        let shader = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        std::fs::write(
            &shader,
            format!("void mainImage(out vec4 o, vec2 p) {{ o.rgb = {color}; }}"),
        )
        .unwrap();
        render(&shader, &format!("{name}.png"), options)
    };
    let ramp = draw(
        "ramp",
        "vec3(floor(p) / (iResolution.xy - 1.0), iTime)",
        "--width 3 --height 2 --time 1",
    );
    assert_eq!(
        [ramp[(0, 1)].0, ramp[(2, 1)].0, ramp[(0, 0)].0],
        [[0, 0, 255], [255, 0, 255], [0, 255, 255]]
    );
    let copy =
        "textureLod(iChannel0, p / iChannelResolution[0].xy, 0.0).rgb + texture(iChannel1, p).rgb";
    assert_eq!(draw("copy", copy, "--width 3 --height 2 --channel ramp.png"), ramp);
}

#[test]
fn the_readmes_picture_is_what_the_shader_draws() {
    let example = Path::new(env!("CARGO_MANIFEST_DIR"));
    render(&example.join("marble.glsl"), "marble.png", "--width 512 --height 512");
    let drawn = render(&example.join("blocks.glsl"), "blocks.png", "--channel marble.png");
    let stored = image::open(example.join("blocks.png")).unwrap().into_rgb8();
    let differing = drawn.iter().zip(stored.iter()).filter(|(a, b)| a.abs_diff(**b) > 8).count();
    assert!(
        drawn.dimensions() == stored.dimensions() && differing < drawn.len() / 100,
        "{differing} components differ"
    );
}

#[test]
fn getting_started_draws_orange_rings() {
    let page = include_str!("../../../docs/getting-started.md");
    let (_, from_shader) = page.split_once("```glsl\n").unwrap();
    let (shader, _) = from_shader.split_once("```").unwrap();
    let (_, from_command) = page.split_once("cargo run -p shadertoy -- ").unwrap();
    let arguments = from_command.lines().next().unwrap().split(' ');

    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(folder.join("rings.glsl"), shader).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_shadertoy"));
    assert!(command.args(arguments).current_dir(folder).status().unwrap().success());

    // The picture is 800 by 450, so the bright rings are 70.7 pixels apart.
    let picture = image::open(folder.join("rings.png")).unwrap().into_rgb8();
    for (x, expected) in [(400, [255, 153, 51]), (435, [0, 0, 0]), (470, [255, 153, 51])] {
        let drawn = picture[(x, 225)].0;
        assert!(drawn.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 2), "{x}: {drawn:?}");
    }
}
