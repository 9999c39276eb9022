//! Gives a result to the integer operations that are undefined behaviour in C++.
//!
//! A compiler may assume that a signed number never overflows and that a float fits the integer
//! that it becomes, and then remove the check of an index that is made from either.
//!
//! - `a + b * c` becomes `int(uint(a) + uint(b) * uint(c))`
//! - `int(x)` becomes `int(clamp(x, -2147483648.0, 2147483520.0))`

use super::{STEPS, find_rare, spell_out_update};
use crate::diagnostic::Result;
use crate::tree::{
    BinaryOp, Builtin, Key, Kind, NodeId, Op, Scalar, Shader, Subtree, Type, UnaryOp, Value,
};
use crate::tree_util::call_builtin;

const OPERATORS: [BinaryOp; 3] = [BinaryOp::Add, BinaryOp::Subtract, BinaryOp::Multiply];

/// Rewrites each such operation. Every assignment is a statement by now.
pub fn wrap_integers(shader: &mut Shader) -> Result<()> {
    let updates = STEPS.map(Key::from).into_iter().chain([Kind::Assign.into()]);
    for update in find_rare(shader, updates, |node| is_risky_update(shader, node)) {
        spell_out_update(shader, update)?;
    }
    let operations = OPERATORS.map(Key::from).into_iter().chain([UnaryOp::Negate.into()]);
    let is_risky = |node| may_overflow(shader.ty(node)) && !shader.is_constant_expression(node);
    for node in find_rare(shader, operations, is_risky) {
        compute_unsigned(shader, node)?;
    }
    let makes_integers = |node| shader.ty(node).is_integer();
    for constructor in find_rare(shader, [Kind::Construct], makes_integers) {
        for argument in shader.children(constructor).to_vec() {
            if shader.ty(argument).is_float() && !shader.is_constant_expression(constructor) {
                clamp_to_range(shader, argument, shader.ty(constructor))?;
            }
        }
    }
    Ok(())
}

/// C++ computes with a narrow unsigned number as an `int`.
fn may_overflow(ty: Type) -> bool {
    ty.is_integer() && ty.scalar().is_some_and(|scalar| scalar.is_signed() || scalar.bits() < 32)
}

/// The step of a loop that counts between constants is safe, and stays.
fn is_risky_update(shader: &Shader, node: NodeId) -> bool {
    let op = match shader.op(node) {
        Op::Assign(op) => op,
        Op::Unary(op) => op.step(),
        _ => None,
    };
    let is_counted = |parent: NodeId| {
        matches!(shader.op(parent), Op::Loop(_)) && shader.constant_trip_count(parent).is_some()
    };
    op.is_some_and(|op| OPERATORS.contains(&op))
        && may_overflow(shader.ty(node))
        && shader.is_attached(node)
        && !shader.parent(node).is_some_and(is_counted)
}

fn compute_unsigned(shader: &mut Shader, node: NodeId) -> Result<()> {
    let (op, ty) = (shader.op(node), shader.ty(node));
    let unsigned = if ty.scalar() == Some(Scalar::Int64) { Scalar::Uint64 } else { Scalar::Uint };
    shader.wrap(node, |shader, _| {
        let mut operands = Vec::new();
        for operand in shader.take_children(node) {
            operands.push(as_unsigned(shader, operand, unsigned)?);
        }
        let result = shader.build(op, operands)?;
        shader.construct(ty, [result])
    })
}

/// What has just been converted from that type need not be converted back.
fn as_unsigned(shader: &mut Shader, operand: Subtree, unsigned: Scalar) -> Result<Subtree> {
    let ty = shader.ty(operand.id()).with_scalar(unsigned);
    match (shader.op(operand.id()), shader.children(operand.id())) {
        (Op::Construct, &[inner]) if shader.ty(inner) == ty => Ok(shader.take(inner)),
        _ => shader.construct(ty, [operand]),
    }
}

/// Keeps the float `argument` within the range of `integer`.
fn clamp_to_range(shader: &mut Shader, argument: NodeId, integer: Type) -> Result<()> {
    let scalar = integer.scalar().unwrap_or(Scalar::Int);
    let end = 2f32.powi(scalar.bits() as i32 - i32::from(scalar.is_signed()));
    let range = f64::from(if scalar.is_signed() { -end } else { 0.0 })..=end.next_down().into();
    let is_in_range = |&bound: &NodeId| {
        let is_inside = |value: &Value| matches!(value, Value::Float(it) if range.contains(it));
        shader.constant(bound).is_some_and(|values| values.iter().all(is_inside))
    };
    let is_clamped = shader.called_builtin(argument) == Some(Builtin::Clamp)
        && shader.children(argument)[1..].iter().all(is_in_range);
    if is_clamped || is_in_range(&argument) {
        return Ok(());
    }
    let float = shader.ty(argument).with_scalar(Scalar::Float);
    shader.wrap(argument, |shader, mut value| {
        if shader.ty(argument) != float {
            value = shader.construct(float, [value])?;
        }
        let [lowest, highest] = [range.start(), range.end()]
            .map(|&bound| shader.literal(Type::FLOAT, &[Value::Float(bound)]));
        call_builtin(shader, Builtin::Clamp, [value, lowest, highest])
    })
}
