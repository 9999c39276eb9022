//! The preprocessor: the parser pulls tokens through it, and no preprocessed text ever exists.

mod condition;
mod define;
mod directive;
mod expand;
mod include;
mod transcript;
mod version;

use std::borrow::Cow;
use std::sync::Arc;

use super::lexer::{Lexer, number_end};
use super::log::Log;
use super::token::{Flags, Token, TokenKind};
use super::{Options, Source};
use crate::diagnostic::{Diagnostic, Result, Severity, Span};
use crate::dialect::{Availability, Dialect, Extensions, Feature, Limit, Stage};
use crate::tree::{Name, Names, Shader};

pub use include::{Included, Includer};

/// The preprocessor's memory, which outlives one shader.
#[derive(Debug, Default)]
pub(super) struct Buffers {
    macros: define::Macros,
    /// Tokens that come before the lexer's next, last first.
    pending: Vec<Token>,
    /// A stack of macro arguments and half-built expansions.
    scratch: Vec<Token>,
    /// A stack of the ends of the arguments in `scratch`.
    bounds: Vec<usize>,
    conditions: Vec<condition::Open>,
    /// What the lexer has read, with lines joined, by offset. Numbers point into it.
    texts: Vec<(u32, Arc<str>)>,
    /// For each word of the language, what the parser has found it to be.
    pub word_kinds: Vec<Option<TokenKind>>,
    /// The dialect that `word_kinds` holds for.
    word_dialect: Option<Dialect>,
}

pub(super) struct Preprocessor<'a> {
    pub options: &'a Options,
    pub log: Log,
    /// The language that is being read. For a snippet it is not the shader's.
    pub dialect: Dialect,
    /// The extensions whose use gets a warning.
    pub warned_extensions: Extensions,
    /// Whether Vulkan's constructs are taken although the API is OpenGL.
    pub takes_vulkan: bool,
    /// Whether the parser has had a token.
    pub has_code: bool,
    pub buffers: Buffers,
    lexer: Lexer,
    includes: include::Includes,
    lines: directive::LineCounter,
    /// How many tokens macros have made.
    macro_tokens: usize,
    /// How many macro arguments are being expanded, one inside the other.
    argument_depth: usize,
    /// For a transcript, the `#extension`s and `#pragma`s since the last token.
    kept_directives: Option<Vec<Span>>,
}

impl<'a> Preprocessor<'a> {
    /// Reads `text` as it is, with no `#version` and no predefined macro.
    pub fn bare(
        options: &'a Options,
        dialect: Dialect,
        text: Arc<str>,
        mut buffers: Buffers,
    ) -> Self {
        buffers.macros.clear();
        buffers.pending.clear();
        buffers.scratch.clear();
        buffers.bounds.clear();
        buffers.conditions.clear();
        buffers.texts.clear();
        if buffers.word_kinds.is_empty() {
            buffers.word_kinds = vec![None; Name::words().count()];
        }
        buffers.texts.push((1, Arc::clone(&text)));
        Self {
            options,
            log: Log::new(options.limits.count(Limit::MaxDiagnostics)),
            dialect,
            warned_extensions: Extensions::NONE,
            takes_vulkan: false,
            has_code: false,
            buffers,
            lexer: Lexer::new(text, 1, 0),
            includes: include::Includes::default(),
            lines: directive::LineCounter::default(),
            macro_tokens: 0,
            argument_depth: 0,
            kept_directives: None,
        }
    }

    /// Starts on `source`, and reads its `#version` into the dialect of `shader`, which must be
    /// empty.
    pub fn new(
        options: &'a Options,
        source: Source<'_>,
        shader: &mut Shader,
        buffers: Buffers,
    ) -> Self {
        let dialect = version::default_dialect(options, source.stage);
        let mut preprocessor = Self::bare(options, dialect, Arc::default(), buffers);
        if let Err(error) = preprocessor.start(source, shader) {
            preprocessor.log.stop(error);
        }
        preprocessor
    }

    /// Tells `shader` the extensions, and forgets what the words were if that was in another
    /// dialect.
    pub fn settle_dialect(&mut self, shader: &mut Shader) {
        shader.dialect.extensions = self.dialect.extensions;
        // A translator takes turns between stages, so words that depend on the stage are never
        // kept.
        let language = Some(Dialect { stage: Stage::Vertex, ..self.dialect });
        if std::mem::replace(&mut self.buffers.word_dialect, language) != language {
            self.buffers.word_kinds.fill(None);
        }
    }

    /// The next token, if it is one that the preprocessor leaves alone. Otherwise ask
    /// [`next`](Self::next).
    ///
    /// The two are apart so that this token stays in registers. Merged, it is stored in parts and
    /// loaded whole, which stalls the processor for a twelfth of a translation's time.
    #[inline(always)]
    pub fn next_if_plain(&mut self, shader: &mut Shader) -> Option<Token> {
        if !self.buffers.pending.is_empty() || self.log.is_stopped {
            return None;
        }
        let token = self.lexer.next(&mut shader.names);
        let needs_work = token.flags.contains(Flags::FOR_PREPROCESSOR)
            || token.kind == TokenKind::Identifier
                && self.buffers.macros.find(token.name()).is_some();
        if needs_work {
            self.buffers.pending.push(token);
        }
        (!needs_work).then_some(token)
    }

