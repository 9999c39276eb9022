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

/// Whether `offset` is a constant from -8 to 7, as a lookup takes it in every language.
pub(crate) fn is_small_offset(shader: &Shader, offset: NodeId) -> bool {
    shader.constant(offset).is_some_and(|values| {
        values.iter().all(|value| value.integer().is_some_and(|it| (-8..8).contains(&it)))
    })
}
