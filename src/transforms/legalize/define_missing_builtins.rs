//! Defines in GLSL the built-in functions that a target lacks, or has with another meaning.
//!
//! `mod(x, y)` becomes `cf_mod(x, y)`.

use super::compute_subgroup_masks::compute_subgroup_masks;
use super::spell_out_bitcasts::spell_out_bitcasts;
use super::spell_out_clusters::spell_out_clusters;
use super::spell_out_dot_products::spell_out_dot_products;
use super::{find_rare, with_statements};
use crate::diagnostic::{Diagnostic, Result};
use crate::target::builtins::MISSING_EVERYWHERE;
use crate::tree::{BinaryOp, Builtin, NodeId, Op, Shader, Subtree, Type};
use crate::tree_util::{component, from_library, has_side_effects, index, nothing, outline, zero};

const LIBRARY: [&str; 6] = [
    include_str!("../../../shaders/legalize/math.glsl"),
    include_str!("../../../shaders/retarget/matrix.glsl"),
    include_str!("../../../shaders/legalize/integer.glsl"),
    include_str!("../../../shaders/legalize/subgroup.glsl"),
    include_str!("../../../shaders/retarget/common.glsl"),
    include_str!("../../../shaders/retarget/bits.glsl"),
];

/// Other languages have these only for vectors.
const GEOMETRIC: [Builtin; 7] = [
    Builtin::Length,
    Builtin::Distance,
    Builtin::Dot,
    Builtin::Normalize,
    Builtin::Reflect,
    Builtin::Refract,
    Builtin::Faceforward,
];

const NOISE: [Builtin; 4] = [Builtin::Noise1, Builtin::Noise2, Builtin::Noise3, Builtin::Noise4];

/// Replaces each call of those functions, and of the `missing` ones. One that has no definition for
/// its types is left for the writer to reject.
pub fn define_missing_builtins(shader: &mut Shader, missing: &[Builtin]) -> Result<()> {
    compute_subgroup_masks(shader)?;
    spell_out_clusters(shader, missing)?;
    spell_out_dot_products(shader, missing)?;
    for &builtin in MISSING_EVERYWHERE.iter().chain(missing) {
        if shader.may_contain(builtin) {
            define(shader, builtin, shader.find(builtin))?;
            // The definition for signed integers may call that for unsigned ones.
            define(shader, builtin, shader.find(builtin))?;
        }
    }
    for builtin in GEOMETRIC {
        if !shader.may_contain(builtin) {
            continue;
        }
        let takes_scalars =
            |call| shader.children(call).first().is_some_and(|&it| shader.ty(it).is_scalar());
        define(shader, builtin, find_rare(shader, [builtin], takes_scalars))?;
    }
    spell_out_bitcasts(shader)?;
    by_columns(shader, Builtin::MatrixCompMult)?;
    by_columns(shader, Builtin::OuterProduct)?;
    // GLSL 4.60, 8.15.
    for call in find_rare(shader, NOISE, |_| true) {
        drop_call(shader, call)?;
    }
    for call in shader.find(Builtin::DebugPrintfEXT) {
        let message = "`debugPrintfEXT` prints nothing on this target";
        shader.warnings.push(Diagnostic::warning(shader.span(call), message));
        drop_call(shader, call)?;
    }
    Ok(())
}

/// Replaces `calls` of `builtin`, one overload at a time.
fn define(shader: &mut Shader, builtin: Builtin, mut calls: Vec<NodeId>) -> Result<()> {
    while let Some(&first) = calls.first() {
        let overload = shader.op(first);
        let types: Vec<Type> =
            shader.children(first).iter().map(|&argument| shader.ty(argument)).collect();
        let alike: Vec<NodeId> =
            calls.extract_if(.., |call| shader.op(*call) == overload).collect();
        if let Some(function) = from_library(shader, &LIBRARY, builtin.name(), &types)? {
            shader.set_ops(alike.into_iter().map(|call| (call, Op::Call(function))))?;
        }
    }
    Ok(())
}

/// Each column of the result is a product, of two columns or of a column and a component.
fn by_columns(shader: &mut Shader, builtin: Builtin) -> Result<()> {
    if !shader.may_contain(builtin) {
        return Ok(());
    }
    let calls = shader.find(builtin);
    outline(shader, calls, builtin.name(), |shader, ty, parameters| {
        let mut columns = Vec::new();
        for column in 0..ty.columns() {
            let [left, right] = [parameters[0], parameters[1]].map(|it| shader.name(it));
            let factors = match builtin {
                Builtin::OuterProduct => [left, component(shader, parameters[1], column)?],
                _ => [index(shader, left, column)?, index(shader, right, column)?],
            };
            columns.push(shader.build(Op::Binary(BinaryOp::Multiply), factors)?);
        }
        shader.construct(ty, columns)
    })
}

/// Leaves only the side effects of the arguments, and a result of zero.
fn drop_call(shader: &mut Shader, call: NodeId) -> Result<()> {
    with_statements(shader, call, |shader, _, statements| {
        let mut arguments: Vec<Subtree> = shader.take_children(call);
        arguments.retain(|argument| has_side_effects(shader, argument.id()));
        statements.append(&mut arguments);
        match shader.ty(call) {
            Type::VOID => nothing(shader),
            ty => zero(shader, ty),
        }
    })
}
