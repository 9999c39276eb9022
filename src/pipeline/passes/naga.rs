//! When the passes that only naga needs run.

use crate::pipeline::{Options, Pass, Phase, Target};
use crate::transforms::naga::*;

pub(super) fn passes() -> Vec<Pass> {
    let is_naga = |options: &Options| options.target.is_naga();
    vec![
        Pass::new(
            Phase::BackEnd,
            "fetch-subpass-inputs",
            "reads subpass inputs as textures",
            |shader, _| fetch_subpass_inputs(shader),
        )
        .when(is_naga),
        Pass::new(
            Phase::BackEnd,
            "choose-split-resources",
            "replaces computed indices into arrays of resources that are bound one by one",
            |shader, _| choose_split_resources(shader),
        )
        .when(is_naga),
        Pass::new(
            Phase::BackEnd,
            "spell-out-operations",
            "defines the functions that naga lacks",
            |shader, context| spell_out_operations(shader, context.options.target == Target::Wgsl),
        )
        .when(is_naga),
        // The counter is naga's own, which its writers add when this pass is on.
        Pass::new(
            Phase::BackEnd,
            "ensure-loop-progress",
            "bounds each loop of HLSL and MSL, whose compilers assume that it ends",
            |_, _| Ok(()),
        )
        .when(|options| {
            options.is_hardened() && matches!(options.target, Target::Hlsl | Target::Msl)
        }),
    ]
}
