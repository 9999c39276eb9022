//! Tests of a transform: GLSL before, and GLSL after.
//!
//! ```
//! use chamfer::Stage;
//! use chamfer::testing::TransformTest;
//! use chamfer::transforms::safety::zero_position;
//!
//! let test = TransformTest::new(Stage::Vertex, zero_position).prelude("attribute float size;");
//! test.turns("gl_PointSize = size;", "gl_Position = vec4(0); gl_PointSize = size;");
//! ```

mod canonical;

use crate::analysis::check_meaning;
use crate::diagnostic::{Report, Result};
use crate::tree::{Shader, verify};
use crate::tree_util::{record_static_use, to_glsl};
use crate::{Options, Source, Stage, Translator};
use canonical::canonical_text;

type Transform<'a> = dyn Fn(&mut Shader) -> Result<()> + 'a;

/// A transform, and the kind of shader to try it on.
///
/// Texts are compared as trees, so these do not matter: spacing, braces, parentheses, the spelling
/// of constants, the order of globals and functions, and all names outside the interface.
/// Precisions do. A text without `main` is taken as the body of `main`. Sequences are flattened
/// first. The verifier runs, and so does [`check_meaning`] where it can.
pub struct TransformTest<'a> {
    stage: Stage,
    transform: Box<Transform<'a>>,
    prelude: &'a str,
    options: Options,
    keeps_meaning: bool,
    runs_pipeline: bool,
}

impl<'a> TransformTest<'a> {
    /// Tests `transform` on shaders of `stage`.
    pub fn new(stage: Stage, transform: impl Fn(&mut Shader) -> Result<()> + 'a) -> Self {
        Self {
            stage,
            transform: Box::new(transform),
            prelude: "",
            options: Options::default(),
            keeps_meaning: true,
            runs_pipeline: false,
        }
    }

    /// Puts `prelude` in front of every text: a `#version`, and the declarations that they share.
    #[must_use]
    pub fn prelude(self, prelude: &'a str) -> Self {
        Self { prelude, ..self }
    }

    /// Parses the texts from before under `options`. Those from after are held to no specification.
    #[must_use]
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Says that the transform changes what a shader computes on purpose.
    #[must_use]
    pub fn changes_meaning(self) -> Self {
        Self { keeps_meaning: false, ..self }
    }

    /// Translates both texts under the [`options`](Self::options) before they are compared, the one
    /// from before after the transform. That shows whether chamfer's own passes and the writer
    /// treat the edit as they would its text.
    #[must_use]
    pub fn whole_pipeline(self) -> Self {
        Self { runs_pipeline: true, ..self }
    }

    /// Asserts that the transform makes `after` of `before`.
    ///
    /// # Panics
    /// If it does not, or if the two are the same.
    #[track_caller]
    pub fn turns(&self, before: &str, after: &str) -> &Self {
        let expected =
            self.parse(after, Options { spec: None, harden: false, ..self.options.clone() });
        let original = self.parse(before, self.options.clone());
        let is_same = canonical_text(&original) == canonical_text(&expected);
        assert!(!is_same, "the texts from before and after are the same: use `keeps`");
        self.compare(original, expected)
    }

    /// Asserts that the transform leaves `text` as it is.
    ///
    /// # Panics
    /// If it does not.
    #[track_caller]
    pub fn keeps(&self, text: &str) -> &Self {
        let original = self.parse(text, self.options.clone());
        self.compare(original.clone(), original)
    }

    /// Asserts that the transform refuses `text`, with a report that holds `words`.
    ///
    /// # Panics
    /// If it does not.
    #[track_caller]
    pub fn refuses(&self, text: &str, words: &str) -> &Self {
        let mut shader = self.parse(text, self.options.clone());
        let Err(error) = (self.transform)(&mut shader) else {
            panic!("the transform gave no error, but this:\n{}", to_glsl(&shader, Shader::ROOT));
        };
        let report = shader.report(error).to_string();
        assert!(report.contains(words), "the report lacks `{words}`:\n{report}");
        self
    }

    #[track_caller]
    fn parse(&self, text: &str, options: Options) -> Shader {
        let text = match text.contains("main(") || self.prelude.contains("main(") {
            true => format!("{}\n{text}\n", self.prelude),
            false => format!("{}\nvoid main() {{\n{text}\n}}\n", self.prelude),
        };
        let parsed = Translator::new(options).map_err(Report::from);
        match parsed
            .and_then(|mut translator| translator.parse(Source::new(self.stage, text.trim_start())))
        {
            Ok(shader) => shader,
            Err(report) => panic!("a text of the test is refused:\n{report}"),
        }
    }

    #[track_caller]
    fn compare(&self, mut shader: Shader, expected: Shader) -> &Self {
        if let Err(error) = self.apply(&mut shader) {
            panic!("{}\n{}", shader.report(error), to_glsl(&shader, Shader::ROOT));
        }
        let [actual, expected] =
            [shader, expected].map(|shader| canonical_text(&self.finish(shader)));
        let same_lines = actual.lines().zip(expected.lines()).take_while(|(a, b)| a == b).count();
        assert!(
            actual == expected,
            "the shaders differ from line {} on\n\n--- expected\n{expected}\n--- found\n{actual}",
            same_lines + 1
        );
        self
    }

    #[track_caller]
    fn finish(&self, mut shader: Shader) -> Shader {
        if self.runs_pipeline {
            let translator = Translator::new(Options { verify: true, ..self.options.clone() })
                .map_err(Report::from);
            let translated = translator
                .and_then(|mut it| it.translate_parsed(std::slice::from_mut(&mut shader)));
            if let Err(report) = translated {
                panic!("the pipeline rejects a shader of the test:\n{report}");
            }
        }
        shader
    }

    fn apply(&self, shader: &mut Shader) -> Result<()> {
        let original = shader.clone();
        (self.transform)(shader)?;
        verify(shader)?;
        record_static_use(shader);
        crate::transforms::normalize::flatten_sequences(shader)?;
        verify(shader)?;
        if self.keeps_meaning { check_meaning(&original, shader).map(|_| ()) } else { Ok(()) }
    }
}

/// Runs the examples of the manual's page.
#[cfg(doctest)]
#[doc = include_str!("../../docs/rewriting/writing-a-transform.md")]
struct Manual;
