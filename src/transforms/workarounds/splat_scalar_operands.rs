//! NVIDIA's drivers of the 380 series get arithmetic of a vector with a scalar wrong.
//!
//! `v * s` becomes `v * vec3(s)`, and `v += s` becomes `v += vec3(s)`. Matrices stay: `mat3(s)` is a diagonal.

use crate::diagnostic::Result;
use crate::tree::{BinaryOp, Key, Kind, Scalar, Shader};

/// Widens the scalar of each such operation on `float`s.
///
/// # Errors
/// If the tree is ill formed.
pub fn splat_scalar_operands(shader: &mut Shader) -> Result<()> {
    use BinaryOp::{Add, Divide, Multiply, Subtract};
    for key in [Key::from(Add), Subtract.into(), Multiply.into(), Divide.into(), Kind::Assign.into()] {
        let is_vector = |node| shader.ty(node).is_vector() && shader.ty(node).scalar() == Some(Scalar::Float);
        for node in shader.find_where(key, is_vector) {
            let ty = shader.ty(node);
            if let Some(&scalar) = shader.children(node).iter().find(|&&operand| shader.ty(operand).is_scalar()) {
                shader.wrap(scalar, |shader, scalar| shader.construct(ty, [scalar]))?;
            }
        }
    }
    Ok(())
}
