//! Gives WebGL's guarantees on a target whose hardware and compiler give none.
//!
//! - an index into an array without a size is clamped
//! - an integer is never divided by 0, nor the lowest one by -1

use super::{find_rare, spell_out_update};
use crate::diagnostic::{Diagnostic, Result};
use crate::tree::{BinaryOp, Kind, Length, NodeId, Op, Scalar, Shader, Subtree, Value};
use crate::tree_util::{component, deep_copy, expression, outline};

/// Rewrites each such index and division.
pub fn guard_accesses(shader: &mut Shader) -> Result<()> {
    clamp_runtime_indices(shader)?;
    warn_of_unknown_bounds(shader);
    guard_divisions(shader)
}

/// A buffer is bound with at least one element of its last array.
fn clamp_runtime_indices(shader: &mut Shader) -> Result<()> {
    let is_runtime = |node: NodeId| match *shader.children(node) {
        [array, _] => {
            matches!(shader.op(array), Op::Field(_))
                && matches!(shader.types.as_array(shader.ty(array)), Some((_, Length::Unsized)))
        }
        _ => false,
    };
    for node in find_rare(shader, [Kind::Index], is_runtime) {
        let [array, index] = shader.operands(node);
        let array = deep_copy(shader, array);
        let length = shader.build(Op::Length, [array])?;
        shader.wrap(index, |shader, index| {
            expression!(shader, "min(uint($index), uint(max($length, 1) - 1))", index, length)
        })?;
    }
    Ok(())
}

/// Only the host knows where these end.
fn warn_of_unknown_bounds(shader: &mut Shader) {
    let base_of = |node: NodeId| shader.children(node).first().copied();
    let is_unbounded = |node: NodeId| {
        base_of(node).is_some_and(|base| {
            let is_open =
                matches!(shader.types.as_array(shader.ty(base)), Some((_, Length::Unsized)));
            shader.ty(base).is_reference() || is_open && shader.symbol(base).is_some()
        })
    };
    if let Some(&first) = find_rare(shader, [Kind::Index, Kind::Field], is_unbounded).first() {
        let message = "hardening cannot guard a buffer reference, or an array of resources \
                       without a size";
        shader.warnings.push(Diagnostic::warning(shader.span(first), message));
    }
}

fn guard_divisions(shader: &mut Shader) -> Result<()> {
    let is_risky = |shader: &Shader, node: NodeId| {
        let divisor = shader.children(node).get(1).and_then(|&it| shader.constant(it));
        let is_safe = divisor.is_some_and(|it| it.iter().all(|value| value.integer() > Some(0)));
        shader.ty(node).is_integer() && !is_safe && shader.enclosing_function(node).is_some()
    };
    let is_division =
        |node| matches!(shader.op(node), Op::Assign(Some(BinaryOp::Divide | BinaryOp::Remainder)));
    for update in
        find_rare(shader, [Kind::Assign], |node| is_division(node) && is_risky(shader, node))
    {
        spell_out_update(shader, update)?;
    }
    let divisions = [(BinaryOp::Divide, "divide"), (BinaryOp::Remainder, "remainder")];
    let found = divisions.map(|(op, _)| find_rare(shader, [op], |node| is_risky(shader, node)));
    for ((op, name), nodes) in divisions.into_iter().zip(found) {
        outline(shader, nodes, name, |shader, ty, parameters| {
            let mut results = Vec::new();
            for position in 0..ty.rows() {
                let x = component(shader, parameters[0], position)?;
                let y = component(shader, parameters[1], position)?;
                let dividend = deep_copy(shader, x.id());
                let divisor = safe_divisor(shader, x, y)?;
                results.push(shader.build(Op::Binary(op), [dividend, divisor])?);
            }
            shader.construct(ty, results)
        })?;
    }
    Ok(())
}

/// The scalar `y`, or 1 if `x` cannot be divided by it.
fn safe_divisor(shader: &mut Shader, x: Subtree, y: Subtree) -> Result<Subtree> {
    let ty = shader.ty(y.id());
    let scalar = ty.scalar().unwrap_or(Scalar::Int);
    if !scalar.is_signed() {
        return expression!(shader, "max($y, $ty(1))", y, ty);
    }
    let lowest = shader.literal(ty, &[Value::Int(i64::MIN >> (64 - scalar.bits()))]);
    let text = "$y == $ty(0) || $x == $lowest && $y == $ty(-1) ? $ty(1) : $y";
    expression!(shader, text, x, y, lowest, ty)
}
