//! Gives WebGL's guarantees on a target whose hardware and compiler give none.
//!
//! - a fetch or a load of a texel that does not exist gives zero, and a store to one does nothing
//! - an index into an array without a size is clamped
//! - an integer is never divided by 0, nor the lowest one by -1

use super::{find_rare, spell_out_update, with_statements};
use crate::diagnostic::{Diagnostic, Result};
use crate::target::builtins::atomic_operation;
use crate::target::operands::axes;
use crate::tree::{
    BinaryOp, Builtin, Dimension, ImageKind, Kind, Length, NodeId, Op, Scalar, Shader, Subtree,
    TextureLookup, Type, Value,
};
use crate::tree_util::{
    call_builtin, component, deep_copy, expression, int, nothing, outline, pin_operand, statement,
    zero,
};

/// Rewrites each such access and division.
pub fn guard_accesses(shader: &mut Shader) -> Result<()> {
    let accesses =
        [Builtin::TexelFetch, Builtin::TexelFetchOffset, Builtin::ImageLoad, Builtin::ImageStore];
    let atomics = shader.builtins_ever_called().filter(|&it| atomic_operation(it).is_some());
    let is_of_texel =
        |call| shader.children(call).first().is_some_and(|&it| shader.ty(it).is_opaque());
    for call in find_rare(shader, accesses.into_iter().chain(atomics), is_of_texel) {
        with_statements(shader, call, guard_texel)?;
    }
    clamp_runtime_indices(shader)?;
    warn_of_unknown_bounds(shader);
    guard_divisions(shader)
}

fn guard_texel(
    shader: &mut Shader,
    call: Subtree,
    statements: &mut Vec<Subtree>,
) -> Result<Subtree> {
    let node = call.id();
    for position in 0..shader.children(node).len() {
        pin_operand(shader, shader.children(node)[position], statements)?;
    }
    let exists = texel_exists(shader, node)?;
    if shader.ty(node) == Type::VOID {
        statements.push(statement!(shader, "if ($exists) { $call; }", exists, call)?);
        return nothing(shader);
    }
    let otherwise = zero(shader, shader.ty(node))?;
    shader.build(Op::Ternary, [exists, call, otherwise])
}

/// As unsigned numbers, negative ones are out of range too.
fn texel_exists(shader: &mut Shader, call: NodeId) -> Result<Subtree> {
    let [resource, point] = shader.operands(call);
    let (Op::Builtin(overload), Some(image)) = (shader.op(call), shader.ty(resource).image())
    else {
        unreachable!("it accesses a texel");
    };
    let lookup = TextureLookup::new(overload, shader.children(call));
    let (level, sample, offset) =
        lookup.map_or((None, None, None), |it| (it.lod, it.sample, it.offset));
    let ty = shader.ty(point);
    let mut arguments = vec![deep_copy(shader, resource)];
    arguments.extend(level.map(|level| deep_copy(shader, level)));
    let query =
        if image.kind == ImageKind::Storage { Builtin::ImageSize } else { Builtin::TextureSize };
    let mut size = call_builtin(shader, query, arguments)?;
    if image.kind == ImageKind::Storage && image.dimension == Dimension::Cube {
        let text = if image.arrayed { "$size * ivec3(1, 1, 6)" } else { "ivec3($size, 6)" };
        size = expression!(shader, text, size)?;
    }
    let mut point = deep_copy(shader, point);
    if let Some(offset) = offset {
        let mut parts = vec![deep_copy(shader, offset)];
        parts.extend((ty.rows() > axes(image)).then(|| int(shader, 0)));
        let offset = shader.construct(ty, parts)?;
        point = shader.build(Op::Binary(BinaryOp::Add), [point, offset])?;
    }
    let unsigned = ty.with_scalar(Scalar::Uint);
    let text = match ty.is_scalar() {
        true => "$unsigned($point) < $unsigned($size)",
        false => "all(lessThan($unsigned($point), $unsigned($size)))",
    };
    let inside = expression!(shader, text, unsigned, point, size)?;
    let Some(selector) = level.or(sample) else { return Ok(inside) };
    let count = if level.is_some() { Builtin::TextureQueryLevels } else { Builtin::TextureSamples };
    let [resource, selector] = [resource, selector].map(|node| deep_copy(shader, node));
    let count = call_builtin(shader, count, [resource])?;
    expression!(shader, "uint($selector) < uint($count) && $inside", selector, count, inside)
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
