//! The passes for the targets that naga writes.

use crate::pipeline::Pass;
use crate::target::Writer;
use crate::transforms::naga::*;

pub(super) const FOR_NAGA: &[Pass] =
    &[Pass::each("spell-out-operations", "defines the functions that naga lacks", |shader, _| {
        spell_out_operations(shader, false)
    })
    .when(|options| options.capabilities().writer == Writer::Naga)];
