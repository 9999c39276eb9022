//! Makes a fetch or a load of a texel that does not exist give zero, and a store to one do nothing.
//!
//! That is what WebGL promises. WGSL may take another texel instead, and Metal checks nothing.

use super::{find_rare, with_statements};
use crate::diagnostic::Result;
use crate::target::builtins::atomic_operation;
use crate::target::operands::axes;
use crate::tree::{
    BinaryOp, Builtin, Dimension, ImageKind, NodeId, Op, Scalar, Shader, Subtree, TextureLookup,
    Type,
};
use crate::tree_util::{
    call_builtin, deep_copy, expression, int, nothing, pin_operand, statement, zero,
};

/// Rewrites each access of a texel by its coordinates.
pub fn guard_texels(shader: &mut Shader) -> Result<()> {
    let accesses =
        [Builtin::TexelFetch, Builtin::TexelFetchOffset, Builtin::ImageLoad, Builtin::ImageStore];
    let atomics = shader.builtins_ever_called().filter(|&it| atomic_operation(it).is_some());
    let is_of_texel =
        |call| shader.children(call).first().is_some_and(|&it| shader.ty(it).is_opaque());
    for call in find_rare(shader, accesses.into_iter().chain(atomics), is_of_texel) {
        let is_statement = shader.is_in_block(call);
        with_statements(shader, call, |shader, call, statements| {
            guard_texel(shader, call, is_statement, statements)
        })?;
    }
    Ok(())
}

fn guard_texel(
    shader: &mut Shader,
    call: Subtree,
    is_statement: bool,
    statements: &mut Vec<Subtree>,
) -> Result<Subtree> {
    let node = call.id();
    for position in 0..shader.children(node).len() {
        pin_operand(shader, shader.children(node)[position], statements)?;
    }
    let exists = texel_exists(shader, node)?;
    if is_statement || shader.ty(node) == Type::VOID {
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
