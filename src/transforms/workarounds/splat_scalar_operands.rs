//! NVIDIA's drivers of the 380 series get arithmetic of a vector with a scalar wrong.
//!
//! `v * s` becomes `v * vec3(s)`, and `v += s` becomes `v += vec3(s)`. Matrices stay: `mat3(s)` is
//! a diagonal.

use crate::diagnostic::Result;
use crate::tree::{BinaryOp, Key, Kind, Shader, Type};

/// Widens the scalar of each such operation on `float`s.
pub fn splat_scalar_operands(shader: &mut Shader) -> Result<()> {
    use BinaryOp::{Add, Divide, Multiply, Subtract};
    let keys =
        [Key::from(Add), Subtract.into(), Multiply.into(), Divide.into(), Kind::Assign.into()];
    let narrow_operand = |node| {
        let ty = shader.ty(node);
        let operands = shader.children(node);
        let is_vector = matches!(ty, Type::VEC2 | Type::VEC3 | Type::VEC4);
        let scalar =
            operands.iter().find(|&&operand| is_vector && shader.ty(operand) == Type::FLOAT)?;
        shader.is_attached(node).then_some((*scalar, ty))
    };
    let nodes = keys.into_iter().flat_map(|key| shader.find_including_detached(key));
    for (scalar, ty) in Vec::from_iter(nodes.filter_map(narrow_operand)) {
        shader.wrap(scalar, |shader, scalar| shader.construct(ty, [scalar]))?;
    }
    Ok(())
}
