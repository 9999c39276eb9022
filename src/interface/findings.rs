//! The diagnostics that a check has found in one shader.

use crate::diagnostic::{Diagnostic, Severity};
use crate::dialect::Limit;
use crate::tree::Shader;

/// At most [`Limit::MaxDiagnostics`] errors and as many warnings. Those past that are never built.
pub(super) struct Findings<'a> {
    pub shader: &'a Shader,
    pub list: Vec<Diagnostic>,
    /// By [`Severity`].
    counts: [usize; 2],
}

impl<'a> Findings<'a> {
    #[inline]
    pub fn new(shader: &'a Shader) -> Self {
        Self { shader, list: Vec::new(), counts: [0; 2] }
    }

    #[cold]
    pub fn add(&mut self, severity: Severity, build: impl FnOnce() -> Diagnostic) {
        self.counts[severity as usize] += 1;
        if self.counts[severity as usize] <= self.shader.limits.count(Limit::MaxDiagnostics).max(1)
        {
            self.list.push(build().with_severity(severity));
        }
    }

    pub fn error(&mut self, build: impl FnOnce() -> Diagnostic) {
        self.add(Severity::Error, build);
    }

    /// What desktop drivers forgive, or have more room for: an error only under a `Spec`.
    pub fn forgivable(&mut self, build: impl FnOnce() -> Diagnostic) {
        self.add(self.strictness(), build);
    }

    pub fn strictness(&self) -> Severity {
        if self.shader.dialect.spec.is_some() { Severity::Error } else { Severity::Warning }
    }
}
