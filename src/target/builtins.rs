//! Built-in functions that other languages spell as operators or casts.

use crate::tree::{BinaryOp, Builtin, NodeId, Shader};

/// The operator that `function` applies to each pair of components.
pub(crate) fn comparison(function: Builtin) -> Option<BinaryOp> {
    Some(match function {
        Builtin::LessThan => BinaryOp::Less,
        Builtin::LessThanEqual => BinaryOp::LessEqual,
        Builtin::GreaterThan => BinaryOp::Greater,
        Builtin::GreaterThanEqual => BinaryOp::GreaterEqual,
        Builtin::Equal => BinaryOp::Equal,
        Builtin::NotEqual => BinaryOp::NotEqual,
        _ => return None,
    })
}

/// Whether `function` gives the bits of its argument as another type.
#[rustfmt::skip]
pub(crate) fn is_bitcast(function: Builtin) -> bool {
    use Builtin::*;
    matches!(
        function,
        FloatBitsToInt | FloatBitsToUint | IntBitsToFloat | UintBitsToFloat
        | DoubleBitsToInt64 | DoubleBitsToUint64 | Int64BitsToDouble | Uint64BitsToDouble
        | Float16BitsToInt16 | Float16BitsToUint16 | Int16BitsToFloat16 | Uint16BitsToFloat16
        | PackDouble2x32 | UnpackDouble2x32 | PackFloat2x16 | UnpackFloat2x16
        | PackInt2x32 | PackUint2x32 | UnpackInt2x32 | UnpackUint2x32
        | PackInt2x16 | PackUint2x16 | UnpackInt2x16 | UnpackUint2x16
        | PackInt4x16 | PackUint4x16 | UnpackInt4x16 | UnpackUint4x16
        | Pack16 | Pack32 | Pack64 | Unpack8 | Unpack16 | Unpack32
    )
}

/// The functions that evaluate an input at another place of the pixel.
pub(crate) const INTERPOLATIONS: [Builtin; 3] =
    [Builtin::InterpolateAtCentroid, Builtin::InterpolateAtSample, Builtin::InterpolateAtOffset];

/// Whether `offset` is a constant from -8 to 7, as a lookup takes it in every language.
pub(crate) fn is_small_offset(shader: &Shader, offset: NodeId) -> bool {
    shader.constant(offset).is_some_and(|values| {
        values.iter().all(|value| value.integer().is_some_and(|it| (-8..8).contains(&it)))
    })
}

/// What an atomic function does, to memory or to an image.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum AtomicOperation {
    Add,
    Min,
    Max,
    And,
    Or,
    Xor,
    Exchange,
    CompareAndSwap,
}

pub(crate) fn atomic_operation(function: Builtin) -> Option<AtomicOperation> {
    use Builtin::*;
    Some(match function {
        AtomicAdd | ImageAtomicAdd => AtomicOperation::Add,
        AtomicMin | ImageAtomicMin => AtomicOperation::Min,
        AtomicMax | ImageAtomicMax => AtomicOperation::Max,
        AtomicAnd | ImageAtomicAnd => AtomicOperation::And,
        AtomicOr | ImageAtomicOr => AtomicOperation::Or,
        AtomicXor | ImageAtomicXor => AtomicOperation::Xor,
        AtomicExchange | ImageAtomicExchange => AtomicOperation::Exchange,
        AtomicCompSwap | ImageAtomicCompSwap => AtomicOperation::CompareAndSwap,
        _ => return None,
    })
}

/// The functions that WGSL, HLSL and MSL all lack. In this list and the next, each comes before
/// those that its definition calls.
#[rustfmt::skip]
pub(crate) const MISSING_EVERYWHERE: &[Builtin] = {
    use Builtin::*;
    &[
        Mod, Modf, Frexp, Isnan, Isinf, Inverse, UaddCarry, UsubBorrow, ImulExtended, UmulExtended,
        DotPacked4x8AccSatEXT, DotPacked4x8EXT,
        SubgroupAllEqual, AllInvocationsEqual, SubgroupInverseBallot,
        SubgroupBallotBitCount, SubgroupBallotFindLSB, SubgroupBallotFindMSB,
        SubgroupBallotInclusiveBitCount, SubgroupBallotExclusiveBitCount, SubgroupBallotBitExtract,
    ]
};

/// wgpu lacks this.
pub(super) const MISSING_IN_WGSL: &[Builtin] = &[Builtin::SubgroupElect];

#[rustfmt::skip]
pub(super) const MISSING_IN_HLSL: &[Builtin] = {
    use Builtin::*;
    &[
        Asinh, Acosh, Atanh, Tanh, BitfieldExtract, BitfieldInsert, PackUnorm2x16, PackSnorm2x16,
        PackUnorm4x8, PackSnorm4x8, UnpackUnorm2x16, UnpackSnorm2x16, UnpackUnorm4x8,
        UnpackSnorm4x8, SubgroupInclusiveAdd, SubgroupInclusiveMul,
    ]
};

#[rustfmt::skip]
pub(super) const MISSING_IN_MSL: &[Builtin] = {
    use Builtin::*;
    &[
        Radians, Degrees, Tanh, SubgroupClusteredAdd, SubgroupClusteredMul, SubgroupClusteredMin,
        SubgroupClusteredMax, SubgroupClusteredAnd, SubgroupClusteredOr, SubgroupClusteredXor,
        DotEXT, DotAccSatEXT,
    ]
};
