//! Gives arrays of arrays of samplers, images, counters and blocks one dimension, which is all that
//! a binding has.
//!
//! `t[i][j]` becomes `t[i * 3 + j]`.

use hashbrown::HashMap;

use crate::diagnostic::{Diagnostic, Result};
use crate::tree::{Length, NodeId, Op, Shader, Storage, Subtree, UnaryOp, VariableId};
use crate::tree_util::{expression, int, uses_where};

/// Flattens each. Functions have been specialised, so every use selects one element.
///
/// # Errors
/// If a specialisation constant sizes such an array, or it has more elements than an `int` can
/// count.
pub fn flatten_opaque_arrays(shader: &mut Shader) -> Result<()> {
    let is_nested = |id: VariableId| {
        let types = &shader.types;
        let ty = shader[id].ty;
        types.dimensions(ty).nth(1).is_some()
            && matches!(shader[id].storage, Storage::Uniform | Storage::Buffer)
            && (types.innermost(ty).is_opaque() || types.block(ty).is_some())
    };
    let arrays: Vec<VariableId> =
        shader.globals().map(|(id, _)| id).filter(|&id| is_nested(id)).collect();
    if arrays.is_empty() {
        return Ok(());
    }
    let lengths: HashMap<VariableId, Vec<i32>> =
        arrays.into_iter().map(|id| Ok((id, flatten_type(shader, id)?))).collect::<Result<_>>()?;
    for (mut node, id) in uses_where(shader, |id| lengths.contains_key(&id)) {
        let mut flat = None;
        let mut is_marked = false;
        for &length in &lengths[&id] {
            node =
                shader.parent(node).filter(|&it| shader.op(it) == Op::Index).ok_or_else(|| {
                    Diagnostic::error(
                        shader.span(node),
                        "for this target, an array of arrays of resources must be indexed",
                    )
                })?;
            let index = shader.children(node)[1];
            is_marked |= shader.is_nonuniform(index);
            flat = Some(combine(shader, flat, length, index)?);
        }
        let flat = if is_marked {
            Some(shader.build(Op::Unary(UnaryOp::Nonuniform), flat)?)
        } else {
            flat
        };
        let array = shader.name(id);
        shader.wrap(node, |shader, _| shader.build(Op::Index, [array].into_iter().chain(flat)))?;
    }
    Ok(())
}

/// Changes the type of `id`, and returns the lengths that it had.
fn flatten_type(shader: &mut Shader, id: VariableId) -> Result<Vec<i32>> {
    let ty = shader[id].ty;
    let mut lengths = Vec::new();
    let mut total = 1_i32;
    for length in shader.types.dimensions(ty) {
        let count = match length {
            Length::Fixed(count) => i32::try_from(count).ok(),
            Length::Unsized => lengths.is_empty().then_some(1),
            Length::Specialized(..) => None,
        };
        total = count.and_then(|count| total.checked_mul(count)).ok_or_else(|| {
            Diagnostic::error(
                shader[id].span,
                "this array of arrays of resources cannot be given one dimension",
            )
        })?;
        lengths.extend(count);
    }
    let is_unsized = shader.types.dimensions(ty).next() == Some(Length::Unsized);
    let length = if is_unsized { Length::Unsized } else { Length::Fixed(total.unsigned_abs()) };
    shader[id].ty = shader.types.array(shader.types.innermost(ty), length);
    Ok(lengths)
}

/// `outer * length + index`, which is a constant if they are.
fn combine(
    shader: &mut Shader,
    outer: Option<Subtree>,
    length: i32,
    index: NodeId,
) -> Result<Subtree> {
    let index = match shader.integer(index) {
        Some(value) => int(shader, value as i32),
        None => expression!(shader, "int($index)", index = shader.take(index))?,
    };
    match outer {
        Some(outer) => expression!(shader, "$outer * $length + $index", outer, length, index),
        None => Ok(index),
    }
}
