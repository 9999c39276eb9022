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

use crate::analysis::{Verdict, check_meaning};
use crate::diagnostic::{Diagnostic, Report, Result, Span};
use crate::tree::{Shader, verify};
use crate::tree_util::{record_static_use, to_glsl};
use crate::{Options, Source, Stage, Translator};
use canonical::canonical_text;

type Transform<'a> = dyn Fn(&mut Shader) -> Result<()> + 'a;

/// What a test requires of [`check_meaning`].
#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    /// It must run, and find no difference.
    Checked,
    /// It must find no difference, if it can run.
    CheckedIfPossible,
    /// It is not run.
    Changed,
}

/// A transform, and the kind of shader to try it on.
///
/// Texts are compared as trees, so these do not matter: spacing, braces, parentheses, the spelling
/// of constants, the order of globals and functions, and all names outside the interface.
/// Precisions do. A text without `main` is the body of `main`. Sequences are flattened first.
///
/// The verifier runs, and so does [`check_meaning`]. If that cannot compare the two shaders, the
/// test fails, unless it calls [`allow_unchecked_meaning`](Self::allow_unchecked_meaning).
pub struct TransformTest<'a> {
    stage: Stage,
    transform: Box<Transform<'a>>,
    prelude: &'a str,
    options: Options,
    meaning: Meaning,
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
            meaning: Meaning::Checked,
            runs_pipeline: false,
        }
    }

    /// Puts `prelude` in front of every text: a `#version`, and the declarations that they share.
    #[must_use]
    pub fn prelude(self, prelude: &'a str) -> Self {
        Self { prelude, ..self }
    }

    /// Parses the input texts under `options`. The expected texts are held to no specification.
    #[must_use]
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Says that the transform changes what a shader computes on purpose.
    #[must_use]
    pub fn changes_meaning(self) -> Self {
        Self { meaning: Meaning::Changed, ..self }
    }

    /// Accepts texts whose meaning cannot be checked, because the shader does not run to its end,
    /// or because the transform replaces inputs or outputs. The other texts are still checked.
    #[must_use]
    pub fn allow_unchecked_meaning(self) -> Self {
        Self { meaning: Meaning::CheckedIfPossible, ..self }
    }

    /// Translates the transformed shader and the expected one under the [`options`](Self::options),
    /// and compares the results. That shows whether chamfer's own passes and the writer treat the
    /// edit as they would treat its text.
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

    /// Asserts that the transform rejects `text`, with a report that contains `words`.
    ///
    /// # Panics
    /// If it does not.
    #[track_caller]
    pub fn rejects(&self, text: &str, words: &str) -> &Self {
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
        let prelude = self.prelude;
        let text = if text.contains("main(") || prelude.contains("main(") {
            format!("{prelude}\n{text}\n")
        } else {
            format!("{prelude}\nvoid main() {{\n{text}\n}}\n")
        };
        match translator(options).parse(Source::new(self.stage, text.trim_start())) {
            Ok(shader) => shader,
            Err(report) => panic!("a text of the test is rejected:\n{report}"),
        }
    }

    #[track_caller]
    fn compare(&self, mut shader: Shader, expected: Shader) -> &Self {
        if let Err(error) = self.apply(&mut shader) {
            panic!("{}\n{}", shader.report(error), to_glsl(&shader, Shader::ROOT));
        }
        let actual = self.final_text(shader);
        let expected = self.final_text(expected);
        let same_lines = actual.lines().zip(expected.lines()).take_while(|(a, b)| a == b).count();
        assert!(
            actual == expected,
            "the shaders differ from line {} on\n\n--- expected\n{expected}\n--- found\n{actual}",
            same_lines + 1
        );
        self
    }

    #[track_caller]
    fn final_text(&self, mut shader: Shader) -> String {
        if self.runs_pipeline {
            let mut translator = translator(Options { verify: true, ..self.options.clone() });
            if let Err(report) = translator.translate_parsed(std::slice::from_mut(&mut shader)) {
                panic!("the pipeline rejects a shader of the test:\n{report}");
            }
        }
        canonical_text(&shader)
    }

    fn apply(&self, shader: &mut Shader) -> Result<()> {
        let original = shader.clone();
        (self.transform)(shader)?;
        verify(shader)?;
        record_static_use(shader);
        crate::transforms::normalize::flatten_sequences(shader)?;
        verify(shader)?;
        self.check_meaning(&original, shader)
    }

    fn check_meaning(&self, before: &Shader, after: &Shader) -> Result<()> {
        if self.meaning == Meaning::Changed {
            return Ok(());
        }
        let reason = match check_meaning(before, after)? {
            Verdict::Kept => return Ok(()),
            _ if self.meaning == Meaning::CheckedIfPossible => return Ok(()),
            Verdict::MovesInterface => "the transform replaces inputs or outputs".to_owned(),
            Verdict::DoesNotRun(halt) => halt.to_string(),
        };
        let message = format!("the shader's meaning was not checked, since {reason}");
        Err(Diagnostic::error(Span::NONE, message)
            .with_note("if that is expected, call `allow_unchecked_meaning` on the test")
            .with_note("if the transform changes the meaning on purpose, call `changes_meaning`"))
    }
}

#[track_caller]
fn translator(options: Options) -> Translator {
    match Translator::new(options) {
        Ok(translator) => translator,
        Err(error) => panic!("the options of the test are rejected:\n{}", Report::from(error)),
    }
}

/// Runs the examples of the manual's page.
#[cfg(doctest)]
#[doc = include_str!("../../docs/rewriting/writing-a-transform.md")]
struct Manual;
