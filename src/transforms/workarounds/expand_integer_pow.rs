//! FXC folds `pow` with a small whole exponent wrongly.
//!
//! `pow(x, 3.0)` becomes `x * x * x`, and `pow(x, -2.0)` becomes `1.0 / (x * x)`.

use crate::diagnostic::Result;
use crate::tree::{BinaryOp, Builtin, NodeId, Op, Scalar, Shader, Value};
use crate::tree_util::{deep_copy, evaluate_once, float, sequence};

/// Expands the exponents from 2 to 8, and from -2 to -5.
pub fn expand_integer_pow(shader: &mut Shader) -> Result<()> {
    let is_float = |call| shader.ty(call).scalar() == Some(Scalar::Float);
    for call in shader.find_where(Builtin::Pow, is_float) {
        let Some(exponent) = small_exponent(shader, shader.children(call)[1]) else { continue };
        let [base] = shader.take_operands(call);
        let mut statements = Vec::new();
        let mut product = evaluate_once(shader, base, &mut statements)?;
        let base = product.id();
        for _ in 1..exponent.abs() {
            let factor = deep_copy(shader, base);
            product = shader.build(Op::Binary(BinaryOp::Multiply), [product, factor])?;
        }
        if exponent < 0 {
            let one = float(shader, 1.0);
            product = shader.build(Op::Binary(BinaryOp::Divide), [one, product])?;
        }
        let product = sequence(shader, statements, product)?;
        shader.replace(call, product);
    }
    Ok(())
}

fn small_exponent(shader: &Shader, exponent: NodeId) -> Option<i32> {
    let components = shader.constant(exponent)?;
    let Value::Float(value) = components[0] else { return None };
    let whole = value as i32;
    let is_uniform = components.iter().all(|&component| component == Value::Float(whole.into()));
    (is_uniform && matches!(whole, -5..=-2 | 2..=8)).then_some(whole)
}
