//! Collects the diagnostics of one parse.

use crate::diagnostic::{Diagnostic, Severity, Span};

#[derive(Debug, Default)]
pub(super) struct Log {
    pub diagnostics: Vec<Diagnostic>,
    pub errors: usize,
    /// The most errors, and the most warnings, that are kept.
    pub limit: usize,
    /// Nothing more is read or reported.
    pub is_stopped: bool,
}

/// An error that only follows from one that has been reported. The log drops it.
pub(super) fn already_reported() -> Diagnostic {
    Diagnostic::error(Span::NONE, "")
}

impl Log {
    #[cold]
    pub fn report(&mut self, diagnostic: Diagnostic) {
        if self.is_stopped || diagnostic.message().is_empty() {
            return;
        }
        let is_error = diagnostic.severity() == Severity::Error;
        let repeats = self.diagnostics.last().is_some_and(|last| {
            last.span() == diagnostic.span() && last.severity() == diagnostic.severity() && last.span() != Span::NONE
        });
        if repeats || !is_error && self.diagnostics.len() - self.errors >= self.limit {
            return;
        }
        self.errors += usize::from(is_error);
        self.is_stopped = is_error && self.errors >= self.limit;
        self.diagnostics.push(match self.is_stopped {
            true => diagnostic.with_note("there are too many errors to go on"),
            false => diagnostic,
        });
    }

    /// Reports an error after which going on would be useless or dangerous.
    #[cold]
    pub fn stop(&mut self, diagnostic: Diagnostic) {
        self.report(diagnostic);
        self.is_stopped = true;
    }
}
