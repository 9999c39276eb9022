//! Defines the dot products of vectors of integers.
//!
//! `dotEXT(a, b)` becomes a call that returns `int(a.x) * int(b.x) + int(a.y) * int(b.y)`.

use crate::diagnostic::Result;
use crate::tree::{Builtin, Scalar, Shader, Subtree, Type, Value, VariableId};
use crate::tree_util::{component, expression, outline};

/// Replaces the calls of those two functions that are among `missing`.
pub(super) fn spell_out_dot_products(shader: &mut Shader, missing: &[Builtin]) -> Result<()> {
    for builtin in [Builtin::DotEXT, Builtin::DotAccSatEXT] {
        if shader.may_contain(builtin) && missing.contains(&builtin) {
            outline(shader, shader.find(builtin), builtin.name(), |shader, ty, parameters| {
                let sum = sum_of_products(shader, ty, [parameters[0], parameters[1]])?;
                match parameters.get(2) {
                    Some(&start) => add_saturating(shader, start, sum),
                    None => Ok(sum),
                }
            })?;
        }
    }
    Ok(())
}

fn sum_of_products(shader: &mut Shader, ty: Type, [a, b]: [VariableId; 2]) -> Result<Subtree> {
    let product = |shader: &mut Shader, position| {
        let (x, y) = (component(shader, a, position)?, component(shader, b, position)?);
        expression!(shader, "$ty($x) * $ty($y)", ty, x, y)
    };
    let mut sum = product(shader, 0)?;
    for position in 1..shader[a].ty.rows() {
        let next = product(shader, position)?;
        sum = expression!(shader, "$sum + $next", sum, next)?;
    }
    Ok(sum)
}

/// Only this last addition saturates.
fn add_saturating(shader: &mut Shader, start: VariableId, sum: Subtree) -> Result<Subtree> {
    let ty = shader[start].ty;
    let scalar = ty.scalar().unwrap_or(Scalar::Int);
    if !scalar.is_signed() {
        return expression!(shader, "$start + min($sum, ~$start)", start, sum);
    }
    let [lowest, highest] = [i64::MIN, i64::MAX]
        .map(|bound| shader.literal(ty, &[Value::Int(bound >> (64 - scalar.bits()))]));
    let text =
        "$start + clamp($sum, $lowest - min($start, $ty(0)), $highest - max($start, $ty(0)))";
    expression!(shader, text, start, sum, lowest, highest, ty)
}
