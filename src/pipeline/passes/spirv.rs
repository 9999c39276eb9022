//! The workarounds for Vulkan drivers.

use crate::back::spirv::Workarounds;
use crate::pipeline::{Pass, Phase};
use crate::transforms::workarounds::match_varying_precision;

const STAY_ON_1_3: &str = "stay-on-spirv-1.3";
const BRANCH_FOR_SELECT: &str = "branch-for-select";
const GUARD_SWITCH: &str = "guard-switch";

pub(super) fn passes() -> Vec<Pass> {
    // These only tell the writer, so no pass can undo them.

    let choice = |name, summary| {
        Pass::on_program(Phase::BackEnd, name, summary, |_, _| Ok(())).when(|_| false)
    };
    vec![
        choice(STAY_ON_1_3, "writes no SPIR-V later than 1.3"),
        choice(BRANCH_FOR_SELECT, "writes ?: as branches in SPIR-V, never as OpSelect"),
        choice(GUARD_SWITCH, "writes each switch inside an if (true) in SPIR-V"),
        Pass::on_program(
            Phase::BackEnd,
            "match-varying-precision",
            "gives a varying one precision in both stages",
            |shaders, _| Ok(match_varying_precision(shaders)?),
        )
        .when(|_| false),
    ]
}

pub(in crate::pipeline) fn workarounds(enabled: &[Pass]) -> Workarounds {
    let is_on = |name| enabled.iter().any(|pass| pass.name == name);
    Workarounds {
        stay_on_1_3: is_on(STAY_ON_1_3),
        branch_for_select: is_on(BRANCH_FOR_SELECT),
        guard_switch: is_on(GUARD_SWITCH),
    }
}
