//! The front end: one pass from bytes to a typed tree, for every dialect.
//!
//! The [`parser`] pulls tokens through the [`preprocessor`] and reads syntax. It hands each
//! construct to the checker ([`check`]), which applies the rules of the language, folds constants
//! and builds the nodes. [`snippet`] runs the two on GLSL with holes. None of them knows a target.

mod check;
mod context;
mod lexer;
mod log;
pub(crate) mod number;
mod outline;
mod parser;
mod prelude;
mod preprocessor;
mod snippet;
mod splice;
mod token;

use std::mem::take;
use std::sync::Arc;

use crate::diagnostic::{Report, codes, fill_codes};
use crate::dialect::{Api, Extensions, Limit, Limits, Spec, Stage, Version};
use crate::tree::Shader;
use check::Checker;
use context::Context;
use parser::Parser;
use preprocessor::{Preprocessor, TokenStream, default_dialect};
use token::WordKinds;

pub(crate) use check::{constant_length, exact_builtin, fold_constants};
pub(crate) use lexer::Lexer;
pub(crate) use log::{error, with_advice};
pub(crate) use outline::Outline;
pub use prelude::Prelude;
pub(crate) use preprocessor::{Expansion, Step, StepKind, unclosed_comment};
pub use preprocessor::{Included, Includer};
pub use snippet::Hole;
pub(crate) use snippet::{SnippetKind, parse_function_among, parse_injected, parse_snippet};
pub(crate) use token::{Token, TokenKind, type_called};

/// The text of one stage.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// Its stage.
    pub stage: Stage,
    /// Its text.
    pub text: &'a str,
    /// What diagnostics call it.
    pub name: &'a str,
}

impl<'a> Source<'a> {
    /// A source that diagnostics call by its stage.
    pub const fn new(stage: Stage, text: &'a str) -> Self {
        Self { stage, text, name: stage.name() }
    }

    /// The same source under the name of its file.
    #[must_use]
    pub const fn named(self, name: &'a str) -> Self {
        Self { name, ..self }
    }
}

/// What the front end needs to know of [`crate::Options`].
#[derive(Clone, Default)]
pub(crate) struct Options {
    pub spec: Option<Spec>,
    pub api: Option<Api>,
    pub like_glslang: bool,
    /// Whether the target is SPIR-V 1.5 or later, where a broadcast's invocation may be computed.
    pub has_spirv_1_5: bool,
    pub version: Option<Version>,
    /// Whether late versions are Vulkan's when nothing else says.
    pub prefers_vulkan: bool,
    /// Whether `GL_ARB_gl_spirv` applies.
    pub is_for_opengl_spirv: bool,
    pub extensions: Extensions,
    /// The extensions that no shader is offered.
    pub withheld: Extensions,
    /// Whether WebGL 1 tolerates `#extension name : disable` after code, as it does the other
    /// behaviours.
    pub allows_late_disable: bool,
    pub defines: Vec<(String, String)>,
    pub preamble: String,
    pub prelude: Option<Prelude>,
    pub skips_uncalled: bool,
    pub fixed_constants: Vec<(u32, f64)>,
    pub limits: Limits,
    pub includer: Option<Arc<dyn Includer>>,
    pub harden: bool,
    /// Whether the comments are collected.
    pub comments: bool,
    /// Whether to warn of the likely mistakes that folding would hide from later lints.
    pub lint: bool,
}

/// The front end's memory, which outlives one shader. The parser owns it while it runs.
#[derive(Debug, Default)]
pub(crate) struct Frontend {
    stream: Option<TokenStream>,
    words: WordKinds,
    checker: Option<check::Buffers>,
}

impl Frontend {
    /// The text of `source` after the preprocessor, and the warnings.
    pub fn preprocess(source: Source<'_>, options: &Options) -> Result<(String, Report), Report> {
        Self::run_preprocessor(source, options, |preprocessor| preprocessor.transcribe())
    }

    fn run_preprocessor<T>(
        source: Source<'_>,
        options: &Options,
        run: fn(&mut Preprocessor<'_, '_>) -> T,
    ) -> Result<(T, Report), Report> {
        let mut shader = Shader::default();
        let dialect = default_dialect(options, source.stage);
        let mut context = Context::new(options, dialect, WordKinds::default());
        let mut stream = TokenStream::default();
        let mut preprocessor = Preprocessor::new(&mut stream, &mut context, &mut shader);
        preprocessor.start(source);
        let result = run(&mut preprocessor);
        let report =
            Report::new(&shader.sources, context.log.diagnostics).or_code(codes::PREPROCESSOR);
        if report.has_errors() { Err(report) } else { Ok((result, report)) }
    }

    /// The tokens of a valid `source`, and its tree and its outline with spans into their text.
    pub fn outline(
        &mut self,
        source: Source<'_>,
        options: &Options,
    ) -> Option<(Expansion, Shader, Outline)> {
        let (expansion, _) = Self::run_preprocessor(source, options, |it| it.expand_all()).ok()?;
        let mut options = Options { preamble: String::new(), ..options.clone() };
        options.limits[Limit::MaxSourceBytes] = i32::MAX;
        let mut shader = Shader::default();
        let source = Source { text: &expansion.text, ..source };
        let outline = self.read(source, &options, &mut shader, Some(Outline::default())).ok()??;
        Some((expansion, shader, outline))
    }

    /// Parses `source` into `shader`, whose memory is reused. Warnings go to [`Shader::warnings`].
    pub fn parse(
        &mut self,
        source: Source<'_>,
        options: &Options,
        shader: &mut Shader,
    ) -> Result<(), Report> {
        self.read(source, options, shader, None).map(drop)
    }

    /// With an `outline` to fill in, the macros of `source` have been expanded already.
    fn read(
        &mut self,
        source: Source<'_>,
        options: &Options,
        shader: &mut Shader,
        outline: Option<Outline>,
    ) -> Result<Option<Outline>, Report> {
        shader.clear();
        shader.limits.clone_from(&options.limits);
        let dialect = default_dialect(options, source.stage);
        let mut context = Context::new(options, dialect, take(&mut self.words));
        let stream = self.stream.get_or_insert_default();
        Preprocessor::new(stream, &mut context, shader).start(source);
        fill_codes(&mut context.log.diagnostics, codes::PREPROCESSOR);

        let checker = Checker::new(shader, context, self.checker.take().unwrap_or_default());
        let mut parser = Parser::new(checker, self.stream.take().unwrap_or_default());
        parser.checker.outline = outline;
        parser.translation_unit();
        let outline = parser.checker.outline.take();

        let stream = self.stream.insert(parser.stream);
        let (Context { mut log, words, .. }, buffers) = parser.checker.into_parts();
        self.checker = Some(buffers);
        self.words = words;
        fill_codes(&mut log.diagnostics, codes::INVALID);
        if log.errors > 0 {
            return Err(Report::new(&shader.sources, log.diagnostics));
        }
        shader.source_size = shader.node_count().min(shader.sources.end() as usize);
        shader.warnings = log.diagnostics;
        if options.comments {
            shader.sources.comments = stream.comments();
        }
        Ok(outline)
    }
}
