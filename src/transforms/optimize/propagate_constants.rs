//! Replaces each expression that always has the same value with that value.
//!
//! `float k = 2.0; if (k > 1.0) x *= k * k;` becomes `float k = 2.0; if (true) x *= 4.0;`

use crate::analysis::lattice::Flat;
use crate::analysis::{Constants, Effects, Exact, Facts, analyze};
use crate::diagnostic::Result;
use crate::tree::evaluate::{self, Operand, Outcome, convert};
use crate::tree::{Direction, Length, NodeId, Op, Shader, Value, counted_loop};

/// Propagates and folds constants, through branches, loops and calls.
pub fn propagate_constants(shader: &mut Shader) -> Result<()> {
    let Some(facts) = analyze(shader, &Constants::new(shader)) else { return Ok(()) };
    let effects = Effects::new(shader);
    let mut pending: Vec<NodeId> = shader.definitions().map(|(_, body)| body).collect();
    while let Some(user) = pending.pop() {
        if is_undefined(shader, &facts, user) {
            continue;
        }
        // ESSL 1.00 takes no other form of header.
        let is_counted = matches!(shader.op(user), Op::Loop(_))
            && counted_loop(shader, shader.operands(user)).is_ok();
        for position in if is_counted { 3 } else { 0 }..shader.children(user).len() {
            let node = shader.children(user)[position];
            match known(shader, &facts, node) {
                _ if shader.constant(node).is_some() => {}
                Some(values)
                    if shader.direction(user, position) == Direction::In
                        && effects.is_pure(shader, node) =>
                {
                    let constant = shader.folded(shader.ty(node), &values, shader.precision(node));
                    shader.replace(node, constant);
                }
                _ if shader.children(node).is_empty() => {}
                _ => pending.push(node),
            }
        }
    }
    Ok(())
}

fn known(shader: &Shader, facts: &Facts<Flat<Exact>>, node: NodeId) -> Option<Vec<Value>> {
    let facts = facts.of(node).filter(|facts| {
        shader.ty(node).is_numeric() && facts.iter().all(|it| it.one().is_some())
    })?;
    facts.iter().map(|fact| fact.one().map(|exact| exact.0)).collect()
}

/// Whether the known operands of `node` make it undefined. A compiler that saw them as constants
/// might refuse it.
fn is_undefined(shader: &Shader, facts: &Facts<Flat<Exact>>, node: NodeId) -> bool {
    let operands = shader.children(node);
    let op = match shader.op(node) {
        Op::Index => {
            let Some(index) =
                known(shader, facts, operands[1]).and_then(|values| values[0].integer())
            else {
                return false;
            };
            return match shader.types.element(shader.ty(operands[0])) {
                Some((_, Length::Fixed(length))) => !(0..length.into()).contains(&index),
                _ => index != 0,
            };
        }
        Op::Assign(Some(op)) => Op::Binary(op),
        op @ (Op::Binary(_) | Op::Builtin(_) | Op::Construct) => op,
        _ => return false,
    };
    let is_news = |&operand: &NodeId| {
        shader.constant(operand).is_none() && known(shader, facts, operand).is_some()
    };
    if !operands.iter().any(is_news) {
        return false;
    }
    // No operation is undefined because an operand is 1.
    let value = |&operand: &NodeId| {
        let ty = shader.ty(operand);
        known(shader, facts, operand)
            .or_else(|| Some(vec![convert(Value::Int(1), ty.scalar()?); ty.components() as usize]))
    };
    let Some(values) = operands.iter().map(value).collect::<Option<Vec<_>>>() else { return false };
    let operands = Vec::from_iter(
        operands.iter().zip(&values).map(|(&it, values)| Operand { ty: shader.ty(it), values }),
    );
    let mut result = Vec::new();
    matches!(
        evaluate::operation(&shader.types, op, shader.ty(node), &operands, &mut result),
        Some(Outcome::Undefined(_))
    ) || result.iter().any(|value| matches!(value, Value::Float(it) if !it.is_finite()))
}
