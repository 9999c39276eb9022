//! Whether evaluating a node changes anything.

use super::{Direction, Effect, NodeId, Op, Shader};

/// Whether evaluating `node` may write a variable or memory, or leave by a jump.
///
/// Every call of a function that is not built in counts. A declaration does not.
pub fn has_side_effects(shader: &Shader, node: NodeId) -> bool {
    shader.descendants(node).any(|part| match shader.op(part) {
        Op::Assign(_) | Op::Call(_) | Op::CallSubroutine(_) | Op::Return | Op::Jump(_) | Op::Loop(_) => true,
        Op::Unary(op) => op.step().is_some(),
        Op::Builtin(overload) => {
            overload.function().effect() == Effect::SideEffect
                || overload.parameters().iter().any(|parameter| parameter.direction != Direction::In)
        }
        _ => false,
    })
}
