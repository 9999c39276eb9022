//! Shuffles where a broadcast names an invocation that is computed, which only SPIR-V 1.5 allows.
//!
//! `subgroupBroadcast(x, i)` becomes `subgroupShuffle(x, i)`.

use crate::diagnostic::Result;
use crate::tree::{Builtin, Shader};
use crate::tree_util::expression;

const SHUFFLES: [(Builtin, &str); 2] = [
    (Builtin::SubgroupBroadcast, "subgroupShuffle($value, $id)"),
    (
        Builtin::SubgroupQuadBroadcast,
        "subgroupShuffle($value, gl_SubgroupInvocationID & ~3u | $id)",
    ),
];

/// Replaces each such call.
pub(super) fn broadcasts_to_shuffles(shader: &mut Shader) -> Result<()> {
    for (broadcast, shuffle) in SHUFFLES {
        let is_computed = |call| shader.constant(shader.children(call)[1]).is_none();
        for call in shader.find_where(broadcast, is_computed) {
            shader.wrap(call, |shader, _| {
                let [value, id] = shader.take_operands(call);
                expression!(shader, shuffle, value, id)
            })?;
        }
    }
    Ok(())
}
