//! The attributes of statements and functions, which become hints.

use super::{Checker, Identifier, forbid};
use crate::diagnostic::{Diagnostic, Result, Severity, Span};
use crate::tree::{FunctionId, Hint, HintKind, NodeId, Op};

impl Checker<'_> {
    /// What the attribute `name` asks for. One that means nothing gets a warning.
    pub fn hint(
        &mut self,
        Identifier { name, span }: Identifier,
        argument: Option<NodeId>,
    ) -> Result<Option<Hint>> {
        let kind = match &self.shader[name] {
            "loop" => Some(HintKind::DontUnroll),
            "branch" => Some(HintKind::DontFlatten),
            other => HintKind::from_name(other),
        };
        let Some(kind) = kind.filter(|kind| kind.has_number() == argument.is_some()) else {
            let fault = self.name_error(name, span, "is not an attribute in this form");
            self.report(fault.with_severity(Severity::Warning));
            return Ok(None);
        };
        let Some(argument) = argument else { return Ok(Some(Hint { kind, number: 0 })) };
        let number = self.constant_integer(argument, "an attribute's argument")?;
        let least = matches!(kind, HintKind::DependencyLength | HintKind::IterationMultiple);
        let is_in_range = (i64::from(least)..=u32::MAX.into()).contains(&number);
        forbid(!is_in_range, self.shader.span(argument), "this value is out of range")?;
        Ok(Some(Hint { kind, number: number as u32 }))
    }

    /// Keeps the `hints` of a prototype or a definition until the body has been read.
    #[inline]
    pub fn add_function_hints(&mut self, function: FunctionId, hints: Vec<(Hint, Span)>) {
        if !hints.is_empty() {
            self.function_hints.entry(function).or_default().extend(hints);
        }
    }

    /// Gives `hints` to the statement that has been pushed above `mark`.
    pub fn add_hints(&mut self, hints: &[(Hint, Span)], mark: usize) {
        let mut statement = self.stack[mark..].last().copied().unwrap_or(NodeId::NONE);
        // A loop whose header has several declarations ends a block that starts where it does.
        if let (Op::Block, &[.., last]) =
            (self.shader.op(statement), self.shader.children(statement))
            && self.shader.span(last) == self.shader.span(statement)
        {
            statement = last;
        }
        for &(hint, span) in hints {
            if hint.kind.applies_to(self.shader.op(statement)) {
                self.shader.add_hint(statement, hint);
            } else {
                let message = format!("`{}` does not apply here", hint.kind.name());
                self.report(Diagnostic::warning(span, message));
            }
        }
    }
}
