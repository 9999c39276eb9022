//! Ranges of bytes or locations that declarations claim, and where those overlap.

use super::{Layouts, Unit};
use crate::diagnostic::{Diagnostic, Span};
use crate::interface::declaration::is_subroutine;
use crate::interface::findings::Findings;
use crate::tree::{LayoutKey, Name, Shader, Variable};

/// A range of bytes or locations, in one of several spaces.
#[derive(Clone, Copy)]
pub struct Claim<T> {
    pub space: u32,
    pub start: u32,
    pub length: u32,
    pub owner: T,
}

impl<T> Claim<T> {
    pub fn end(&self) -> u32 {
        self.start.saturating_add(self.length)
    }
}

/// Each claim that starts inside another, with that other.
pub fn overlaps<T: Copy>(mut claims: Vec<Claim<T>>) -> impl Iterator<Item = (Claim<T>, Claim<T>)> {
    claims.sort_by_key(|claim| (claim.space, claim.start));
    let mut farthest: Option<Claim<T>> = None;
    claims.into_iter().filter_map(move |claim| {
        let covering = farthest.filter(|it| it.space == claim.space && it.end() > claim.start);
        if covering.is_none_or(|it| it.end() < claim.end()) {
            farthest = Some(claim);
        }
        Some((claim, covering?))
    })
}

pub(super) fn report_overlaps(
    findings: &mut Findings<'_>,
    claims: Vec<Claim<(Name, Span)>>,
    unit: &str,
) {
    let shader = findings.shader;
    for (claim, other) in overlaps(claims) {
        findings.error(|| {
            overlap(shader, claim.owner, other.owner, &format!("{unit} {}", claim.start))
        });
    }
}

pub(super) fn overlap(
    shader: &Shader,
    (name, span): (Name, Span),
    other: (Name, Span),
    place: &str,
) -> Diagnostic {
    Diagnostic::error(
        span,
        format!("`{}` overlaps `{}` at {place}", &shader[name], &shader[other.0]),
    )
    .with_label(other.1, "declared here")
}

/// The locations of a uniform that states one.
pub fn location_claim<T>(
    layouts: &mut Layouts<'_>,
    variable: &Variable,
    owner: T,
) -> Option<Claim<T>> {
    let start = variable.layout.get(LayoutKey::Location)?;
    Some(Claim {
        space: is_subroutine(layouts.types, variable).into(),
        start,
        length: layouts.count(variable.ty, Unit::Leaf),
        owner,
    })
}

/// The bytes of an atomic counter in the buffer of its binding.
pub fn counter_claim<T>(
    layouts: &mut Layouts<'_>,
    variable: &Variable,
    owner: T,
) -> Option<Claim<T>> {
    let space = variable.layout.get(LayoutKey::Binding)?;
    let start = variable.layout.get(LayoutKey::Offset)?;
    let length = layouts.count(variable.ty, Unit::Counter).saturating_mul(4);
    (length > 0).then_some(Claim { space, start, length, owner })
}
