//! The names that each target reserves.

pub(super) mod wgsl;
mod word_set;
