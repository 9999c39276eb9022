//! Facts that passes need of each other: the check that their order gives them, and that they hold.

use super::{Context, Pass};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::tree::{Kind, NodeId, Shader};

/// A fact about the shaders that one pass [brings about](Pass::guarantees) and another [relies
/// on](Pass::needs).
///
/// It holds until a pass says that it [breaks](Pass::breaks) it. Two are the same if their words
/// are.
#[derive(Clone, Copy, Debug)]
pub struct Guarantee {
    /// The fact, such as "no expression holds statements".
    pub words: &'static str,
    checker: Option<Checker>,
    holds_at_first: bool,
}

/// Finds a node that goes against a guarantee.
#[derive(Clone, Copy, Debug)]
enum Checker {
    Tree(fn(&Shader) -> Option<NodeId>),
    InContext(fn(&Shader, &Context<'_>) -> Option<NodeId>),
}

impl PartialEq for Guarantee {
    fn eq(&self, other: &Self) -> bool {
        self.words == other.words
    }
}

impl Guarantee {
    /// No [`Op::Sequence`](crate::tree::Op::Sequence) is left.
    pub const NO_SEQUENCES: Self = Self::new("no expression holds statements")
        .checked_by(|shader| shader.find(Kind::Sequence).pop());

    /// [`Context::reflection`] describes the interface.
    pub const REFLECTED: Self = Self::new("the interface is collected")
        .checked_in_context(super::passes::find_unreflected_uniform);

    /// [`Context::version`] is known.
    pub const VERSION_CHOSEN: Self = Self::new("the version to write is chosen")
        .checked_in_context(|_, context| context.version().is_none().then_some(Shader::ROOT));

    /// The fact that `words` state.
    pub const fn new(words: &'static str) -> Self {
        Self { words, checker: None, holds_at_first: false }
    }

    /// Lets the verifier check it after each pass: `find_breach` gives a node that goes against it.
    #[must_use]
    pub const fn checked_by(self, find_breach: fn(&Shader) -> Option<NodeId>) -> Self {
        Self { checker: Some(Checker::Tree(find_breach)), ..self }
    }

    const fn checked_in_context(self, find: fn(&Shader, &Context<'_>) -> Option<NodeId>) -> Self {
        Self { checker: Some(Checker::InContext(find)), ..self }
    }

    /// Makes it a fact of freshly parsed shaders, so that a pass which needs it must precede those
    /// that break it.
    #[must_use]
    pub const fn from_the_start(self) -> Self {
        Self { holds_at_first: true, ..self }
    }

    fn find_breach(self, shader: &Shader, context: &Context<'_>) -> Option<NodeId> {
        match self.checker? {
            Checker::Tree(find) => find(shader),
            Checker::InContext(find) => find(shader, context),
        }
    }
}

/// One thing that a pass says about a guarantee.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Term {
    Needs(Guarantee),
    Guarantees(Guarantee),
    Breaks(Guarantee),
}

impl Pass {
    fn gives(&self, guarantee: Guarantee) -> bool {
        self.contract.contains(&Term::Guarantees(guarantee))
    }

    /// Whether it needs something that `other` guarantees.
    pub(super) fn needs_pass(&self, other: &Self) -> bool {
        self.contract.iter().any(|&term| matches!(term, Term::Needs(it) if other.gives(it)))
    }

    fn gives_or_breaks(&self, guarantee: Guarantee) -> bool {
        self.gives(guarantee) || self.contract.contains(&Term::Breaks(guarantee))
    }
}

/// Checks `shader` against each guarantee that holds after the passes `done`.
pub(super) fn check_guarantees(done: &[Pass], shader: &Shader, context: &Context) -> Result<()> {
    for (position, pass) in done.iter().enumerate() {
        for &term in pass.contract.iter() {
            let Term::Guarantees(guarantee) = term else { continue };
            let is_outdated = done[position + 1..].iter().any(|it| it.gives_or_breaks(guarantee));
            if is_outdated || !pass.suits_target(context.options) {
                continue;
            }
            if let Some(node) = guarantee.find_breach(shader, context) {
                let message = format!("`{}` guarantees that {}", pass.name, guarantee.words);
                return Err(Diagnostic::error(shader.span(node), message));
            }
        }
    }
    Ok(())
}

/// Checks that each of the `enabled` ones of `all` passes gets what it needs.
pub(super) fn check_needs(enabled: &[Pass], all: &[Pass]) -> Result<()> {
    for (position, pass) in enabled.iter().enumerate() {
        let (earlier, later) = enabled.split_at(position);
        for &term in pass.contract.iter() {
            let Term::Needs(need) = term else { continue };
            if let Some(reason) = why_missing(need, earlier, later, all) {
                let message = format!("`{}` needs that {}, but {reason}", pass.name, need.words);
                return Err(Diagnostic::error(Span::NONE, message));
            }
        }
    }
    Ok(())
}

/// Why `need` does not hold between the passes `earlier` and `later`, if it does not.
fn why_missing(need: Guarantee, earlier: &[Pass], later: &[Pass], all: &[Pass]) -> Option<String> {
    if let Some(last) = earlier.iter().rfind(|pass| pass.gives_or_breaks(need)) {
        return (!last.gives(need)).then(|| format!("`{}` breaks that before it", last.name));
    }
    if need.holds_at_first {
        return None;
    }
    if let Some(giver) = later.iter().find(|pass| pass.gives(need)) {
        return Some(format!("it runs before `{}`, which sees to that", giver.name));
    }
    Some(match all.iter().find(|pass| pass.gives(need)) {
        Some(giver) => format!("`{}`, which sees to that, is off", giver.name),
        None => "no pass sees to that".into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_built_in_guarantee_has_a_checker() {
        for pass in crate::pipeline::passes::all() {
            for term in pass.contract.iter() {
                if let Term::Guarantees(guarantee) = term {
                    assert!(guarantee.checker.is_some(), "{}", guarantee.words);
                }
            }
        }
    }
}
