//! chamfer's own passes: a table for each group, and the groups in their order.
//!
//! [`order`] says which parts of that order matter, and why.

mod checks;
mod emulation;
mod glslang;
mod legalize;
mod lowering;
mod normalize;
mod optimize;
mod order;
mod reflection;
mod retarget;
mod safety;
mod workarounds;

pub(super) use order::check_order;
pub(super) use reflection::find_unreflected_uniform;

use super::{Pass, Phase};

/// Names that stored profiles and manifests may hold, though they are no passes: every translation
/// that needs their work gets it.
pub(super) const RETIRED: [&str; 2] = ["unique-struct-names", "spell-out-operations"];

const GROUPS: &[(Phase, &[Pass])] = &[
    (Phase::FrontEnd, checks::CHECKS),
    (Phase::Shader, glslang::DISCARD),
    (Phase::Shader, normalize::EARLY),
    (Phase::Shader, glslang::NUMBERING),
    (Phase::Shader, emulation::FEATURES),
    (Phase::Shader, optimize::OPTIMIZATIONS),
    (Phase::Shader, safety::SAFETY),
    (Phase::Shader, workarounds::DECLARATIONS),
    (Phase::Program, emulation::VERTEX_OUTPUTS),
    (Phase::BackEnd, emulation::CONVENTIONS),
    (Phase::BackEnd, emulation::FRAGMENT_OUTPUTS),
    (Phase::BackEnd, retarget::VERSION_AND_INTERFACE),
    (Phase::BackEnd, workarounds::OUTPUT_LOCATIONS),
    (Phase::BackEnd, glslang::SPIRV),
    (Phase::BackEnd, lowering::BUILTINS),
    (Phase::BackEnd, lowering::INTERFACE),
    (Phase::BackEnd, reflection::NAMES_AND_REFLECTION),
    (Phase::BackEnd, retarget::CODE),
    (Phase::BackEnd, workarounds::EXPRESSIONS),
    (Phase::BackEnd, lowering::OPAQUE_VALUES),
    (Phase::BackEnd, lowering::RESOURCES),
    (Phase::BackEnd, legalize::RESOURCES),
    (Phase::BackEnd, workarounds::VULKAN),
    (Phase::BackEnd, legalize::CODE),
    (Phase::BackEnd, normalize::FLATTEN),
    (Phase::BackEnd, workarounds::STATEMENTS),
    (Phase::BackEnd, legalize::PROOFS),
    (Phase::BackEnd, legalize::SLOTS),
    (Phase::BackEnd, normalize::NAMES),
    (Phase::BackEnd, retarget::PROFILE),
];

pub(super) fn all() -> Vec<Pass> {
    let mut passes = Vec::with_capacity(GROUPS.iter().map(|(_, group)| group.len()).sum());
    for &(phase, group) in GROUPS {
        for pass in group {
            passes.push(Pass { phase, ..pass.clone() });
        }
    }
    passes
}
