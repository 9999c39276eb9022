//! Defines `subgroupClusteredAdd` and its kin with shuffles, for numbers.
//!
//! Each invocation reads its whole cluster. Halving it step by step would go wrong where some
//! invocations are not active.

use hashbrown::HashMap;

use super::find_rare;
use crate::diagnostic::Result;
use crate::tree::{Builtin, Op, Shader};
use crate::tree_util::parse_function;

const COMBINATIONS: [(Builtin, &str); 7] = [
    (Builtin::SubgroupClusteredAdd, "result + other"),
    (Builtin::SubgroupClusteredMul, "result * other"),
    (Builtin::SubgroupClusteredMin, "min(result, other)"),
    (Builtin::SubgroupClusteredMax, "max(result, other)"),
    (Builtin::SubgroupClusteredAnd, "result & other"),
    (Builtin::SubgroupClusteredOr, "result | other"),
    (Builtin::SubgroupClusteredXor, "result ^ other"),
];

const DEFINITION: &str = "TYPE clustered(TYPE value, uint size) {
    uvec4 present = subgroupBallot(true);
    uint first = gl_SubgroupInvocationID & ~(size - 1u);
    TYPE result = value;
    bool has_result = false;
    for (uint lane = first; lane < first + size; lane++) {
        TYPE other = subgroupShuffle(value, lane);
        if (subgroupBallotBitExtract(present, lane)) {
            result = has_result ? COMBINATION : other;
            has_result = true;
        }
    }
    return result;
}";

/// Replaces the calls of those functions that are among `missing`.
pub(super) fn spell_out_clusters(shader: &mut Shader, missing: &[Builtin]) -> Result<()> {
    for (builtin, combination) in COMBINATIONS {
        if !shader.may_contain(builtin) || !missing.contains(&builtin) {
            continue;
        }
        let mut functions = HashMap::new();
        for call in find_rare(shader, [builtin], |call| !shader.ty(call).is_bool()) {
            let ty = shader.ty(call);
            if !functions.contains_key(&ty) {
                let text = DEFINITION.replace("TYPE", &shader.type_name(ty));
                let text = text.replace("COMBINATION", combination);
                functions.insert(ty, parse_function(shader, &text, [])?);
            }
            shader.set_ops([(call, Op::Call(functions[&ty]))])?;
        }
    }
    Ok(())
}
