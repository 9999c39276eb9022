//! What passes need of each other, and the check that their order gives it.

use super::Pass;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::tree::{Kind, NodeId, Shader};

/// A fact about the shaders that one pass [brings about](Pass::guarantees) and another [relies
/// on](Pass::needs).
///
/// It stands until a pass says that it [breaks](Pass::breaks) it. Two are the same if their words
/// are.
#[derive(Clone, Copy, Debug)]
pub struct Guarantee {
    /// The fact, such as "no expression holds statements".
    pub words: &'static str,
    find_breach: Option<fn(&Shader) -> Option<NodeId>>,
    holds_at_first: bool,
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
    /// [`Context::reflection`](super::Context::reflection) describes the interface.
    pub const REFLECTED: Self = Self::new("the interface is collected");
    /// [`Context::version`](super::Context::version) is known.
    pub const VERSION_CHOSEN: Self = Self::new("the version to write is chosen");

    /// The fact that `words` state.
    pub const fn new(words: &'static str) -> Self {
        Self { words, find_breach: None, holds_at_first: false }
    }

    /// Lets the verifier check it after each pass: `find_breach` gives a node that goes against it.
    #[must_use]
    pub const fn checked_by(self, find_breach: fn(&Shader) -> Option<NodeId>) -> Self {
        Self { find_breach: Some(find_breach), ..self }
    }

    /// Makes it a fact of freshly parsed shaders, so that a pass which needs it must precede those
    /// that break it.
    #[must_use]
    pub const fn from_the_start(self) -> Self {
        Self { holds_at_first: true, ..self }
    }

    fn check(self, shader: &Shader, giver: &Pass) -> Result<()> {
        let Some(node) = self.find_breach.and_then(|find| find(shader)) else { return Ok(()) };
        Err(Diagnostic::error(
            shader.span(node),
            format!("`{}` guarantees that {}", giver.name, self.words),
        ))
    }
}

/// The last of `passes` that gives or breaks `guarantee`, and whether it gives it.
fn last_word(passes: &[Pass], guarantee: Guarantee) -> Option<(&Pass, bool)> {
    let mut words = passes.iter().map(|pass| (pass, pass.guarantees.contains(&guarantee)));
    words.rfind(|(pass, gives)| *gives || pass.breaks.contains(&guarantee))
}

/// Checks `shader` against all that stands after the passes `done`.
pub(super) fn check_guarantees(done: &[Pass], shader: &Shader) -> Result<()> {
    for &guarantee in done.iter().flat_map(|pass| &pass.guarantees) {
        if let Some((giver, true)) = last_word(done, guarantee) {
            guarantee.check(shader, giver)?;
        }
    }
    Ok(())
}

/// Checks that the `enabled` ones of `all` passes come phase by phase, and that each gets what it
/// needs.
pub(super) fn check_order(enabled: &[Pass], all: &[Pass]) -> Result<()> {
    let error = |message: String| Err(Diagnostic::error(Span::NONE, message));
    if let Some([early, late]) = enabled.windows(2).find(|pair| pair[0].phase > pair[1].phase) {
        let first = early.name;
        let second = late.name;
        return error(format!(
            "`{first}` ({}) cannot run before `{second}` ({})",
            early.phase, late.phase
        ));
    }
    for (position, pass) in enabled.iter().enumerate() {
        for &need in &pass.needs {
            let giver = |passes: &[Pass]| {
                passes.iter().find(|it| it.guarantees.contains(&need)).map(|it| it.name)
            };
            let fault = match (
                last_word(&enabled[..position], need),
                giver(&enabled[position..]),
                giver(all),
            ) {
                (Some((_, true)), ..) => continue,
                (Some((breaker, false)), ..) => format!("`{}` breaks that before it", breaker.name),
                _ if need.holds_at_first => continue,
                (None, Some(later), _) => format!("it runs before `{later}`, which sees to that"),
                (None, None, Some(off)) => format!("`{off}`, which sees to that, is off"),
                (None, None, None) => "no pass sees to that".into(),
            };
            return error(format!("`{}` needs that {}, but {fault}", pass.name, need.words));
        }
    }
    Ok(())
}
