//! Seeded fragment shaders, and options that must not change what they compute.
//!
//! A [`Program`] is valid and free of undefined behaviour, and all its arithmetic is exact:
//! whatever runs it must give the same bits. It is rich in side effects, aliasing, odd control flow
//! and awkward names.

mod builtins;
mod generator;
mod interpret;
mod recipe;
mod shrink;

use chamfer::{Options, Source, Spec, Stage, Translator};
use fastrand::Rng;

pub use builtins::translate_each_builtin;
use generator::{Generator, Level, Trust};
pub use interpret::{Quad, uniform_value};
pub use recipe::Recipe;

/// A fragment shader that computes one colour from its uniforms and from its place in a quad.
#[derive(Clone, Debug)]
pub struct Program {
    /// Its source.
    pub text: String,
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
    Generator::new(rng, level, Trust::Blind).shader()
}

impl Program {
    /// The program of `seed`.
    ///
    /// # Panics
    /// If chamfer refuses it, or finds it undefined.
    pub fn new(seed: u64) -> Self {
        let (mut rng, level) = start(seed);
        let is_left_to_right = rng.u8(..8) == 0;
        let trust = if is_left_to_right { Trust::LeftToRight } else { Trust::Little };
        loop {
            let program = Self {
                text: Generator::new(rng.fork(), level, trust).shader(),
                is_left_to_right,
                level,
            };
            match program.colors() {
                Ok(Some(_)) => return program,
                Ok(None) => {}
                Err(error) => panic!("seed {seed}: {error}\n{}", program.text),
            }
        }
    }

    /// The options that read it by the letter of its specification.
    pub fn options(&self) -> Options {
        let spec = if self.level == Level::Conversions { Spec::Gl } else { Spec::Gles };
        Options { spec: Some(spec), verify: true, ..Options::default() }
    }

    /// Its tree.
    ///
    /// # Errors
    /// If it is refused.
    pub fn parse(&self) -> Result<chamfer::tree::Shader, String> {
        let mut translator = Translator::new(self.options()).map_err(|error| error.to_string())?;
        translator
            .parse(Source::new(Stage::Fragment, &self.text))
            .map_err(|report| report.to_string())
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

    /// A vertex shader to go with it, which hands on the attribute `position`.
    pub fn vertex_shader(&self) -> String {
        let storage = if self.level == Level::Basic { "attribute" } else { "in" };
        let version = self.text.lines().next().unwrap_or_default();
        format!("{version}\n{storage} vec4 position; void main() {{ gl_Position = position; }}")
    }
}
