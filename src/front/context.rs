//! What the preprocessor and the checker share: the dialect that is being read, how strictly it is
//! read, and the log.

use super::Options;
use super::log::{Log, with_advice};
use super::token::WordKinds;
use crate::diagnostic::{Diagnostic, Result, Severity, Span, codes};
use crate::dialect::{Api, Availability, Dialect, Extension, Extensions, Feature, Limit};
use crate::tree::Shader;

/// What an `#extension` directive asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Behavior {
    Require,
    Enable,
    Warn,
    Disable,
}

pub(super) struct Context<'a> {
    pub options: &'a Options,
    pub log: Log,
    /// The language that is being read. For a snippet it is not the shader's.
    pub dialect: Dialect,
    /// The extensions whose use gets a warning.
    pub warned_extensions: Extensions,
    /// Whether Vulkan's constructs are accepted although the API is OpenGL.
    pub accepts_vulkan: bool,
    /// The parser's cache. It is here because each change of the dialect must empty it.
    pub words: WordKinds,
}

impl<'a> Context<'a> {
    pub fn new(options: &'a Options, dialect: Dialect, mut words: WordKinds) -> Self {
        words.allocate();
        Self {
            options,
            log: Log::new(options.limits.count(Limit::MaxDiagnostics)),
            dialect,
            warned_extensions: Extensions::NONE,
            accepts_vulkan: false,
            words,
        }
    }

    /// Whether the source is held to a specification.
    #[inline]
    pub fn is_strict(&self) -> bool {
        self.dialect.spec.is_some()
    }

    /// Whether glslang decides what the source may be, as it does for nearly all of Vulkan's GLSL.
    pub fn follows_glslang(&self) -> bool {
        !self.is_strict() && (self.options.like_glslang || self.dialect.api == Api::Vulkan)
    }

    /// A fault that desktop drivers forgive: an error under a specification, and otherwise a
    /// warning.
    #[cold]
    pub fn forgive(&mut self, fault: Diagnostic) -> Result<()> {
        if self.is_strict() {
            return Err(fault);
        }
        self.log.report(fault.with_severity(Severity::Warning));
        Ok(())
    }

    /// A fault that glslang accepts in silence: an error under a specification, and otherwise a
    /// [remark](Self::remark).
    #[cold]
    pub fn forgive_as_glslang(&mut self, fault: Diagnostic) -> Result<()> {
        if self.is_strict() {
            return Err(fault);
        }
        self.remark(fault);
        Ok(())
    }

    /// Warns of something that glslang does not warn of, unless the options ask to be like it.
    #[cold]
    pub fn remark(&mut self, remark: Diagnostic) {
        if !self.options.like_glslang {
            self.log.report(remark.with_severity(Severity::Warning));
        }
    }

    /// Reports a fault that desktop drivers forgive, where reading can go on either way.
    #[cold]
    pub fn report_forgivable(&mut self, fault: Diagnostic) {
        if let Err(error) = self.forgive(fault) {
            self.log.report(error);
        }
    }

    /// The error for using `what` where `availability` does not hold.
    #[cold]
    pub fn unavailable(&self, what: &str, availability: &Availability, span: Span) -> Diagnostic {
        self.why_unavailable(what, availability, span).with_code(codes::UNAVAILABLE)
    }

    fn why_unavailable(&self, what: &str, availability: &Availability, span: Span) -> Diagnostic {
        let Dialect { stage, version, api, .. } = self.dialect;
        if !availability.suits_stage(stage) {
            return Diagnostic::error(
                span,
                format!("{what} is not available in {}", stage.a_shader()),
            );
        }
        if !availability.suits(stage, api) {
            let (owner, option) = match api {
                Api::OpenGl => ("Vulkan", "vulkan"),
                Api::Vulkan => ("OpenGL", "opengl"),
            };
            let error = Diagnostic::error(span, format!("{what} exists only in {owner}'s GLSL"));
            if self.is_strict() {
                return error;
            }
            return error.with_note(format!("if this is such a shader, pass `--api {option}`"));
        }
        let error = Diagnostic::error(span, format!("{what} is not available in {version}"));
        with_advice(error, availability.advice(version))
    }

    /// Checks that the dialect itself has `feature`.
    pub fn check_feature(&self, feature: Feature, span: Span) -> Result<()> {
        if self.dialect.has(feature) {
            return Ok(());
        }
        Err(self.unavailable(feature.description(), feature.availability(), span))
    }

    /// Accepts `feature` with a warning where the dialect lacks it, unless a specification binds.
    pub fn tolerate(&mut self, feature: Feature, span: Span) -> Result<()> {
        match self.check_feature(feature, span) {
            Ok(()) => Ok(()),
            Err(fault) => self.forgive(fault),
        }
    }

    /// Checks the length of a name or a number.
    #[inline]
    pub fn check_length(&self, length: usize, span: Span) -> Result<()> {
        self.options.limits.check(length, Limit::MaxTokenLength, span, "this token is too long")
    }

    /// Applies `behavior` to `extension` and to all that it implies. Call
    /// [`publish_dialect`](Self::publish_dialect) afterwards.
    pub fn set_extension(&mut self, extension: Extension, behavior: Behavior) {
        match behavior {
            Behavior::Disable => self.dialect.extensions.remove(extension),
            _ => self.dialect.extensions.insert(extension),
        }
        match behavior {
            Behavior::Warn => self.warned_extensions.insert(extension),
            _ => self.warned_extensions.remove(extension),
        }
        for &implied in extension.implies() {
            self.set_extension(implied, behavior);
        }
    }

    /// Tells `shader` and the cache of words that the dialect may have changed.
    pub fn publish_dialect(&mut self, shader: &mut Shader) {
        shader.dialect.extensions = self.dialect.extensions;
        shader.properties.may_use_yuv |=
            self.dialect.extensions.contains(Extension::EXT_YUV_target);
        self.words.set_dialect(self.dialect);
    }
}
