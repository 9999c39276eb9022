//! Replaces each expression that always has the same value with that value.
//!
//! `float k = 2.0; if (k > 1.0) x *= k * k;` becomes `float k = 2.0; if (true) x *= 4.0;`

use crate::analysis::lattice::Flat;
use crate::analysis::{Constants, Effects, Exact, Facts, analyze};
use crate::diagnostic::Result;
use crate::tree::evaluate::{self, Operand, Outcome, convert};
use crate::tree::{Direction, Length, NodeId, Op, Shader, Type, Value, counted_loop};

/// The position of a loop's body, after its start, condition and step.
const LOOP_BODY: usize = 3;

type ConstantFacts = Facts<Flat<Exact>>;

/// Propagates and folds constants, through branches, loops and calls.
pub fn propagate_constants(shader: &mut Shader) -> Result<()> {
    let Some(facts) = analyze(shader, &Constants::new(shader)) else { return Ok(()) };
    let effects = Effects::new(shader);
    let mut pending: Vec<NodeId> = shader.definitions().map(|(_, body)| body).collect();
    while let Some(user) = pending.pop() {
        if is_undefined(shader, &facts, user) {
            continue;
        }
        // ESSL 1.00 accepts no other form of header, so it must stay as it is.
        let first = if is_counted_loop(shader, user) { LOOP_BODY } else { 0 };
        for position in first..shader.children(user).len() {
            let node = shader.children(user)[position];
            if shader.constant(node).is_some() {
                continue;
            }
            if let Some(values) = known_value(shader, &facts, node)
                && shader.direction(user, position) == Direction::In
                && effects.is_pure(shader, node)
            {
                let constant = shader.folded(shader.ty(node), &values, shader.precision(node));
                shader.replace(node, constant);
            } else if !shader.children(node).is_empty() {
                pending.push(node);
            }
        }
    }
    Ok(())
}

fn is_counted_loop(shader: &Shader, node: NodeId) -> bool {
    matches!(shader.op(node), Op::Loop(_)) && counted_loop(shader, shader.operands(node)).is_ok()
}

/// The components of `node`, if the analysis knows them all.
fn known_value(shader: &Shader, facts: &ConstantFacts, node: NodeId) -> Option<Vec<Value>> {
    let components = facts.of(node)?;
    if !shader.ty(node).is_numeric() {
        return None;
    }
    let mut values = Vec::new();
    for component in components.iter() {
        values.push(component.one()?.0);
    }
    Some(values)
}

/// Whether the known operands of `node` make it undefined. A compiler that saw them as constants
/// might reject it.
fn is_undefined(shader: &Shader, facts: &ConstantFacts, node: NodeId) -> bool {
    match shader.op(node) {
        Op::Index => is_out_of_range(shader, facts, node),
        Op::Assign(Some(op)) => has_undefined_result(shader, facts, node, Op::Binary(op)),
        op @ (Op::Binary(_) | Op::Builtin(_) | Op::Construct) => {
            has_undefined_result(shader, facts, node, op)
        }
        _ => false,
    }
}

fn is_out_of_range(shader: &Shader, facts: &ConstantFacts, node: NodeId) -> bool {
    let [base, index] = shader.operands(node);
    let Some(values) = known_value(shader, facts, index) else { return false };
    let Some(index) = values[0].integer() else { return false };
    match shader.types.element(shader.ty(base)) {
        Some((_, Length::Fixed(length))) => !(0..length.into()).contains(&index),
        _ => index != 0,
    }
}

/// Evaluates `op` on the operands of `node`. An unknown operand counts as 1, which makes no
/// operation undefined.
fn has_undefined_result(shader: &Shader, facts: &ConstantFacts, node: NodeId, op: Op) -> bool {
    let children = shader.children(node);
    let would_be_folded = |&child: &NodeId| {
        shader.constant(child).is_none() && known_value(shader, facts, child).is_some()
    };
    if !children.iter().any(would_be_folded) {
        return false;
    }
    let mut values = Vec::new();
    for &child in children {
        let value = known_value(shader, facts, child).or_else(|| ones(shader.ty(child)));
        let Some(value) = value else { return false };
        values.push(value);
    }
    let mut operands = Vec::new();
    for (&child, values) in children.iter().zip(&values) {
        operands.push(Operand { ty: shader.ty(child), values });
    }
    let mut result = Vec::new();
    let outcome = evaluate::operation(&shader.types, op, shader.ty(node), &operands, &mut result);
    matches!(outcome, Some(Outcome::Undefined(_)))
        || result.iter().any(|value| matches!(value, Value::Float(it) if !it.is_finite()))
}

fn ones(ty: Type) -> Option<Vec<Value>> {
    Some(vec![convert(Value::Int(1), ty.scalar()?); ty.components() as usize])
}
