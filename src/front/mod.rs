//! The front end: one pass from bytes to a typed tree, for every dialect.
//!
//! The parser pulls tokens through the preprocessor, and checks and folds as it builds. It knows no
//! target.

mod lexer;
mod log;
pub(crate) mod number;
mod parser;
mod preprocessor;
mod splice;
mod token;

use std::sync::Arc;

use crate::diagnostic::Report;
use crate::dialect::{Api, Extensions, Limits, Spec, Stage, Version};
use crate::tree::Shader;

pub(crate) use lexer::Lexer;
pub use parser::snippet::Hole;
pub(crate) use parser::snippet::{Form, parse_function_among, parse_snippet};
pub use preprocessor::{Included, Includer};
pub(crate) use token::{Token, TokenKind};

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
    pub version: Option<Version>,
    /// Whether late versions are Vulkan's when nothing else says.
    pub prefers_vulkan: bool,
    pub extensions: Extensions,
    pub defines: Vec<(String, String)>,
    pub fixed_constants: Vec<(u32, f64)>,
    pub limits: Limits,
    pub includer: Option<Arc<dyn Includer>>,
    pub harden: bool,
}

/// The front end's memory, which outlives one shader.
#[derive(Debug, Default)]
pub(crate) struct Frontend {
    preprocessor: preprocessor::Buffers,
    parser: parser::Buffers,
}

impl Frontend {
    /// The text of `source` after the preprocessor, and the warnings.
    pub fn preprocess(source: Source<'_>, options: &Options) -> Result<(String, Report), Report> {
        let shader = &mut Shader::default();
        let mut preprocessor =
            preprocessor::Preprocessor::new(options, source, shader, Default::default());
        let text = preprocessor.transcribe(shader);
        let report = Report::new(&shader.sources, preprocessor.log.diagnostics);
        if report.has_errors() { Err(report) } else { Ok((text, report)) }
    }

    /// Parses `source` into `shader`, whose memory is reused. Warnings go to [`Shader::warnings`].
    pub fn parse(
        &mut self,
        source: Source<'_>,
        options: &Options,
        shader: &mut Shader,
    ) -> Result<(), Report> {
        shader.clear();
        shader.limits.clone_from(&options.limits);
        let preprocessor = preprocessor::Preprocessor::new(
            options,
            source,
            shader,
            std::mem::take(&mut self.preprocessor),
        );
        let mut parser =
            parser::Parser::new(shader, preprocessor, std::mem::take(&mut self.parser));
        parser.translation_unit();
        let log = parser.preprocessor.log;
        (self.preprocessor, self.parser) = (parser.preprocessor.buffers, parser.buffers);
        if log.errors > 0 {
            return Err(Report::new(&shader.sources, log.diagnostics));
        }
        shader.source_size = shader.node_count().min(shader.sources.end() as usize);
        shader.warnings = log.diagnostics;
        Ok(())
    }
}
