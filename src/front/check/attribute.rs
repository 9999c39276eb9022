//! The attributes of statements, which become hints.

use super::{Checker, Identifier, forbid};
use crate::diagnostic::{Diagnostic, Result, Severity, Span};
use crate::tree::{Hint, HintKind, NodeId, Op};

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
            let applies = match self.shader.op(statement) {
                Op::Loop(_) => hint.kind.is_for_loops(),
                Op::If | Op::Switch => !hint.kind.is_for_loops(),
                _ => false,
            };
            if applies {
                self.shader.add_hint(statement, hint);
            } else {
                let message = format!("`{}` does not apply to this statement", hint.kind.name());
                self.report(Diagnostic::warning(span, message));
            }
        }
    }
}
