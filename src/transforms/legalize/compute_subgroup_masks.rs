//! Computes `gl_SubgroupLtMask` and its kin, which other languages lack, from the number of the
//! invocation.

use crate::diagnostic::Result;
use crate::tree::{BuiltinVariable, Shader};
use crate::tree_util::{expression, function, replace_builtin};

/// Each mask has the bits of the invocations from the first number up to the second.
const MASKS: [(BuiltinVariable, &str); 5] = [
    (
        BuiltinVariable::SubgroupEqMask,
        "$mask(gl_SubgroupInvocationID, gl_SubgroupInvocationID + 1u)",
    ),
    (BuiltinVariable::SubgroupGeMask, "$mask(gl_SubgroupInvocationID, gl_SubgroupSize)"),
    (BuiltinVariable::SubgroupGtMask, "$mask(gl_SubgroupInvocationID + 1u, gl_SubgroupSize)"),
    (BuiltinVariable::SubgroupLeMask, "$mask(0u, gl_SubgroupInvocationID + 1u)"),
    (BuiltinVariable::SubgroupLtMask, "$mask(0u, gl_SubgroupInvocationID)"),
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
    for (builtin, text) in MASKS {
        replace_builtin(shader, builtin, |shader| {
            let mask = function!(shader, MASK)?;
            expression!(shader, text, mask)
        })?;
    }
    Ok(())
}