    /// What [`next`](Self::next) will give.
    pub fn peek(&mut self, shader: &mut Shader) -> Token {
        let token = self.next(shader);
        self.buffers.pending.push(Token { flags: token.flags | Flags::NEVER_EXPANDS, ..token });
        token
    }

    /// The next token, with directives obeyed.
    fn next_unexpanded(&mut self, shader: &mut Shader) -> Token {
        while !self.log.is_stopped {
            let token = match self.buffers.pending.pop() {
                Some(token) => token,
                None => self.lexer.next(&mut shader.names),
            };
            match token.kind {
                TokenKind::EndOfMacro => self.buffers.macros.leave(token.value),
                TokenKind::Directive => self.directive(token.span, shader),
                TokenKind::OpenComment => {
                    let start = Span { end: token.span.start + 2, ..token.span };
                    self.log.stop(Diagnostic::error(start, "this comment is never closed"));
                }
                TokenKind::End if !self.lexer.in_directive && self.leave_file() => {}
                _ => return token,
            }
        }
        Token::new(TokenKind::End, 0, Span::NONE)
    }

    /// The text of a number.
    #[inline]
    pub fn number_text<'b>(&'b self, token: Token, names: &'b Names) -> &'b str {
        if token.flags.contains(Flags::INTERNED) {
            return &names[token.name()];
        }
        let texts = &self.buffers.texts;
        let (base, text) = &texts[texts.partition_point(|(base, _)| *base <= token.value) - 1];
        let start = (token.value - base) as usize;
        let length = (token.span.end - token.span.start) as usize;
        let is_in_place = !token.flags.contains(Flags::FROM_MACRO);
        &text[start..if is_in_place { start + length } else { number_end(text.as_bytes(), start) }]
    }

    pub fn spelling<'b>(&'b self, token: Token, names: &'b Names) -> Cow<'b, str> {
        match token.kind {
            TokenKind::Identifier | TokenKind::Keyword(_) | TokenKind::Type => {
                names[token.name()].into()
            }
            TokenKind::Number => self.number_text(token, names).into(),
            TokenKind::Text => format!("\"{}\"", &names[token.name()]).into(),
            TokenKind::Hole => format!("${}", &names[token.name()]).into(),
            TokenKind::Invalid => {
                char::from_u32(token.value).map(String::from).unwrap_or_default().into()
            }
            kind => kind.punctuation().into(),
        }
    }

    /// The error for finding `token` where `wanted` should stand.
    #[cold]
    pub fn expected(&self, wanted: &str, token: Token, names: &Names) -> Diagnostic {
        let found = match token.kind {
            TokenKind::End => "the end of the file".into(),
            TokenKind::Newline => "the end of the line".into(),
            TokenKind::Invalid => {
                let shown = char::from_u32(token.value).unwrap_or_default().escape_debug();
                return Diagnostic::error(
                    token.span,
                    format!("the character `{shown}` is not allowed in GLSL"),
                );
            }
            _ => format!("`{}`", self.spelling(token, names).chars().take(64).collect::<String>()),
        };
        Diagnostic::error(token.span, format!("expected {wanted}, found {found}"))
    }

    /// Whether the source is held to a specification.
    #[inline]
    pub fn is_strict(&self) -> bool {
        self.dialect.spec.is_some()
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

    /// The error for using `what` where `availability` does not hold.
    #[cold]
    pub fn unavailable(&self, what: &str, availability: &Availability, span: Span) -> Diagnostic {
        let Dialect { stage, version, api, .. } = self.dialect;
        if !availability.suits_stage(stage) {
            return Diagnostic::error(span, format!("{what} is not available in a {stage} shader"));
        }
        if !availability.suits(stage, api) {
            let (owner, option) = match api {
                crate::dialect::Api::OpenGl => ("Vulkan", "vulkan"),
                crate::dialect::Api::Vulkan => ("OpenGL", "opengl"),
            };
            let error = Diagnostic::error(span, format!("{what} exists only in {owner}'s GLSL"));
            return if self.is_strict() {
                error
            } else {
                error.with_note(format!("if this is such a shader, pass `--api {option}`"))
            };
        }
        let error = Diagnostic::error(span, format!("{what} is not available in {version}"));
        availability.advice(version).into_iter().fold(error, Diagnostic::with_note)
    }

    /// The error for using `feature`, if the dialect lacks it.
    #[inline]
    pub fn lacks(&self, feature: Feature, span: Span) -> Option<Diagnostic> {
        (!self.dialect.has(feature))
            .then(|| self.unavailable(feature.description(), feature.availability(), span))
    }

    /// Takes `feature` with a warning where the dialect lacks it, unless a specification binds.
    #[inline]
    pub fn tolerate(&mut self, feature: Feature, span: Span) -> Result<()> {
        self.lacks(feature, span).map_or(Ok(()), |fault| self.forgive(fault))
    }
}
