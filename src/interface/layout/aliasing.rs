//! Inputs or outputs that share a location (GLSL 4.60, 4.4.1).
//!
//! No two may share a component, and those that share a location must be of one kind.

use hashbrown::HashMap;

use super::claims::Owner;
use super::{Layouts, LocatedPart, location_limit, per_vertex_type};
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
    check_aliasing(&mut findings, &mut Layouts::new(&shader.types), &[Storage::In]);
    match findings.list.into_iter().next() {
        Some(error) => Err(error.with_note("only desktop OpenGL allows that")),
        None => Ok(()),
    }
}

/// Checks the variables of `storages`, which share one set of locations.
pub fn check_aliasing(
    findings: &mut Findings<'_>,
    layouts: &mut Layouts<'_>,
    storages: &[Storage],
) {
    let shader = findings.shader;
    if are_plainly_apart(shader, layouts, storages) {
        return;
    }
    let mut occupancy = Occupancy::new();
    for (id, _) in shader.globals() {
        let variable = &shader[id];
        if !storages.contains(&variable.storage) {
            continue;
        }
        let index = variable.layout.get(LayoutKey::Index).unwrap_or(0);
        let (_, available) = location_limit(shader, variable);
        for part in layouts.located_parts(shader, variable) {
            if layouts.end(&part) <= available {
                occupy(findings, layouts, &mut occupancy, index, part);
            }
        }
    }
}

/// A quick test for the usual case: there are no blocks, and no two variables share a location.
fn are_plainly_apart(shader: &Shader, layouts: &mut Layouts<'_>, storages: &[Storage]) -> bool {
    let mut used = 0_u128;
    for (id, _) in shader.globals() {
        let variable = &shader[id];
        if !storages.contains(&variable.storage) {
            continue;
        }
        if shader.types.block(variable.ty).is_some() {
            return false;
        }
        let Some(first) = variable.layout.get(LayoutKey::Location) else { continue };
        let count = layouts.locations(per_vertex_type(shader, variable));
        if first >= 64 || count >= 64 {
            return false;
        }
        let own = ((1 << count) - 1) << first;
        if used & own != 0 {
            return false;
        }
        used |= own;
    }
    true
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
