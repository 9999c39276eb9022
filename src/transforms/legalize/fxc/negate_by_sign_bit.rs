//! FXC makes one instruction of `c ? -a : b` and `c ? b : -a`, which exchanges its operands. That
//! instruction cannot negate, so FXC then rejects its own code.
//!
//! There, `-a` becomes `uintBitsToFloat(floatBitsToUint(a) ^ 0x80000000u)`.

use crate::diagnostic::Result;
use crate::transforms::legalize::find_rare;
use crate::tree::{Kind, NodeId, Op, Scalar, Shader, UnaryOp};
use crate::tree_util::{are_equal, expression};

/// How many other conditionals are searched for a partner, on each side.
const REACH: usize = 16;

/// Rewrites the negated arms of each pair of conditionals that have each other's arms.
pub fn negate_by_sign_bit(shader: &mut Shader) -> Result<()> {
    let conditionals = find_rare(shader, [Kind::Ternary], |node| {
        shader.children(node).iter().any(|&arm| is_negation(shader, arm))
            && shader.enclosing_function(node).is_some()
            && !shader.is_constant_expression(node)
    });
    let mut negations = Vec::new();
    for (position, &node) in conditionals.iter().enumerate() {
        let mut near = conditionals.iter().skip(position.saturating_sub(REACH)).take(2 * REACH + 1);
        if near.any(|&other| have_exchanged_arms(shader, node, other)) {
            negations.extend(shader.children(node).iter().filter(|&&it| is_negation(shader, it)));
        }
    }
    for negation in negations {
        shader.wrap(negation, |shader, _| {
            let [value] = shader.take_operands(negation);
            expression!(shader, "uintBitsToFloat(floatBitsToUint($value) ^ 0x80000000u)", value)
        })?;
    }
    Ok(())
}

fn is_negation(shader: &Shader, node: NodeId) -> bool {
    let ty = shader.ty(node);
    shader.op(node) == Op::Unary(UnaryOp::Negate)
        && ty.scalar() == Some(Scalar::Float)
        && !ty.is_matrix()
}

fn have_exchanged_arms(shader: &Shader, first: NodeId, second: NodeId) -> bool {
    let [_, then, otherwise] = shader.operands(first);
    let [_, other_then, other_otherwise] = shader.operands(second);
    are_equal(shader, then, other_otherwise) && are_equal(shader, otherwise, other_then)
}
