//! Why a run ends early.

use std::io;
use std::path::Path;

use crate::diagnostic::{Diagnostic, Report, Span, codes};
use crate::settings;

pub type Result<T = ()> = std::result::Result<T, Failure>;

/// Why a run ends early.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The shaders were rejected: exit status 1.
    #[error(transparent)]
    Rejected(#[from] Report),
    /// A wrong call, a file that cannot be read or written, or a fault in a file that is not a
    /// shader: exit status 2.
    #[error(transparent)]
    Call(Report),
}

impl Failure {
    /// A wrong call that has no location in a file.
    pub fn call(message: impl Into<String>) -> Self {
        Self::Call(Diagnostic::error(Span::NONE, message).with_code(codes::USAGE).into())
    }

    /// Such as "cannot read a.vert: ...".
    pub fn cannot(verb: &str, path: &Path, error: &io::Error) -> Self {
        let message = format!("cannot {verb} {}: {error}", path.display());
        Self::Call(Diagnostic::error(Span::NONE, message).with_code(codes::FILE).into())
    }

    /// Says in which `part` of a manifest a wrong call stands.
    pub fn within(self, part: &str) -> Self {
        match self {
            Self::Call(report) => Self::Call(report.with_note(&format!("in {part}"))),
            rejected => rejected,
        }
    }

    #[cfg(feature = "cli")]
    pub fn report(&self) -> &Report {
        let (Self::Rejected(report) | Self::Call(report)) = self;
        report
    }
}

impl From<settings::Error> for Failure {
    fn from(error: settings::Error) -> Self {
        Self::Call(error.0)
    }
}
