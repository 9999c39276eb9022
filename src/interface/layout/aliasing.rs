//! Inputs or outputs that share a location (GLSL 4.60, 4.4.1).
//!
//! No two may share a component, and those that share a location must be of one kind.

use std::ops::Range;

use hashbrown::HashMap;

use super::claims::{Claim, Owner, overlaps};
use super::{Layouts, LocatedPart, location_limit};
use crate::diagnostic::Result;
use crate::dialect::{Api, Stage};
use crate::interface::findings::Findings;
use crate::tree::{LayoutKey, Qualifiers, Scalar, Shader, Storage};

/// What fills one component of a location.
#[derive(Clone, Copy)]
pub struct Occupant {
    pub part: LocatedPart,
    pub scalar: Option<Scalar>,
}

impl Occupant {
    fn may_share_location_with(&self, other: &Self) -> bool {
        let sampling = (Qualifiers::INTERPOLATION | Qualifiers::AUXILIARY) - Qualifiers::SMOOTH;
        let numeric_type = |scalar: Scalar| (scalar.is_float(), scalar.bits());
        self.scalar.map(numeric_type) == other.scalar.map(numeric_type)
            && self.part.qualifiers & sampling == other.part.qualifiers & sampling
    }
}

/// The four components of each location, by the `index` of a fragment output and the location.
type Occupancy = HashMap<(u32, u32), [Option<Occupant>; 4]>;

/// Spares [`check_aliasing`] in the usual case, where no two parts share a location.
#[derive(Default)]
pub(super) struct UsedLocations {
    bits: u64,
    pub may_be_shared: bool,
}

impl UsedLocations {
    #[inline]
    pub fn insert(&mut self, Range { start, end }: Range<u32>) {
        if end >= u64::BITS {
            self.may_be_shared = true;
            return;
        }
        let own = (1 << end) - (1 << start);
        self.may_be_shared |= self.bits & own != 0;
        self.bits |= own;
    }
}

/// Desktop OpenGL lets two attributes have one location, and WebGL rejects that only when it links.
pub(super) fn attributes_may_alias(shader: &Shader) -> bool {
    let dialect = &shader.dialect;
    dialect.stage == Stage::Vertex
        && dialect.api == Api::OpenGl
        && (!dialect.version.is_es() || dialect.is_webgl())
}

/// Fails if two attributes have one location, for a target that does not allow that.
pub fn reject_aliased_attributes(shader: &Shader) -> Result<()> {
    if !attributes_may_alias(shader) {
        return Ok(());
    }
    let mut findings = Findings::new(shader);
    check_attribute_aliasing(&mut findings, &mut Layouts::new(&shader.types));
    match findings.list.into_iter().next() {
        Some(error) => Err(error.with_note("only desktop OpenGL allows that")),
        None => Ok(()),
    }
}

/// Checks the inputs where [`attributes_may_alias`] has let them pass.
pub fn check_attribute_aliasing(findings: &mut Findings<'_>, layouts: &mut Layouts<'_>) {
    let shader = findings.shader;
    let mut used = UsedLocations::default();
    for (id, _) in shader.globals().filter(|&(id, _)| shader[id].storage == Storage::In) {
        for part in layouts.located_parts(shader, &shader[id]) {
            used.insert(part.location..layouts.end(&part));
        }
    }
    if used.may_be_shared {
        check_aliasing(findings, layouts, &[Storage::In]);
    }
}

/// Checks the variables of `storages`, which share one set of locations.
#[cold]
pub(super) fn check_aliasing(
    findings: &mut Findings<'_>,
    layouts: &mut Layouts<'_>,
    storages: &[Storage],
) {
    let shader = findings.shader;
    let mut occupancy = Occupancy::new();
    // What reaches past the limit may be too long to list its components.
    let mut first_components = Vec::new();
    for (id, _) in shader.globals() {
        let variable = &shader[id];
        if !storages.contains(&variable.storage) {
            continue;
        }
        let index = variable.layout.get(LayoutKey::Index).unwrap_or(0);
        let (_, available) = location_limit(shader, variable);
        for part in layouts.located_parts(shader, variable) {
            let is_listed = layouts.end(&part) <= available;
            if is_listed {
                occupy(findings, layouts, &mut occupancy, index, part);
            }
            if part.component == 0 {
                let (start, length) = (part.location, layouts.locations(part.ty));
                let owner = (Owner::of_part(&part), is_listed);
                first_components.push(Claim { space: index, start, length, owner });
            }
        }
    }
    for (claim, other) in overlaps(first_components) {
        let ((owner, is_listed), (other, is_other_listed)) = (claim.owner, other.owner);
        if !is_listed || !is_other_listed {
            findings.error(&|| owner.overlaps(shader, other, &format!("location {}", claim.start)));
        }
    }
}

/// Marks the components of `part` as occupied, up to the first conflict, which it reports.
fn occupy(
    findings: &mut Findings<'_>,
    layouts: &Layouts<'_>,
    occupancy: &mut Occupancy,
    index: u32,
    part: LocatedPart,
) {
    let shader = findings.shader;
    for (slot, scalar) in layouts.slots(&part) {
        let occupant = Occupant { part, scalar };
        let components = occupancy.entry((index, slot.location)).or_default();
        let overlap = |other: &Occupant| {
            let place = format!("location {}", slot.location);
            Owner::of_part(&part).overlaps(shader, Owner::of_part(&other.part), &place)
        };
        if let Some(other) = &components[slot.component as usize] {
            return findings.error(&|| overlap(other));
        }
        for neighbour in components.iter().flatten() {
            if !occupant.may_share_location_with(neighbour) {
                let rule =
                    "components of one location must have one numeric type and one interpolation";
                return findings.error(&|| overlap(neighbour).with_note(rule));
            }
        }
        components[slot.component as usize] = Some(occupant);
    }
}
