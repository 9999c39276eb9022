//! NVIDIA's drivers before 397.31 lose a store to a swizzle whose value is itself an assignment.
//!
//! `v.x = w = e;` becomes `w = e; v.x = w;`

use crate::diagnostic::Result;
use crate::tree::{Kind, NodeId, Op, Shader, Storage};
use crate::tree_util::{deep_copy, enclosing_statement, evaluate_once, pin_indices, sequence};

/// Splits each such statement.
pub fn split_swizzle_chain(shader: &mut Shader) -> Result<()> {
    let is_chain = |node: NodeId| {
        let [target, value] = shader.operands(node).map(|operand| shader.op(operand));
        matches!(
            (shader.op(node), target, value),
            (Op::Assign(None), Op::Swizzle(_), Op::Assign(_))
        )
    };
    // Splitting the outer makes a statement of the inner.
    for node in shader.find_where(Kind::Assign, is_chain).into_iter().rev() {
        if enclosing_statement(shader, node) == Some(node) {
            let [target, inner] = shader.operands(node);
            let mut first = Vec::new();
            let [middle] = shader.operands(inner);
            pin_indices(shader, target, &mut first)?;
            pin_indices(shader, middle, &mut first)?;
            // Memory may be `writeonly`, or another invocation's by now.
            if shader
                .root_variable(middle)
                .is_some_and(|it| !matches!(shader[it].storage, Storage::Buffer | Storage::Shared))
            {
                let stored = deep_copy(shader, middle);
                first.push(shader.swap(inner, stored));
            } else {
                shader.wrap(inner, |shader, inner| evaluate_once(shader, inner, &mut first))?;
            }
            shader.wrap(node, |shader, last| sequence(shader, first, last))?;
        }
    }
    Ok(())
}
