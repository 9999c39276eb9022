//! Renders a shader that has Shadertoy's `mainImage` to a PNG. chamfer makes WGSL of it, and says
//! where its inputs go.

mod inputs;
mod render;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use chamfer::{Options, Source, Spec, Stage, Target, Translation, Translator};
use clap::Parser;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const VERTEX: &str = "#version 300 es
void main() {
    gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);
}";

const BEFORE: &str = "#version 300 es
precision highp float;
precision highp int;
precision highp sampler2D;
#define HW_PERFORMANCE 1
uniform vec3 iResolution, iChannelResolution[4];
uniform float iTime, iTimeDelta, iFrameRate, iSampleRate, iChannelTime[4];
uniform int iFrame;
uniform vec4 iMouse, iDate;
uniform sampler2D iChannel0, iChannel1, iChannel2, iChannel3;
out vec4 shadertoy_color;
#line 1
";

const AFTER: &str = "
void main() {
    vec4 color = vec4(0.0);
    mainImage(color, gl_FragCoord.xy);
    shadertoy_color = vec4(color.rgb, 1.0);
}";

/// Renders a Shadertoy-style shader to a PNG.
#[derive(Parser)]
struct Arguments {
    /// A file that defines `mainImage`
    shader: PathBuf,
    /// The PNG to write
    output: PathBuf,
    /// A PNG for `iChannel0`, then one for `iChannel1`, and so on. The others are black
    #[arg(long, value_name = "PNG")]
    channel: Vec<PathBuf>,
    #[arg(long, default_value_t = 800, value_parser = clap::value_parser!(u32).range(1..=8192))]
    width: u32,
    #[arg(long, default_value_t = 450, value_parser = clap::value_parser!(u32).range(1..=8192))]
    height: u32,
    /// `iTime`, in seconds
    #[arg(long, default_value_t = 0.0)]
    time: f32,
}

fn main() -> ExitCode {
    let Err(error) = run(&Arguments::parse()) else { return ExitCode::SUCCESS };
    eprintln!("{error}");
    ExitCode::FAILURE
}

fn run(arguments: &Arguments) -> Result<()> {
    let name = arguments.shader.display().to_string();
    let bytes = std::fs::read(&arguments.shader).map_err(|error| format!("{name}: {error}"))?;
    let text = String::from_utf8_lossy(&bytes);
    let open =
        |path: &PathBuf| image::open(path).map_err(|error| format!("{}: {error}", path.display()));
    // Shadertoy's textures, like its pictures, have their first row at the bottom.
    let channels = arguments
        .channel
        .iter()
        .map(|path| Ok(open(path)?.flipv().into_rgba8()))
        .collect::<Result<_>>()?;
    let inputs = inputs::Inputs {
        size: [arguments.width, arguments.height],
        time: arguments.time,
        channels,
    };
    let picture = render::render(&translate(&name, &text)?, &inputs)?;
    Ok(image::DynamicImage::from(picture).flipv().into_rgb8().save(&arguments.output)?)
}

/// Shadertoy runs on WebGL 2, and many of its shaders count on the zeroed variables that WebGL
/// gives.
fn translate(name: &str, text: &str) -> Result<Translation> {
    let options = Options { spec: Some(Spec::WebGl2), target: Target::Wgsl, ..Options::default() };
    let fragment = [BEFORE, text.trim_matches(['\u{feff}', '\0']), AFTER].concat();
    let sources =
        [Source::new(Stage::Vertex, VERTEX), Source::new(Stage::Fragment, &fragment).named(name)];
    let translation = Translator::new(options)?.translate(&sources)?;
    eprint!("{}", translation.warnings);
    Ok(translation)
}
