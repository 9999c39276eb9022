//! The passes for the targets that naga writes.

use crate::pipeline::{Pass, Switch, Target};
use crate::target::Writer;
use crate::transforms::naga::*;

pub(super) const FOR_NAGA: &[Pass] = &[
    Pass::plain("fetch-subpass-inputs", "reads subpass inputs as textures", fetch_subpass_inputs)
        .when(|options| !options.capabilities().has_input_attachments),
    Pass::plain(
        "choose-split-resources",
        "replaces computed indices into arrays of resources that are bound one by one",
        choose_split_resources,
    )
    .when(|options| options.capabilities().longest_split_array.is_some()),
    Pass::each(
        "spell-out-operations",
        "defines the functions that naga lacks",
        |shader, context| spell_out_operations(shader, context.options.target == Target::Wgsl),
    )
    .when(|options| options.capabilities().writer == Writer::Naga),
    Pass::switch(
        "ensure-loop-progress",
        "bounds each loop of HLSL and MSL, whose compilers assume that it ends",
        Switch::EnsureLoopProgress,
    )
    .when(|options| options.is_hardened() && options.capabilities().assumes_loops_end),
];
