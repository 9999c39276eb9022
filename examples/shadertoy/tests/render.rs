//! The example, run on a driver.

use std::path::Path;
use std::process::Command;

use chamfer::run::{Runner, Texture};
use chamfer::{Options, Prelude, Source, Stage};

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

/// What `chamfer run FILE --prelude shadertoy` draws.
fn run_on_the_cpu(shader: &Path, size: [u32; 2], channel: Option<&Path>) -> image::RgbImage {
    let text = std::fs::read_to_string(shader).unwrap();
    let options = Options { prelude: Some(Prelude::shadertoy()), ..Options::default() };
    let mut runner = Runner::with_options(Source::new(Stage::Fragment, &text), options).unwrap();
    runner.size = size;
    runner.set("iTime", &[2.0]).unwrap();
    if let Some(path) = channel {
        let texture = Texture::from_png(&std::fs::read(path).unwrap()).unwrap();
        runner.set_texture("iChannel0", texture).unwrap();
    }
    let picture = runner.draw().unwrap();
    assert!(picture.warnings.is_empty(), "{}", picture.warnings);
    image::load_from_memory(&picture.to_png()).unwrap().into_rgb8()
}

#[test]
fn the_cpu_draws_what_wgpu_does() {
    let example = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let compare = |shader: &Path, name, [width, height]: [u32; 2], channel: Option<&str>| {
        let mut options = format!("--width {width} --height {height} --time 2");
        options.extend(channel.map(|it| format!(" --channel {it}")));
        let by_wgpu = render(shader, name, &options);
        let channel = channel.map(|it| folder.join(it));
        let by_cpu = run_on_the_cpu(shader, [width, height], channel.as_deref());
        assert_eq!(by_cpu.dimensions(), by_wgpu.dimensions());
        by_cpu.iter().zip(by_wgpu.iter()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
    };
    let marble = compare(&example.join("marble.glsl"), "tile.png", [128, 128], None);
    let blocks = compare(&example.join("blocks.glsl"), "scene.png", [32, 18], Some("tile.png"));
    // The two make their mipmaps with different filters.
    assert!(marble <= 1 && blocks <= 12, "they differ by {marble} and {blocks} of 255");
}
