//! Ranges of bytes or locations that declarations claim, and where those overlap.

use super::{Layouts, LocatedPart, Unit};
use crate::diagnostic::{Diagnostic, Span};
use crate::dialect::Limit;
use crate::interface::declaration::{interface_name, is_subroutine};
use crate::interface::findings::Findings;
use crate::tree::{Field, LayoutKey, Name, Shader, Variable};

/// The declaration that a message is about.
#[derive(Clone, Copy)]
pub(super) struct Owner {
    pub name: Name,
    pub span: Span,
}

impl Owner {
    pub fn of_variable(shader: &Shader, variable: &Variable) -> Self {
        Self { name: interface_name(shader, variable), span: variable.span }
    }

    pub fn of_field(field: &Field) -> Self {
        Self { name: field.name, span: field.span }
    }

    pub fn of_part(placed: &LocatedPart) -> Self {
        Self { name: placed.name, span: placed.span }
    }

    /// The error for overlapping `other` at `place`, such as "location 2".
    pub fn overlaps(self, shader: &Shader, other: Self, place: &str) -> Diagnostic {
        let name = &shader[self.name];
        let other_name = &shader[other.name];
        Diagnostic::error(self.span, format!("`{name}` overlaps `{other_name}` at {place}"))
            .with_label(other.span, "declared here")
    }

    /// The error for giving the layout qualifier `key` a `value` that is no multiple of `align`.
    pub fn misaligned(self, shader: &Shader, key: LayoutKey, value: u32, align: u32) -> Diagnostic {
        let name = &shader[self.name];
        let key = key.name();
        let message =
            format!("the `{key}` of `{name}` is {value}, which is not a multiple of {align}");
        Diagnostic::error(self.span, message)
    }

    /// The error for needing the location, binding or byte `number`, which `limit` does not allow.
    pub fn out_of_range(
        self,
        shader: &Shader,
        unit: &str,
        number: u32,
        limit: Limit,
    ) -> Diagnostic {
        let name = &shader[self.name];
        let message = format!("`{name}` needs {unit} {number}, which is out of range");
        shader.limits.exceeded(limit, self.span, &message)
    }
}

/// A range of bytes or locations.
#[derive(Clone, Copy)]
pub struct Claim<T> {
    /// Claims overlap only within one space, such as one buffer.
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
pub fn overlaps<T: Copy>(mut claims: Vec<Claim<T>>) -> Vec<(Claim<T>, Claim<T>)> {
    let order = |claim: &Claim<T>| (claim.space, claim.start);
    if !claims.is_sorted_by_key(order) {
        tiny_sort::stable::sort_by_key(&mut claims, order);
    }
    let mut found = Vec::new();
    let mut farthest: Option<Claim<T>> = None;
    for claim in claims {
        if let Some(other) = farthest
            && other.space == claim.space
            && other.end() > claim.start
        {
            found.push((claim, other));
            if other.end() >= claim.end() {
                continue;
            }
        }
        farthest = Some(claim);
    }
    found
}

#[inline]
pub(super) fn report_overlaps(findings: &mut Findings<'_>, claims: Vec<Claim<Owner>>, unit: &str) {
    if claims.is_empty() {
        return;
    }
    let shader = findings.shader;
    for (claim, other) in overlaps(claims) {
        findings.error(&|| {
            let place = format!("{unit} {}", claim.start);
            claim.owner.overlaps(shader, other.owner, &place)
        });
    }
}

/// The locations of a uniform that states one.
pub fn location_claim<T>(
    layouts: &mut Layouts<'_>,
    variable: &Variable,
    owner: T,
) -> Option<Claim<T>> {
    let start = variable.layout.get(LayoutKey::Location)?;
    // Subroutine uniforms have locations of their own.
    let space = u32::from(is_subroutine(layouts.types, variable));
    let length = layouts.count(variable.ty, Unit::Leaf);
    Some(Claim { space, start, length, owner })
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
