//! Turns each `?:` into an `if`, unless evaluating both arms and selecting one is as good.
//!
//! `x = c ? f() : d ? g() : 0.0` becomes
//! `float t; if (c) t = f(); else if (d) t = g(); else t = 0.0; x = t;`

use super::{find_rare, with_statements};
use crate::diagnostic::Result;
use crate::tree::{Effect, Kind, NodeId, Op, Shader, Subtree, Type, VariableId};
use crate::tree_util::{assign, block, declare_local, has_side_effects, nothing};

/// What a target has in the place of `?:`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Conditionals {
    /// One that evaluates both arms, of scalars or vectors. Such a target reads nothing out of
    /// bounds, and divides by zero without harm.
    Eager,
    /// The same operator, but not for arrays or structs.
    Numeric,
}

/// Rewrites each `?:` that the target's own cannot stand for.
pub fn conditionals_to_branches(shader: &mut Shader, native: Conditionals) -> Result<()> {
    let conditionals = find_rare(shader, [Kind::Ternary], |node| {
        let is_native = match native {
            Conditionals::Eager => can_select(shader, node),
            Conditionals::Numeric => shader.ty(node).is_numeric(),
        };
        !is_native && shader.enclosing_function(node).is_some()
    });
    // The outermost go first, and take their chains with them.
    for node in conditionals.into_iter().rev() {
        if !shader.is_attached(node) {
            continue;
        }
        let is_statement = shader.is_in_block(node);
        if is_statement {
            shader.wrap(node, |shader, _| branches(shader, node, None))?;
            continue;
        }
        with_statements(shader, node, |shader, _, statements| {
            let ty = shader.ty(node);
            let mut result = None;
            if ty != Type::VOID {
                let precision = shader.precision(node);
                result = Some(declare_local(shader, (ty, precision), None, statements)?);
            }
            statements.push(branches(shader, node, result)?);
            match result {
                Some(result) => Ok(shader.name(result)),
                None => nothing(shader),
            }
        })?;
    }
    Ok(())
}

fn can_select(shader: &Shader, conditional: NodeId) -> bool {
    let ty = shader.ty(conditional);
    let &[condition, then, otherwise] = shader.children(conditional) else { return true };
    // A function that selects takes the condition last.
    (ty.is_scalar() || ty.is_vector())
        && is_cheap(shader, then)
        && is_cheap(shader, otherwise)
        && !has_side_effects(shader, condition)
}

fn is_cheap(shader: &Shader, arm: NodeId) -> bool {
    const MOST_NODES: usize = 32;
    shader.descendants(arm).enumerate().all(|(count, node)| {
        count < MOST_NODES
            && match shader.op(node) {
                Op::Unary(op) => op.step().is_none(),
                Op::Builtin(overload) => {
                    overload.function().effect() == Effect::Pure
                        && overload.function().is_constant()
                }
                Op::Constant(_) | Op::Symbol(_) | Op::Binary(_) | Op::Construct => true,
                Op::Ternary | Op::Length => true,
                op => op.is_selection(),
            }
    })
}

/// The `if` for the chain that starts at `conditional`. Each arm stores its value in `result`.
fn branches(
    shader: &mut Shader,
    mut conditional: NodeId,
    result: Option<VariableId>,
) -> Result<Subtree> {
    let mut parts = Vec::new();
    loop {
        let [condition, then, otherwise] = shader.take_operands(conditional);
        parts.extend([condition, arm(shader, then, result)?]);
        conditional = otherwise.id();
        if shader.op(conditional) != Op::Ternary || can_select(shader, conditional) {
            parts.push(arm(shader, otherwise, result)?);
            return shader.build(Op::If, parts);
        }
    }
}

fn arm(shader: &mut Shader, mut value: Subtree, result: Option<VariableId>) -> Result<Subtree> {
    if let Some(result) = result {
        let target = shader.name(result);
        value = assign(shader, target, value)?;
    }
    block(shader, value)
}
