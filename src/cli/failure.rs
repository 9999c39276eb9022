//! Why a run ends early.

use std::io;
use std::path::Path;

use crate::diagnostic::{Diagnostic, Report, Span};

pub(super) type Result<T = ()> = std::result::Result<T, Failure>;

/// Why a run ends early.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The shaders were refused: exit status 1.
    #[error(transparent)]
    Refused(#[from] Report),
    /// A wrong call, or a file that cannot be read or written, or one of settings that has a fault:
    /// exit status 2.
    #[error(transparent)]
    Call(Report),
}

impl Failure {
    /// A wrong call that has no place in a file.
    pub fn call(message: impl Into<String>) -> Self {
        Self::Call(Diagnostic::error(Span::NONE, message).into())
    }

    /// What to show.
    pub(super) fn report(&self) -> &Report {
        let (Self::Refused(report) | Self::Call(report)) = self;
        report
    }

    pub(super) fn cannot(verb: &str, path: &Path, error: &io::Error) -> Self {
        Self::call(format!("cannot {verb} {}: {error}", path.display()))
    }

    /// Words that are no options. The usage is left out, since they may come from a file.
    pub(super) fn of_words(error: &clap::Error) -> Self {
        let text = error.to_string();
        let lines = text
            .trim_start_matches("error: ")
            .lines()
            .take_while(|line| !line.starts_with("Usage:"));
        let mut lines = lines.map(str::trim).filter(|line| !line.is_empty());
        let error = Diagnostic::error(Span::NONE, lines.next().unwrap_or_default());
        Self::Call(lines.fold(error, Diagnostic::with_note).into())
    }

    /// Says in which `part` of a manifest a wrong call stands.
    pub(super) fn within(self, part: &str) -> Self {
        match self {
            Self::Call(report) => Self::Call(report.with_note(&format!("in {part}"))),
            refusal => refusal,
        }
    }
}
