//! Defines in GLSL the built-in functions that some writer of naga lacks, and that take more than a
//! line.
//!
//! `inverse(m)` becomes `cf_inverse(m)`.

use crate::diagnostic::Result;
use crate::tree::{Builtin, NodeId, Op, Shader, Type};
use crate::tree_util::from_library;

const LIBRARY: [&str; 3] = [
    include_str!("../../../shaders/retarget/matrix.glsl"),
    include_str!("../../../shaders/legalize/integer.glsl"),
    include_str!("../../../shaders/legalize/subgroup.glsl"),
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
    for builtin in MISSING {
        spell_out(shader, builtin)?;
    }
    if !has_inverse {
        spell_out(shader, Builtin::Inverse)?;
    }
    Ok(())
}

/// Replaces the calls of `builtin`, one overload at a time.
fn spell_out(shader: &mut Shader, builtin: Builtin) -> Result<()> {
    let mut calls = shader.find(builtin);
    while let Some(&first) = calls.first() {
        let overload = shader.op(first);
        let types: Vec<Type> =
            shader.children(first).iter().map(|&argument| shader.ty(argument)).collect();
        let alike: Vec<NodeId> =
            calls.extract_if(.., |call| shader.op(*call) == overload).collect();
        if let Some(function) = from_library(shader, &LIBRARY, builtin.name(), &types)? {
            shader.set_ops(alike.into_iter().map(|call| (call, Op::Call(function))))?;
        }
    }
    Ok(())
}
