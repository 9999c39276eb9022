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
    for node in
        Vec::from_iter(shader.descendants(Shader::ROOT).filter(is_candidate)).into_iter().rev()
    {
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
    let is_all = |operand: NodeId, number: i64| {
        let wanted = ty.scalar().map(|scalar| convert(Value::Int(number), scalar).bits());
        !shader.ty(operand).is_matrix()
            && shader
                .constant(operand)
                .is_some_and(|all| all.iter().all(|it| Some(it.bits()) == wanted))
    };
    let is_product = |matrix: NodeId, other: NodeId| {
        shader.ty(matrix).is_matrix() && !shader.ty(other).is_scalar()
    };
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
        (Op::Binary(op), &[left, right]) => match op {
            _ if is_product(left, right) || is_product(right, left) => return None,
            BinaryOp::Multiply | BinaryOp::Divide if is_all(right, 1) => left,
            BinaryOp::Multiply if is_all(left, 1) => right,
            BinaryOp::Subtract if is_all(right, 0) => left,
            BinaryOp::Add if ty.is_integer() && is_all(right, 0) => left,
            BinaryOp::Add if ty.is_integer() && is_all(left, 0) => right,
            _ => return None,
        },
        _ => return None,
    };
    // A constant that is still an operand would make its user undefined.
    let is_same = shader.ty(found) == ty && shader.precision(found) == shader.precision(node);
    (is_same && shader.constant(found).is_none()).then_some(found)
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
    let mut end = 0;
    let is_picked = |argument: &NodeId| {
        let start = end;
        end = start + shader.ty(*argument).components() as u8;
        swizzle.iter().eq(start..end)
    };
    shader
        .children(vector)
        .iter()
        .copied()
        .find(is_picked)
        .filter(|_| !has_side_effects(shader, vector))
}

/// Joins neighbouring swizzles of one vector among the arguments of a constructor.
fn merge_arguments(shader: &mut Shader, node: NodeId) -> Result<()> {
    let merged = |shader: &Shader, first: NodeId, second: NodeId| match (
        shader.op(first),
        shader.op(second),
    ) {
        (Op::Swizzle(a), Op::Swizzle(b)) if a.size() + b.size() <= 4 => {
            let [[vector], [other]] = [first, second].map(|it| shader.operands(it));
            (are_equal(shader, vector, other) && !has_side_effects(shader, vector))
                .then(|| (vector, Vec::from_iter(a.iter().chain(b.iter()))))
        }
        _ => None,
    };
    for position in (1..shader.children(node).len()).rev() {
        if let Some((vector, components)) =
            merged(shader, shader.children(node)[position - 1], shader.children(node)[position])
        {
            let is_whole = components.iter().copied().eq(0..shader.ty(vector).rows() as u8);
            let vector = shader.take(vector);
            let both = if is_whole { vector } else { swizzle(shader, vector, &components)? };
            shader.splice(node, position - 1..position + 1, [both]);
        }
    }
    Ok(())
}
