//! Errors and panics, as results for C.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use chamfer::diagnostic::{Diagnostic, Span, codes};
use chamfer::{Report, settings};

use crate::result::{ChamferResult, ChamferStatus};

pub(crate) struct Failure {
    status: ChamferStatus,
    report: Report,
}

impl Failure {
    pub fn wrong_call(message: String) -> Self {
        Self::new(ChamferStatus::WrongCall, message)
    }

    pub fn into_result(self) -> Box<ChamferResult> {
        ChamferResult::new(self.status, self.report)
    }

    fn new(status: ChamferStatus, message: String) -> Self {
        let code = if matches!(status, ChamferStatus::Fault) { codes::FAULT } else { codes::USAGE };
        Self { status, report: Diagnostic::error(Span::NONE, message).with_code(code).into() }
    }

    fn of_panic(panic: &(dyn Any + Send)) -> Self {
        let message = match panic.downcast_ref::<String>() {
            Some(message) => message.as_str(),
            None => panic.downcast_ref::<&str>().copied().unwrap_or("it panicked"),
        };
        Self::new(ChamferStatus::Fault, format!("chamfer has a fault: {message}"))
    }
}

impl From<Report> for Failure {
    fn from(report: Report) -> Self {
        Self { status: ChamferStatus::Refused, report }
    }
}

impl From<settings::Error> for Failure {
    fn from(error: settings::Error) -> Self {
        Self { status: ChamferStatus::WrongCall, report: error.0 }
    }
}

/// Runs `work`, and turns a panic into a failure, since none may unwind into C.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| Failure::of_panic(&*panic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_failure() {
        let failure = catch_panic::<()>(|| panic!("on purpose")).unwrap_err();
        assert!(matches!(failure.status, ChamferStatus::Fault));
        assert!(failure.report.lines().contains("on purpose"));
    }
}
