//! `chamfer run`.

use std::fmt::Write;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};

use crate::Stage;
use crate::cli::options::SharedOptions;
use crate::cli::reporting::Reporting;
use crate::diagnostic::printable;
use crate::files::failure::{Failure, Result};
use crate::files::reading::{Input, read_regular, stage_of};
use crate::files::recording::OptionFiles;
use crate::files::writing::{Guard, OutputFile, print};
use crate::run::{Filter, LARGEST_SIZE, Runner, Texture, Wrap};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("job").required(true).multiple(true))]
#[command(mut_arg("uniform", |it| it.help("Give a uniform its value, such as `tint=1,0.5,0`")))]
pub struct Run {
    /// A fragment shader, or for `--call` any GLSL. `-` is standard input
    file: PathBuf,
    /// Draw into this PNG. Pixels whose colour is undefined are magenta
    #[arg(short, long, value_name = "FILE", group = "job")]
    output: Option<PathBuf>,
    /// The size of the picture
    #[arg(long, value_name = "WxH", default_value = "800x450", value_parser = parse_size)]
    size: [u32; 2],
    /// Give a `sampler2D` the picture in a PNG
    #[arg(long, value_name = "NAME=FILE", value_parser = parse_texture)]
    texture: Vec<(String, PathBuf)>,
    /// How textures are read between their texels
    #[arg(long, default_value = "mipmap")]
    filter: Filter,
    /// How textures are read beyond their edges
    #[arg(long, default_value = "repeat")]
    wrap: Wrap,
    /// Print the colour of this pixel, as `gl_FragCoord` counts, or make the calls there
    #[arg(long, value_name = "X,Y", group = "job", value_parser = parse_pixel)]
    pixel: Option<[u32; 2]>,
    /// Print each value that the variables of this name get in that pixel
    #[arg(long, value_name = "NAME", requires = "pixel")]
    watch: Vec<String>,
    /// Print the value of an expression, such as `f(1.0)`
    #[arg(long, value_name = "GLSL", group = "job", allow_hyphen_values = true)]
    call: Vec<String>,
    /// Where a result is undefined, give what a browser most plausibly would
    #[arg(long)]
    lenient: bool,
    /// Give up on a call, or on 2 by 2 pixels, after this many steps
    #[arg(long, value_name = "N", default_value_t = Runner::STEP_LIMIT)]
    max_steps: usize,
    /// How many threads draw [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    #[command(flatten)]
    options: SharedOptions,
}

impl Run {
    #[inline(never)]
    pub fn run(self, reporting: &Reporting, mut guard: Guard) -> Result {
        let runner = self.runner(reporting, &mut guard)?;
        for expression in &self.call {
            let (text, warnings) = runner.call_to_text(expression)?;
            reporting.show(&warnings);
            print(format!("{text}\n").as_bytes())?;
        }
        if self.pixel.is_some() && (self.call.is_empty() || !self.watch.is_empty()) {
            self.print_pixel(&runner, reporting)?;
        }
        match &self.output {
            Some(path) => draw(&runner, path, reporting, &mut guard),
            None => Ok(()),
        }
    }

    /// Reads every file, and tells `guard` of each.
    fn runner(&self, reporting: &Reporting, guard: &mut Guard) -> Result<Runner> {
        let mut option_files = OptionFiles::default();
        let (translator, includer) = option_files.translator(&self.options.settings)?;
        let input = Input::read(&self.file, stage_of(&self.file).unwrap_or(Stage::Fragment))?;
        let mut runner = Runner::with_options(input.source(), translator.options().clone())?;
        reporting.show(&runner.warnings());
        for path in option_files.texts.keys().chain(&includer.take_tried()).chain([&self.file]) {
            guard.protect(path);
        }
        for (name, path) in &self.texture {
            guard.protect(path);
            runner.set_texture(name, self.read_texture(path)?)?;
        }
        runner.size = self.size;
        runner.pixel = self.pixel.unwrap_or_default();
        runner.is_lenient = self.lenient;
        runner.step_limit = self.max_steps;
        runner.threads = self.jobs;
        Ok(runner)
    }

    fn read_texture(&self, path: &Path) -> Result<Texture> {
        let bytes = read_regular(path).map_err(|error| Failure::cannot("read", path, &error))?;
        let mut texture = Texture::from_png(&bytes)
            .map_err(|error| Failure::call(format!("cannot read {}: {error}", path.display())))?;
        texture.filter = self.filter;
        texture.wrap = self.wrap;
        Ok(texture)
    }

    fn print_pixel(&self, runner: &Runner, reporting: &Reporting) -> Result {
        let pixel = runner.inspect(&Vec::from_iter(self.watch.iter().map(String::as_str)))?;
        reporting.show(&pixel.warnings);
        let mut text = String::new();
        for it in &pixel.assignments {
            let _ = writeln!(text, "{}: {} = {}", printable(&it.place), it.name, it.value);
        }
        print(text.as_bytes())?;
        let color = match pixel.color {
            Ok(Some([r, g, b, a])) => format!("vec4({r:?}, {g:?}, {b:?}, {a:?})"),
            Ok(None) => "discarded".into(),
            Err(errors) if errors.has_errors() => return Err(errors.into()),
            Err(warning) => {
                reporting.show(&warning);
                "undefined".into()
            }
        };
        let [x, y] = runner.pixel;
        print(format!("pixel {x},{y}: {color}\n").as_bytes())
    }
}

fn draw(runner: &Runner, path: &Path, reporting: &Reporting, guard: &mut Guard) -> Result {
    // Drawing may take minutes, so these checks are not left until the end.
    guard.check_is_no_input(path)?;
    if let Some(folder) = path.parent().filter(|folder| !folder.as_os_str().is_empty()) {
        folder.metadata().map_err(|error| Failure::cannot("write", path, &error))?;
    }
    let [width, height] = runner.size.map(u64::from);
    let bar = if reporting.is_for_people() {
        ProgressBar::new(width * height)
    } else {
        ProgressBar::hidden()
    };
    let style = ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left");
    bar.set_style(style.expect("the template is well formed"));
    let picture = runner.draw_with_progress(&|pixels| bar.inc(pixels));
    bar.finish_and_clear();
    let picture = picture?;
    reporting.show(&picture.warnings);
    guard.write_all(&[OutputFile { path: path.into(), bytes: picture.to_png().into() }])
}

fn parse_pair(text: &str, separator: char) -> Option<[u32; 2]> {
    let (first, second) = text.split_once(separator)?;
    Some([first.trim().parse().ok()?, second.trim().parse().ok()?])
}

fn parse_size(text: &str) -> std::result::Result<[u32; 2], String> {
    let size = parse_pair(text, 'x');
    size.filter(|size| size.iter().all(|it| (1..=LARGEST_SIZE).contains(it)))
        .ok_or_else(|| format!("write it like `800x450`, with numbers from 1 to {LARGEST_SIZE}"))
}

fn parse_pixel(text: &str) -> std::result::Result<[u32; 2], &'static str> {
    parse_pair(text, ',').ok_or("write it like `400,225`")
}

fn parse_texture(text: &str) -> std::result::Result<(String, PathBuf), &'static str> {
    let (name, path) = text.split_once('=').ok_or("write it like `iChannel0=wood.png`")?;
    Ok((name.into(), path.into()))
}
