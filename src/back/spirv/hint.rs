//! The controls of selections and loops (3.22 and 3.23).

use spirv::{LoopControl, SelectionControl};

use super::version::Version;
use crate::tree::{Hint, HintKind};

pub(super) fn selection_control(hints: &[Hint]) -> SelectionControl {
    match hints.first().map(|hint| hint.kind) {
        Some(HintKind::Flatten) => SelectionControl::FLATTEN,
        Some(HintKind::DontFlatten) => SelectionControl::DONT_FLATTEN,
        _ => SelectionControl::NONE,
    }
}

/// The mask of a loop and its operands, without the hints that `version` does not have.
pub(super) fn loop_control(hints: &[Hint], version: Version) -> (LoopControl, Vec<u32>) {
    let mut mask = LoopControl::NONE;
    let mut numbers = Vec::new();
    // The kinds are in the order of their bits, which is that of the operands.
    for hint in hints {
        let (control, since) = match hint.kind {
            HintKind::Unroll => (LoopControl::UNROLL, Version::V1_0),
            HintKind::DontUnroll => (LoopControl::DONT_UNROLL, Version::V1_0),
            HintKind::DependencyInfinite => (LoopControl::DEPENDENCY_INFINITE, Version::V1_3),
            HintKind::DependencyLength => (LoopControl::DEPENDENCY_LENGTH, Version::V1_3),
            HintKind::MinIterations => (LoopControl::MIN_ITERATIONS, Version::V1_4),
            HintKind::MaxIterations => (LoopControl::MAX_ITERATIONS, Version::V1_4),
            HintKind::IterationMultiple => (LoopControl::ITERATION_MULTIPLE, Version::V1_4),
            HintKind::PeelCount => (LoopControl::PEEL_COUNT, Version::V1_4),
            HintKind::PartialCount => (LoopControl::PARTIAL_COUNT, Version::V1_4),
            _ => continue,
        };
        if version >= since {
            mask |= control;
            if hint.kind.has_number() {
                numbers.push(hint.number);
            }
        }
    }
    (mask, numbers)
}
