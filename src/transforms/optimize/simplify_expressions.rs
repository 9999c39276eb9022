//! Removes the conversions, swizzles and operators that change nothing, not even a NaN or the sign
//! of a zero.
//!
//! `vec3(v.x, v.yz).zyx.zy * 1.0` becomes `v.xy`

use crate::diagnostic::Result;
use crate::tree::evaluate::convert;
use crate::tree::{BinaryOp, NodeId, Op, Precision, Scalar, Shader, Swizzle, Type, UnaryOp, Value};
use crate::tree_util::{are_equal, has_side_effects, merge_swizzles, swizzle};

/// Simplifies every expression, operands first.
pub fn simplify_expressions(shader: &mut Shader) -> Result<()> {
    let is_candidate = |&node: &NodeId| {
        matches!(
            shader.op(node),
            Op::Construct | Op::Swizzle(_) | Op::Unary(_) | Op::Binary(_) | Op::Field(_)
        )
    };
    let candidates: Vec<NodeId> = shader.descendants(Shader::ROOT).filter(is_candidate).collect();
    for node in candidates.into_iter().rev() {
        match shader.op(node) {
            Op::Construct if shader.ty(node).is_vector() => merge_arguments(shader, node)?,
            Op::Swizzle(_) => merge_swizzles(shader, node)?,
            _ => {}
        }
        if let Some(operand) = equivalent(shader, node) {
            let operand = shader.take(operand);
            shader.replace(node, operand);
        }
    }
    Ok(())
}

/// A part of `node` that can stand for it.
fn equivalent(shader: &Shader, node: NodeId) -> Option<NodeId> {
    let op = shader.op(node);
    let ty = shader.ty(node);
    let found = match (op, shader.children(node)) {
        (Op::Construct, &[inner]) if ty.is_numeric() && is_round_trip(shader, inner, ty) => {
            shader.children(inner)[0]
        }
        (Op::Construct | Op::Unary(UnaryOp::Plus), &[operand]) => operand,
        (Op::Unary(UnaryOp::Negate | UnaryOp::Not | UnaryOp::BitNot), &[inner])
            if shader.op(inner) == op =>
        {
            shader.children(inner)[0]
        }
        (Op::Swizzle(swizzle), &[base]) if shader.op(base) == Op::Construct => {
            argument_picked(shader, base, swizzle)?
        }
        (Op::Swizzle(swizzle), &[base]) if swizzle.iter().eq(0..swizzle.size() as u8) => base,
        (Op::Field(position), &[base])
            if shader.op(base) == Op::Construct
                && shader.ty(base).is_struct()
                && !has_side_effects(shader, base) =>
        {
            shader.children(base)[position as usize]
        }
        (Op::Binary(op), &[left, right]) => beside_identity(shader, op, ty, left, right)?,
        _ => return None,
    };
    // A constant that is still an operand would make its user undefined.
    let is_same = shader.ty(found) == ty && shader.precision(found) == shader.precision(node);
    (is_same && shader.constant(found).is_none()).then_some(found)
}

/// The operand of `left op right`, which is a `ty`, that the other one leaves as it is.
fn beside_identity(
    shader: &Shader,
    op: BinaryOp,
    ty: Type,
    left: NodeId,
    right: NodeId,
) -> Option<NodeId> {
    let mixes_components = |matrix: NodeId, other: NodeId| {
        shader.ty(matrix).is_matrix() && !shader.ty(other).is_scalar()
    };
    if mixes_components(left, right) || mixes_components(right, left) {
        return None;
    }
    let scalar = ty.scalar()?;
    let is_all = |operand: NodeId, number: i64| {
        let Some(values) = shader.constant(operand) else { return false };
        let bits = convert(Value::Int(number), scalar).bits();
        !shader.ty(operand).is_matrix() && values.iter().all(|value| value.bits() == bits)
    };
    match op {
        BinaryOp::Multiply | BinaryOp::Divide if is_all(right, 1) => Some(left),
        BinaryOp::Multiply if is_all(left, 1) => Some(right),
        BinaryOp::Subtract if is_all(right, 0) => Some(left),
        // For floats, `-0.0 + 0.0` would lose its sign.
        BinaryOp::Add if ty.is_integer() && is_all(right, 0) => Some(left),
        BinaryOp::Add if ty.is_integer() && is_all(left, 0) => Some(right),
        _ => None,
    }
}

/// Whether `inner` converts a `ty` to a type that loses nothing of it.
fn is_round_trip(shader: &Shader, inner: NodeId, ty: Type) -> bool {
    use Scalar::*;
    let (Op::Construct, &[original]) = (shader.op(inner), shader.children(inner)) else {
        return false;
    };
    let is_lossless = match ty.scalar().zip(shader.ty(inner).scalar()) {
        Some((Bool, _) | (Float, Double)) => true,
        Some((Int, Uint) | (Uint, Int)) => {
            shader.precision(inner).or(Precision::High) == Precision::High
        }
        _ => false,
    };
    let shape = |ty: Type| (ty.columns(), ty.rows());
    is_lossless && shader.ty(original) == ty && shape(shader.ty(inner)) == shape(ty)
}

/// The argument of the constructor `vector` that `swizzle` selects all of.
fn argument_picked(shader: &Shader, vector: NodeId, swizzle: Swizzle) -> Option<NodeId> {
    let mut start = 0;
    for &argument in shader.children(vector) {
        let end = start + shader.ty(argument).components() as u8;
        if swizzle.iter().eq(start..end) {
            return if has_side_effects(shader, vector) { None } else { Some(argument) };
        }
        start = end;
    }
    None
}

/// Joins neighbouring swizzles of one vector among the arguments of a constructor.
fn merge_arguments(shader: &mut Shader, node: NodeId) -> Result<()> {
    for position in (1..shader.children(node).len()).rev() {
        let first = shader.children(node)[position - 1];
        let second = shader.children(node)[position];
        let Some((vector, components)) = joined_swizzles(shader, first, second) else { continue };
        let is_whole = components.iter().copied().eq(0..shader.ty(vector).rows() as u8);
        let vector = shader.take(vector);
        let both = if is_whole { vector } else { swizzle(shader, vector, &components)? };
        shader.splice(node, position - 1..position + 1, [both]);
    }
    Ok(())
}

/// The vector that `first` and `second` both swizzle, and their components, if one swizzle can
/// select them all.
fn joined_swizzles(shader: &Shader, first: NodeId, second: NodeId) -> Option<(NodeId, Vec<u8>)> {
    let Op::Swizzle(head) = shader.op(first) else { return None };
    let Op::Swizzle(tail) = shader.op(second) else { return None };
    let [vector] = shader.operands(first);
    let [other] = shader.operands(second);
    if head.size() + tail.size() > 4
        || !are_equal(shader, vector, other)
        || has_side_effects(shader, vector)
    {
        return None;
    }
    let mut components: Vec<u8> = head.iter().collect();
    components.extend(tail.iter());
    Some((vector, components))
}
