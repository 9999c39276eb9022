//! Collects the diagnostics of one parse.

use crate::diagnostic::{Diagnostic, Result, Severity, Span};

/// All errors in one use of a macro have one span. They are dropped, but each still costs time.
const MOST_REPEATS: usize = 1000;

#[derive(Debug, Default)]
pub(super) struct Log {
    pub diagnostics: Vec<Diagnostic>,
    /// How many errors there have been, with those that were dropped.
    pub errors: usize,
    kept_errors: usize,
    /// How many errors were dropped because the one before has the same span.
    repeats: usize,
    /// The most errors, and the most warnings, that are kept.
    limit: usize,
    /// Nothing more is read or reported.
    pub is_stopped: bool,
}

/// What a [`Log`] held at some time.
#[derive(Clone, Copy)]
pub(super) struct LogMark {
    diagnostics: usize,
    errors: usize,
    kept_errors: usize,
}

/// An error that only follows from one that has been reported. The log drops it.
pub(super) fn already_reported() -> Diagnostic {
    Diagnostic::error(Span::NONE, "")
}

/// Fails with `message` at `span` if `is_wrong`.
#[inline(always)]
pub(super) fn forbid(is_wrong: bool, span: Span, message: &str) -> Result<()> {
    if is_wrong { Err(error(span, message)) } else { Ok(()) }
}

/// This is never inlined, so that each of the many checks costs only a test and a call.
#[cold]
#[inline(never)]
pub(crate) fn error(span: Span, message: &str) -> Diagnostic {
    Diagnostic::error(span, message)
}

/// `diagnostic` with each piece of `advice` as a note.
pub(crate) fn with_advice(
    mut diagnostic: Diagnostic,
    advice: impl IntoIterator<Item = String>,
) -> Diagnostic {
    for note in advice {
        diagnostic = diagnostic.with_note(note);
    }
    diagnostic
}

impl Log {
    pub fn new(limit: usize) -> Self {
        Self { limit, ..Self::default() }
    }

    #[cold]
    pub fn report(&mut self, diagnostic: Diagnostic) {
        let is_error = diagnostic.severity() == Severity::Error;
        self.errors += usize::from(is_error);
        if self.is_stopped || diagnostic.message().is_empty() {
            return;
        }
        let is_repeat = self.diagnostics.last().is_some_and(|last| {
            last.span() == diagnostic.span()
                && last.severity() == diagnostic.severity()
                && last.span() != Span::NONE
        });
        if is_repeat {
            self.repeats += usize::from(is_error);
            self.is_stopped = self.repeats > MOST_REPEATS;
        } else if is_error {
            self.keep_error(diagnostic);
        } else if self.diagnostics.len() - self.kept_errors < self.limit {
            self.diagnostics.push(diagnostic);
        }
    }

    pub fn mark(&self) -> LogMark {
        let Self { errors, kept_errors, .. } = *self;
        LogMark { diagnostics: self.diagnostics.len(), errors, kept_errors }
    }

    /// If there has been an error since `mark`, goes back to that, and returns the errors.
    pub fn take_errors_since(&mut self, mark: LogMark) -> Option<Vec<Diagnostic>> {
        if self.errors == mark.errors {
            return None;
        }
        self.errors = mark.errors;
        self.kept_errors = mark.kept_errors;
        let taken = self.diagnostics.drain(mark.diagnostics..);
        Some(taken.filter(|it| it.severity() == Severity::Error).collect())
    }

    fn keep_error(&mut self, mut error: Diagnostic) {
        self.kept_errors += 1;
        if self.kept_errors >= self.limit {
            self.is_stopped = true;
            error = error.with_note("there are too many errors to go on");
        }
        self.diagnostics.push(error);
    }

    /// Reports an error after which going on would be useless or dangerous.
    #[cold]
    pub fn stop(&mut self, diagnostic: Diagnostic) {
        self.report(diagnostic);
        self.is_stopped = true;
    }
}
