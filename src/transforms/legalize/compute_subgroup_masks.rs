//! Computes `gl_SubgroupLtMask` and its kin, which other languages lack, from the number of the
//! invocation.

use crate::diagnostic::Result;
use crate::tree::BuiltinVariable::{self, *};
use crate::tree::Shader;
use crate::tree_util::{expression, function, replace_builtin};

/// Each mask, and its twin of 64 bits, has the bits of the invocations from the first number up to
/// the second.
const MASKS: [([BuiltinVariable; 2], &str); 5] = [
    (
        [SubgroupEqMask, SubGroupEqMaskARB],
        "$mask(gl_SubgroupInvocationID, gl_SubgroupInvocationID + 1u)",
    ),
    ([SubgroupGeMask, SubGroupGeMaskARB], "$mask(gl_SubgroupInvocationID, gl_SubgroupSize)"),
    ([SubgroupGtMask, SubGroupGtMaskARB], "$mask(gl_SubgroupInvocationID + 1u, gl_SubgroupSize)"),
    ([SubgroupLeMask, SubGroupLeMaskARB], "$mask(0u, gl_SubgroupInvocationID + 1u)"),
    ([SubgroupLtMask, SubGroupLtMaskARB], "$mask(0u, gl_SubgroupInvocationID)"),
];

const MASK: &str = "uvec4 subgroup_mask(uint first, uint end) {
    uvec4 mask;
    for (int word = 0; word < 4; word++) {
        int low = clamp(int(first) - 32 * word, 0, 32);
        int high = clamp(int(end) - 32 * word, 0, 32);
        mask[word] = high > low ? 0xffffffffu >> 32 - (high - low) << low : 0u;
    }
    return mask;
}";

/// Replaces each use of a mask.
pub(super) fn compute_subgroup_masks(shader: &mut Shader) -> Result<()> {
    for ([vector, number], text) in MASKS {
        let compute = |shader: &mut Shader| {
            let mask = function!(shader, MASK)?;
            expression!(shader, text, mask)
        };
        replace_builtin(shader, vector, compute)?;
        replace_builtin(shader, number, |shader| {
            let words = compute(shader)?;
            expression!(shader, "packUint2x32($words.xy)", words)
        })?;
    }
    Ok(())
}
