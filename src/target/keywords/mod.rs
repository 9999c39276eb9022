//! The names that each target reserves.

pub(super) mod wgsl;
