//! Making an expression safe to name twice.

use super::{has_side_effects, temporary};
use crate::diagnostic::Result;
use crate::tree::{NodeId, Op, Shader, Subtree};

/// Whether `node` has the same value however late it is evaluated.
fn is_fixed(shader: &Shader, node: NodeId) -> bool {
    shader.descendants(node).all(|part| match shader.op(part) {
        Op::Symbol(variable) => {
            shader[variable].is_read_only() && shader[variable].storage != crate::tree::Storage::Buffer
        }
        op => {
            op.is_selection() && !shader.ty(shader.children(part)[0]).is_reference()
                || matches!(op, Op::Constant(_) | Op::Text(_))
        }
    })
}

/// Evaluates `value` at the end of `statements`, and returns a cheap expression that keeps standing for the result.
///
/// That is a temporary, or `value` itself if nothing can change it. Put `statements` before the uses, perhaps with
/// [`sequence`](super::sequence).
///
/// # Errors
/// If `value` is no expression.
pub fn evaluate_once(shader: &mut Shader, value: Subtree, statements: &mut Vec<Subtree>) -> Result<Subtree> {
    if is_fixed(shader, value.id()) {
        return Ok(value);
    }
    // No variable can hold a sampler, but nothing can change one either.
    if shader.types.holds(shader.ty(value.id())).contains(crate::tree::Holds::OPAQUE) {
        return pin_indices(shader, value.id(), statements).map(|()| value);
    }
    let (variable, declaration) = temporary(shader, value)?;
    statements.push(declaration);
    Ok(shader.name(variable))
}

/// Evaluates the indices of the l-value `target` at the end of `statements`, so that it keeps naming the same place
/// and has no side effects: `a[i++].x` becomes `a[t].x`.
///
/// # Errors
/// If the tree below `target` is ill formed.
pub fn pin_indices(shader: &mut Shader, target: NodeId, statements: &mut Vec<Subtree>) -> Result<()> {
    let parts: Vec<NodeId> = shader.selections(target).collect();
    for &part in parts.iter().rev() {
        let computed = match (shader.op(part), shader.children(part)) {
            (Op::Index, &[_, index]) => vec![index],
            (Op::Symbol(_) | Op::Field(_) | Op::Swizzle(_), _) => continue,
            // What is selected from is a value, or makes a sampler of its operands.
            _ if part != target => vec![part],
            (_, operands) => operands.iter().copied().filter(|&operand| has_side_effects(shader, operand)).collect(),
        };
        for node in computed {
            shader.wrap(node, |shader, value| evaluate_once(shader, value, statements))?;
        }
    }
    Ok(())
}
