//! NVIDIA's drivers of the 380 series get arithmetic of a vector with a scalar wrong.
//!
//! `v * s` becomes `v * vec3(s)`, and `v += s` becomes `v += vec3(s)`. Matrices stay: `mat3(s)` is
//! a diagonal.

use crate::diagnostic::Result;
use crate::tree::{BinaryOp, Key, Kind, NodeId, Shader, Type};

/// Widens the scalar of each such operation on `float`s.
pub fn splat_scalar_operands(shader: &mut Shader) -> Result<()> {
    use BinaryOp::{Add, Divide, Multiply, Subtract};
    let keys =
        [Key::from(Add), Subtract.into(), Multiply.into(), Divide.into(), Kind::Assign.into()];
    let mut scalars = Vec::new();
    for key in keys {
        for node in shader.find_including_detached(key) {
            let ty = shader.ty(node);
            let is_float = |operand: &&NodeId| shader.ty(**operand) == Type::FLOAT;
            if matches!(ty, Type::VEC2 | Type::VEC3 | Type::VEC4)
                && let Some(&scalar) = shader.children(node).iter().find(is_float)
                && shader.is_attached(node)
            {
                scalars.push((scalar, ty));
            }
        }
    }
    for (scalar, ty) in scalars {
        shader.wrap(scalar, |shader, scalar| shader.construct(ty, [scalar]))?;
    }
    Ok(())
}
