//! Errors and warnings, and the source text that they point into.

pub mod codes;
mod comment;
mod excerpt;
mod report;
mod saved;
mod source;

pub(crate) use comment::{Comment, Role};
pub use report::Report;
pub(crate) use report::printable;
pub(crate) use saved::{BYTE_ORDER_MARK, plain_text, reject_utf_16};
pub(crate) use source::line_starts;
pub use source::{Location, SourceFile, Sources, Span};

/// What a fallible step on a shader returns.
pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// Whether a diagnostic stops the translation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The shader is accepted.
    Warning,
    /// The shader is rejected.
    Error,
}

impl Severity {
    /// What messages call it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// A place in the source, with a few words on it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Label {
    /// The place.
    pub span: Span,
    /// What stands there. May be empty.
    pub text: String,
}

/// One error or warning. It is a single pointer, so that a `Result` stays in registers.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Parts {
    severity: Severity,
    code: Option<&'static str>,
    message: String,
    /// The first is the primary one.
    labels: Vec<Label>,
    notes: Vec<String>,
}

impl Diagnostic {
    /// An error at `span`, which may be [`Span::NONE`].
    #[cold]
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, span, message.into())
    }

    /// A warning at `span`.
    #[cold]
    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, span, message.into())
    }

    /// Diagnostics are made in hundreds of places, so this code is kept out of line.
    #[inline(never)]
    fn new(severity: Severity, span: Span, message: String) -> Self {
        let labels = vec![Label { span, text: String::new() }];
        Self(Box::new(Parts { severity, code: None, message, labels, notes: Vec::new() }))
    }

    /// The same words as an error or as a warning.
    #[must_use]
    pub fn with_severity(mut self, severity: Severity) -> Self {
        self.0.severity = severity;
        self
    }

    /// Gives it a [code](Self::code).
    #[must_use]
    pub fn with_code(mut self, code: &'static str) -> Self {
        self.0.code = Some(code);
        self
    }

    /// Gives it a [code](Self::code), unless it has one.
    #[must_use]
    pub fn or_code(mut self, code: &'static str) -> Self {
        self.0.code.get_or_insert(code);
        self
    }

    /// Points at one more place, or adds text to the primary label.
    #[cold]
    #[must_use]
    pub fn with_label(self, span: Span, text: impl Into<String>) -> Self {
        self.add_label(span, text.into())
    }

    #[inline(never)]
    fn add_label(mut self, span: Span, text: String) -> Self {
        let primary = &mut self.0.labels[0];
        if primary.span == span && primary.text.is_empty() {
            primary.text = text;
        } else {
            self.0.labels.push(Label { span, text });
        }
        self
    }

    /// Adds a line of advice.
    #[cold]
    #[must_use]
    pub fn with_note(self, note: impl Into<String>) -> Self {
        self.add_note(note.into())
    }

    #[inline(never)]
    fn add_note(mut self, note: String) -> Self {
        self.0.notes.push(note);
        self
    }

    /// The same words without their advice, for when better advice turns up.
    pub(crate) fn without_notes(mut self) -> Self {
        self.0.notes.clear();
        self
    }

    /// Gives a place to a diagnostic that has none.
    #[must_use]
    pub fn or_at(mut self, span: Span) -> Self {
        if self.span() == Span::NONE {
            self.0.labels[0].span = span;
        }
        self
    }

    /// The same words at `span` alone, for a diagnostic whose places lie in another text.
    pub(crate) fn moved_to(&self, span: Span) -> Self {
        let labels = vec![Label { span, text: String::new() }];
        Self(Box::new(Parts { labels, ..(*self.0).clone() }))
    }

    /// The same diagnostic, for a text that has been added to other sources at the offset `start`.
    pub(crate) fn rebased(&self, start: u32) -> Self {
        let mut moved = self.clone();
        for label in &mut moved.0.labels {
            label.span = label.span.rebased(start);
        }
        moved
    }

    /// Error or warning.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// A stable name for its kind: one of [`codes`], or the name of the pass that it comes from.
    ///
    /// All that a [`Translator`](crate::Translator) reports has one. What a function of the tree or
    /// of a transform returns may get its own only from the pass that calls it.
    pub fn code(&self) -> Option<&'static str> {
        self.0.code
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The primary place.
    pub fn span(&self) -> Span {
        self.0.labels[0].span
    }

    /// Every place, the primary one first.
    pub fn labels(&self) -> &[Label] {
        &self.0.labels
    }

    /// Advice.
    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }
}

/// Gives `code` to those of `diagnostics` that have none.
#[inline]
pub(crate) fn fill_codes(diagnostics: &mut [Diagnostic], code: &'static str) {
    for diagnostic in diagnostics {
        diagnostic.0.code.get_or_insert(code);
    }
}

/// The candidate that `name` is most likely a misspelling of, as a note.
#[cold]
pub(crate) fn did_you_mean<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    suggest(name, &mut candidates.into_iter())
}

fn suggest(name: &str, candidates: &mut dyn Iterator<Item = &str>) -> Option<String> {
    const LONGEST_COMPARED: usize = 64;
    if name.len() > LONGEST_COMPARED {
        return None;
    }
    let tolerance = (name.len() / 3).clamp(1, 3);
    let mut best = None;
    for candidate in candidates {
        if candidate == name || candidate.len().abs_diff(name.len()) > tolerance {
            continue;
        }
        let distance = if candidate.eq_ignore_ascii_case(name) {
            0
        } else {
            strsim::osa_distance(name, candidate)
        };
        // A tie goes to the candidate that sorts first.
        let rank = (distance, candidate);
        if distance <= tolerance && distance < name.len() && best.is_none_or(|best| rank < best) {
            best = Some(rank);
        }
    }
    let (_, candidate) = best?;
    Some(format!("did you mean `{candidate}`?"))
}
