//! Drawing a fragment shader, or calling one function, with no GPU.
//!
//! ```
//! use chamfer::run::Runner;
//!
//! let library = Runner::new("vec2 turn(vec2 p) { return vec2(-p.y, p.x); }")?;
//! assert_eq!(library.call::<[f32; 2]>("turn(vec2(3.0, 1.0))")?, [-1.0, 3.0]);
//! # Ok::<(), chamfer::Report>(())
//! ```

mod call;
mod explanation;
mod inputs;
mod picture;
mod pixel;
#[cfg(feature = "png")]
mod png;
mod program;
mod values;

use std::num::NonZero;

pub use picture::Picture;
pub use pixel::{Assignment, Pixel};
pub use values::FromGlsl;

use self::program::Program;
pub use crate::analysis::run::sampling::{Filter, LARGEST_SIZE, Texture, Wrap};
use crate::diagnostic::Report;
use crate::{Options, Source, Stage};

/// A shader or a library of functions, with values for its uniforms, ready to run on the CPU.
pub struct Runner {
    /// The width and height of the picture, and so `iResolution`. By default, 800 by 450.
    pub size: [u32; 2],
    /// Where [`call`](Self::call) and [`inspect`](Self::inspect) run, as `gl_FragCoord` counts.
    pub pixel: [u32; 2],
    /// Gives what a browser most plausibly would where GLSL leaves a result undefined.
    pub is_lenient: bool,
    /// The steps that a quad of 2 by 2 pixels may take. A step is about one node or one component.
    pub step_limit: usize,
    /// How many threads draw. By default, one for each core.
    pub threads: Option<NonZero<usize>>,
    program: Program,
    /// By the name of a uniform or an input. A later one wins.
    values: Vec<(String, Vec<f64>)>,
    textures: Vec<(String, Texture)>,
}

impl Runner {
    /// The default of [`step_limit`](Self::step_limit), which takes a few seconds.
    pub const STEP_LIMIT: usize = 1 << 28;

    /// Reads a fragment shader, or functions without a `main`.
    ///
    /// # Errors
    /// If it is rejected.
    pub fn new(text: &str) -> Result<Self, Report> {
        Self::with_options(Source::new(Stage::Fragment, text), Options::default())
    }

    /// Reads `source` with the macros, includes and prelude of `options`. Their
    /// [`fixed_uniforms`](Options::fixed_uniforms) are [`set`](Self::set).
    ///
    /// # Errors
    /// If it is rejected, or lacks one of those uniforms.
    pub fn with_options(source: Source<'_>, mut options: Options) -> Result<Self, Report> {
        let uniforms = std::mem::take(&mut options.fixed_uniforms);
        let mut runner = Self {
            size: [800, 450],
            pixel: [0, 0],
            is_lenient: false,
            step_limit: Self::STEP_LIMIT,
            threads: None,
            program: Program::read(source, options)?,
            values: Vec::new(),
            textures: Vec::new(),
        };
        for (name, components) in uniforms {
            runner.set(&name, &components)?;
        }
        Ok(runner)
    }

    /// What reading the source has warned of.
    pub fn warnings(&self) -> Report {
        let shader = &self.program.parsed;
        Report::new(&shader.sources, shader.warnings.clone())
    }
}

#[cfg(all(doctest, feature = "png"))]
#[doc = include_str!("../../docs/rewriting/running.md")]
struct Manual;
