//! Offsets in memory, and locations between stages.

mod aliasing;
mod check;
mod claims;
mod feedback;
mod locations;
mod memory;

use hashbrown::HashMap;

pub(crate) use aliasing::reject_aliased_attributes;
pub(super) use aliasing::{Occupant, check_attribute_aliasing};
pub use check::check;
pub(crate) use check::is_color;
pub(super) use claims::{Claim, counter_claim, location_claim, overlaps};
pub(super) use locations::{ComponentSlot, Unit, location_limit};
pub use locations::{LocatedPart, per_vertex_type};
pub use memory::{Extent, Member, Packing, Rules};

use crate::tree::{StructId, Type, Types};

/// Measures the types of one shader. It remembers each struct, so that nested ones cost no more
/// than their text.
///
/// Every figure saturates at `u32::MAX`.
#[derive(Debug)]
pub struct Layouts<'a> {
    types: &'a Types,
    extents: Option<HashMap<(StructId, Rules), Extent>>,
    counts: Option<HashMap<(StructId, Unit), u32>>,
}

impl<'a> Layouts<'a> {
    /// Makes no table until a struct is measured.
    pub fn new(types: &'a Types) -> Self {
        Self { types, extents: None, counts: None }
    }
}

/// The number of elements in all dimensions of `ty`. A dimension without a size counts as 1.
pub fn element_count(types: &Types, ty: Type) -> u32 {
    types.dimensions(ty).fold(1, |count, length| count.saturating_mul(length.get().unwrap_or(1)))
}
