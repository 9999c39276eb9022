//! Watching a translation, step by step.

use super::{Pass, Phase};
use crate::diagnostic::{Diagnostic, Report, Result, Span, codes};
use crate::tree::Shader;

/// One step of a translation.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Step<'a> {
    /// The front end. Before it, the shaders mean nothing.
    Parse,
    /// The checks between stages.
    Link,
    /// A pass.
    Pass(&'a Pass),
    /// The target's writer.
    Write,
}

impl Step<'_> {
    /// The name of the pass, or `parse`, `link` or `write`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Parse => "parse",
            Self::Link => "link",
            Self::Pass(pass) => pass.name,
            Self::Write => "write",
        }
    }

    /// Its part of the pipeline.
    pub fn phase(self) -> Phase {
        match self {
            Self::Parse | Self::Link => Phase::FrontEnd,
            Self::Pass(pass) => pass.phase,
            Self::Write => Phase::BackEnd,
        }
    }
}

/// Does one step on the shaders.
pub type Work<'a> = Box<dyn FnOnce(&mut [Shader]) -> Result<(), Report> + 'a>;

/// Stands around each step, to time it or to compare the shaders before and after. See
/// [`Options::observer`](super::Options::observer).
pub trait Observer: Send + Sync {
    /// Must call `work` on `shaders`.
    ///
    /// # Errors
    /// Those of `work`, or any of its own. They end the translation.
    fn observe(&self, step: Step<'_>, shaders: &mut [Shader], work: Work<'_>)
    -> Result<(), Report>;
}

/// Does `step`, in the sight of `observer` if there is one.
#[inline]
pub(super) fn observed<T>(
    observer: Option<&dyn Observer>,
    step: Step<'_>,
    shaders: &mut [Shader],
    work: impl FnOnce(&mut [Shader]) -> Result<T, Report>,
) -> Result<T, Report> {
    let Some(observer) = observer else { return work(shaders) };
    let mut outcome = None;
    let keep_outcome = |shaders: &mut [Shader]| {
        outcome = Some(work(shaders)?);
        Ok(())
    };
    observer.observe(step, shaders, Box::new(keep_outcome))?;
    outcome.ok_or_else(|| skipped_step(step))
}

#[cold]
fn skipped_step(step: Step<'_>) -> Report {
    let message = format!("the observer has left out `{}`", step.name());
    Diagnostic::error(Span::NONE, message).with_code(codes::USAGE).into()
}
