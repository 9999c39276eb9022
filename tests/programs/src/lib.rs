//! Seeded shaders, and options that must not change what they compute.
//!
//! A [`Program`] is valid and free of undefined behaviour, and all its arithmetic is exact:
//! whatever runs it must give the same bits. It is rich in side effects, aliasing, odd control flow
//! and awkward names.

mod builtins;
mod generator;
mod interpret;
mod recipe;
mod shrink;

use chamfer::{Api, Options, Source, Spec, Stage, Translator};
use fastrand::Rng;

pub use builtins::translate_each_builtin;
use generator::{DEFAULTS, Generator, Level, Trust, sweeps};
pub use interpret::{Quad, uniform_value};
pub use recipe::Recipe;

/// A shader that computes one colour from its uniforms and from its place in a quad or work group.
#[derive(Clone, Debug)]
pub struct Program {
    /// Its source.
    pub text: String,
    /// Its stage. Only one with resources may be no fragment shader.
    pub stage: Stage,
    /// Whether it counts on every operand being evaluated from left to right. chamfer does so, but
    /// GLSL promises it only in part, and Mesa's compiler does not.
    pub is_left_to_right: bool,
    level: Level,
}

fn start(seed: u64) -> (Rng, Level) {
    use Level::*;
    let mut rng = Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let level =
        [Basic, Arrays, Arrays, Arrays, Unsigned, Unsigned, BitFields, Conversions][rng.usize(..8)];
    (rng, level)
}

/// A shader like a [`Program`]'s, but with indices that may be out of range and variables that may
/// be read unwritten.
pub fn careless(seed: u64) -> String {
    let (rng, level) = start(seed);
    Generator::new(rng, level, Stage::Fragment, Trust::Blind).shader()
}

impl Program {
    /// The program of `seed`.
    ///
    /// # Panics
    /// If chamfer refuses it, or finds it undefined.
    pub fn new(seed: u64) -> Self {
        let (rng, level) = start(seed);
        Self::generate(seed, rng, level, Stage::Fragment)
    }

    /// The Vulkan shader of `seed`, which has textures, buffers and more. Seeds take the three
    /// stages in turn.
    ///
    /// The host gives each uniform, each member of a buffer, and each specialisation constant with
    /// an even number its [`uniform_value`]. A compute shader runs as one work group.
    ///
    /// # Panics
    /// If chamfer refuses it, or finds it undefined.
    pub fn with_resources(seed: u64) -> Self {
        let stage = [Stage::Vertex, Stage::Fragment, Stage::Compute][seed as usize % 3];
        Self::generate(seed, start(seed).0, Level::Resources, stage)
    }

    fn generate(seed: u64, mut rng: Rng, level: Level, stage: Stage) -> Self {
        let is_left_to_right = rng.u8(..8) == 0;
        let trust = if is_left_to_right { Trust::LeftToRight } else { Trust::Little };
        Self::first_exact(seed, || {
            let text = Generator::new(rng.fork(), level, stage, trust).shader();
            Self { text, stage, is_left_to_right, level }
        })
    }

    /// Fragment shaders that together have every operator and built-in
    /// function with each of its types. The seed decides only their operands.
    ///
    /// # Panics
    /// If chamfer refuses one, or finds it undefined.
    pub fn sweeps(seed: u64) -> impl Iterator<Item = Self> {
        let (mut rng, _) = start(seed);
        sweeps().into_iter().enumerate().map(move |(number, cases)| {
            let (stage, level) = (Stage::Fragment, cases[0].level);
            Self::first_exact(seed, || {
                let generator = Generator::new(rng.fork(), level, stage, Trust::Little);
                let text = generator.sweep(number, &cases);
                Self { text, stage, is_left_to_right: cases[0].is_ordered(), level }
            })
        })
    }

    fn first_exact(seed: u64, mut draw: impl FnMut() -> Self) -> Self {
        loop {
            let program = draw();
            match program.is_exact() {
                Ok(true) => return program,
                Ok(false) => {}
                Err(error) => panic!("seed {seed}: {error}\n{}", program.text),
            }
        }
    }

    /// Whether it comes from [`with_resources`](Self::with_resources).
    pub fn has_resources(&self) -> bool {
        self.level == Level::Resources
    }

    /// Whether every number on the way is exact. With resources, no more is known: the interpreter
    /// has none of their texels.
    fn is_exact(&self) -> Result<bool, String> {
        if !self.has_resources() {
            return Ok(self.colors()?.is_some());
        }
        let text = self.text.replace(DEFAULTS, "#define SET(standard, given) given");
        interpret::is_exact_run(&Self { text, ..*self }.parse()?)
    }

    /// The options that read it by the letter of its specification.
    pub fn options(&self) -> Options {
        let (spec, api) = match self.level {
            Level::Resources => (None, Some(Api::Vulkan)),
            Level::Conversions => (Some(Spec::Gl), None),
            _ => (Some(Spec::Gles), None),
        };
        Options { spec, api, verify: true, ..Options::default() }
    }

    /// Its tree.
    ///
    /// # Errors
    /// If it is refused.
    pub fn parse(&self) -> Result<chamfer::tree::Shader, String> {
        let mut translator = Translator::new(self.options()).map_err(|error| error.to_string())?;
        translator.parse(Source::new(self.stage, &self.text)).map_err(|report| report.to_string())
    }

    /// What the interpreter draws, unless a number on the way is too large or too fine to be exact.
    ///
    /// # Errors
    /// If it is refused, or undefined.
    pub fn colors(&self) -> Result<Option<Quad>, String> {
        interpret::exactly(&self.parse()?)
    }

    /// Itself, with all pixels computing what the one at `position` of a [`Quad`] does. No compiler
    /// can know which that is.
    #[must_use]
    pub fn at_pixel(&self, position: usize) -> Self {
        let place = format!("gl_FragCoord.w * vec2({}, {})", position % 2 + 2, position / 2 + 2);
        Self { text: self.text.replace("gl_FragCoord.xy - 0.5", &place), ..*self }
    }

    /// Itself and the other stage of its pipeline, if that has one. The attribute `position` is
    /// handed on, and so is the colour of a vertex shader.
    pub fn stages(&self) -> Vec<(Stage, String)> {
        let version = self.text.lines().next().unwrap_or_default();
        let own = (self.stage, self.text.clone());
        let storage = match self.level {
            Level::Basic => "attribute",
            Level::Resources => "layout(location = 0) in",
            _ => "in",
        };
        let vertex = "vec4 position; void main() { gl_Position = position; }";
        let fragment = "layout(location = 0) flat in vec4 color;
            layout(location = 0) out vec4 result; void main() { result = color; }";
        match self.stage {
            Stage::Vertex => vec![own, (Stage::Fragment, format!("{version}\n{fragment}"))],
            Stage::Fragment => vec![(Stage::Vertex, format!("{version}\n{storage} {vertex}")), own],
            _ => vec![own],
        }
    }
}
