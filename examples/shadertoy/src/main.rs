//! Renders a shader that has Shadertoy's `mainImage` to a PNG. chamfer makes WGSL of it, and says
//! where its inputs go.

mod inputs;
mod render;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use chamfer::{Options, Prelude, Source, Stage, Target, Translation, Translator};
use clap::Parser;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const VERTEX: &str = "#version 300 es
void main() {
    gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);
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

fn translate(name: &str, text: &str) -> Result<Translation> {
    let options =
        Options { prelude: Some(Prelude::shadertoy()), target: Target::Wgsl, ..Options::default() };
    let sources =
        [Source::new(Stage::Vertex, VERTEX), Source::new(Stage::Fragment, text).named(name)];
    let translation = Translator::new(options)?.translate(&sources)?;
    eprint!("{}", translation.warnings);
    Ok(translation)
}
