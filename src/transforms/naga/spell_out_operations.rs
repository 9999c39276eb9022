//! Defines in GLSL the built-in functions that some writer of naga lacks, and that take more than a
//! line.
//!
//! `inverse(m)` becomes `cf_inverse(m)`.

use crate::diagnostic::Result;
use crate::tree::{Builtin, Op, Shader, Type};
use crate::tree_util::from_library;

const LIBRARY: [&str; 3] = [
    include_str!("../../../shaders/retarget/matrix.glsl"),
    include_str!("../../../shaders/naga/integer.glsl"),
    include_str!("../../../shaders/naga/subgroup.glsl"),
];

/// Each comes before those that its definition calls.
const MISSING: [Builtin; 12] = {
    use Builtin::*;
    [
        UaddCarry,
        UsubBorrow,
        ImulExtended,
        UmulExtended,
        SubgroupElect,
        SubgroupAllEqual,
        AllInvocationsEqual,
        SubgroupInverseBallot,
        SubgroupBallotBitCount,
        SubgroupBallotInclusiveBitCount,
        SubgroupBallotExclusiveBitCount,
        SubgroupBallotBitExtract,
    ]
};

/// Replaces each call of those functions, and of `inverse` unless the writer has that, as only
/// WGSL's does.
pub fn spell_out_operations(shader: &mut Shader, has_inverse: bool) -> Result<()> {
    for builtin in MISSING.into_iter().chain((!has_inverse).then_some(Builtin::Inverse)) {
        let mut calls = shader.find(builtin);
        while let Some(&first) = calls.first() {
            let types: Vec<Type> =
                shader.children(first).iter().map(|&argument| shader.ty(argument)).collect();
            let op = shader.op(first);
            let alike: Vec<_> = calls.extract_if(.., |call| shader.op(*call) == op).collect();
            if let Some(function) = from_library(shader, &LIBRARY, builtin.name(), &types)? {
                shader.set_ops(alike.into_iter().map(|call| (call, Op::Call(function))))?;
            }
        }
    }
    Ok(())
}
