//! The diagnostics that a check has found in one shader.

use crate::diagnostic::{Diagnostic, Severity};
use crate::dialect::Limit;
use crate::tree::Shader;

/// At most [`Limit::MaxDiagnostics`] errors, and as many warnings. Any further ones are not even
/// built, which is why the methods accept closures.
pub(super) struct Findings<'a> {
    pub shader: &'a Shader,
    pub list: Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
}

impl<'a> Findings<'a> {
    pub fn new(shader: &'a Shader) -> Self {
        Self { shader, list: Vec::new(), errors: 0, warnings: 0 }
    }

    #[cold]
    pub fn add(&mut self, severity: Severity, build: &dyn Fn() -> Diagnostic) {
        let count = if severity == Severity::Error { &mut self.errors } else { &mut self.warnings };
        *count += 1;
        if *count <= self.shader.limits.count(Limit::MaxDiagnostics).max(1) {
            self.list.push(build().with_severity(severity));
        }
    }

    pub fn error(&mut self, build: &dyn Fn() -> Diagnostic) {
        self.add(Severity::Error, build);
    }

    /// Adds a fault that desktop drivers forgive, or a limit that they exceed.
    pub fn forgivable(&mut self, build: &dyn Fn() -> Diagnostic) {
        self.add(self.forgivable_severity(), build);
    }

    /// A forgivable fault is an error only if the shader is held to a specification.
    pub fn forgivable_severity(&self) -> Severity {
        if self.shader.dialect.spec.is_some() { Severity::Error } else { Severity::Warning }
    }
}
