//! A user's passes among chamfer's own.

use super::Pass;
use crate::diagnostic::{Diagnostic, Result, Span, did_you_mean};

/// A pass of your own, and its place by the name of another. That one need not be on.
#[derive(Clone)]
pub enum Insertion {
    /// Just before it.
    Before(&'static str, Pass),
    /// Just after it.
    After(&'static str, Pass),
}

/// Where in `passes` the one called `name` is.
pub(super) fn position_of(passes: &[Pass], name: &str) -> Result<usize> {
    passes.iter().position(|pass| pass.name == name).ok_or_else(|| {
        let error = Diagnostic::error(Span::NONE, format!("there is no pass `{name}`"));
        did_you_mean(name, passes.iter().map(|pass| pass.name))
            .into_iter()
            .fold(error, Diagnostic::with_note)
    })
}

/// `passes` with each of `insertions` in turn.
pub(super) fn with_insertions(
    mut passes: Vec<Pass>,
    insertions: &[Insertion],
) -> Result<Vec<Pass>> {
    for insertion in insertions {
        let (position, pass) = match insertion {
            Insertion::Before(other, pass) => (position_of(&passes, other)?, pass),
            Insertion::After(other, pass) => (position_of(&passes, other)? + 1, pass),
        };
        if passes.iter().any(|other| other.name == pass.name) {
            return Err(Diagnostic::error(
                Span::NONE,
                format!("there is already a pass `{}`", pass.name),
            ));
        }
        let mut pass = pass.clone();
        pass.is_inserted = true;
        passes.insert(position, pass);
    }
    Ok(passes)
}
