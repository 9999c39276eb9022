//! What a target cannot express, or can only approximate.

use super::{Language, Printer};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::tree::{Jump, NodeId};

/// What writing a shader has found.
#[derive(Default)]
pub(in crate::back) struct Findings {
    /// The first construct that cannot be written. The text is then thrown away.
    error: Option<Diagnostic>,
    warnings: Vec<Diagnostic>,
    /// What is being written. It serves where there is no better span, as for a type.
    place: Span,
}

impl Findings {
    /// The warnings, unless there is an error.
    pub fn finish(self) -> Result<Vec<Diagnostic>> {
        self.error.map_or(Ok(self.warnings), Err)
    }
}

impl<'a, L: Language<'a>> Printer<'a, L> {
    #[cold]
    pub fn fail(&mut self, error: Diagnostic) {
        self.findings.error.get_or_insert(error.or_at(self.findings.place));
    }

    /// Runs `write`, whose errors and warnings point at `span` unless they know better.
    #[inline]
    pub fn at(&mut self, span: Span, write: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.findings.place, span);
        write(self);
        self.findings.place = outer;
    }

    /// Fails because the language lacks `what`.
    #[cold]
    pub fn refuse(&mut self, span: Span, what: &str) {
        self.fail(Diagnostic::error(span, format!("{} has no {what}", L::NAME)));
    }

    /// Fails because the writer lacks `what`, though the language may have it.
    #[cold]
    pub fn refuse_for_now(&mut self, span: Span, what: &str) {
        let message = format!("chamfer does not yet write {what} in {}", L::NAME);
        self.fail(Diagnostic::error(span, message));
    }

    #[cold]
    pub fn refuse_with_note(&mut self, span: Span, what: &str, note: &str) {
        self.fail(Diagnostic::error(span, format!("{} has no {what}", L::NAME)).with_note(note));
    }

    /// Fails because the writer lacks `jump`, which `statement` is.
    #[cold]
    pub fn refuse_jump(&mut self, statement: NodeId, jump: Jump) {
        self.refuse_for_now(self.shader.span(statement), &format!("`{}`", jump.keyword()));
    }

    /// Fails because the language lacks the built-in function that `call` calls.
    #[cold]
    pub fn refuse_function(&mut self, call: NodeId) {
        let name = self.shader.called_builtin(call).map_or("", |function| function.name());
        self.refuse(self.shader.span(call), &format!("`{name}`"));
    }

    /// The same, where it lacks the function only for the type of this first argument.
    #[cold]
    pub fn refuse_overload(&mut self, call: NodeId) {
        let shader = self.shader;
        let name = shader.called_builtin(call).map_or("", |function| function.name());
        let ty = shader.type_name(shader.ty(shader.children(call)[0]));
        self.refuse(shader.span(call), &format!("`{name}` for `{ty}`"));
    }

    /// Warns, unless the same has been said of another place.
    #[cold]
    pub fn warn(&mut self, span: Span, message: &str) {
        if !self.findings.warnings.iter().any(|earlier| earlier.message() == message) {
            let warning = Diagnostic::warning(span, message).or_at(self.findings.place);
            self.findings.warnings.push(warning);
        }
    }
}
