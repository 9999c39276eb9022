//! What the build script makes of `shaders/builtins`. A `u16` in a row is an index into one of
//! these tables.

use std::ops::Range;

use super::function::{FunctionRow, OverloadRow};
use super::variable::{Element, FieldRow, Shape, Size, Source, VariableRow};
use super::{BuiltinParameter, Effect, Meaning, PrecisionRule, Requirement, SpirvForm, Word};
use crate::dialect::{Api, Availability, Extension, Limit, Stage};
use crate::tree::{
    Dimension, Direction, Image, ImageKind, Name, Precision, Qualifiers, Scalar, Storage, Template,
    Type,
};

/// Keeps the generated rows short.
const NO: u16 = Availability::NO_VERSION;

/// The start and the number of some rows of a table. Unlike a slice, it needs no relocation.
#[derive(Clone, Copy, Debug)]
pub(super) struct RowRange(pub u16, pub u16);

impl RowRange {
    #[inline]
    pub fn range(self) -> Range<usize> {
        let start = usize::from(self.0);
        start..start + usize::from(self.1)
    }
}

#[inline]
pub(super) fn availability(index: u16) -> &'static Availability {
    &AVAILABILITIES[usize::from(index)]
}

include!(concat!(env!("OUT_DIR"), "/builtins.rs"));
