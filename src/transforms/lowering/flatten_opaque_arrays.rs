//! Gives arrays of arrays of samplers, images, counters and blocks one dimension, which is all that
//! a binding has.
//!
//! `t[i][j]` becomes `t[i * 3 + j]`.

use crate::diagnostic::{Diagnostic, Result};
use crate::tree::{Length, NodeId, Op, Shader, Storage, Subtree, UnaryOp, Variable, VariableId};
use crate::tree_util::{expression, int, uses_where};

/// Flattens each. Functions have been specialised, so every use selects one element.
///
/// # Errors
/// If a specialisation constant sizes such an array, or it has more elements than an `int` can
/// count.
pub fn flatten_opaque_arrays(shader: &mut Shader) -> Result<()> {
    if !shader.types.has_other_than_numeric_arrays() {
        return Ok(());
    }
    let arrays: Vec<VariableId> =
        shader.globals().map(|(id, _)| id).filter(|&id| is_nested(shader, &shader[id])).collect();
    if arrays.is_empty() {
        return Ok(());
    }
    let mut lengths = vec![Vec::new(); shader.variable_ids().len()];
    for id in arrays {
        lengths[id.index()] = flatten_type(shader, id)?;
    }
    for (node, id) in uses_where(shader, |id| !lengths[id.index()].is_empty()) {
        flatten_use(shader, node, id, &lengths[id.index()])?;
    }
    Ok(())
}

fn is_nested(shader: &Shader, variable: &Variable) -> bool {
    let types = &shader.types;
    types.dimensions(variable.ty).nth(1).is_some()
        && matches!(variable.storage, Storage::Uniform | Storage::Buffer)
        && (types.innermost(variable.ty).is_opaque() || types.block(variable.ty).is_some())
}

/// Joins the indices that are applied to `node`, a use of `array`, which had these `lengths`.
fn flatten_use(
    shader: &mut Shader,
    mut node: NodeId,
    array: VariableId,
    lengths: &[i32],
) -> Result<()> {
    let mut flat = Subtree::NONE;
    let mut is_nonuniform = false;
    for &length in lengths {
        let Some(user) = shader.parent(node).filter(|&user| shader.op(user) == Op::Index) else {
            let message = "for this target, an array of arrays of resources must be indexed";
            return Err(Diagnostic::error(shader.span(node), message));
        };
        let [_, index] = shader.operands(user);
        is_nonuniform |= shader.is_nonuniform(index);
        flat = combine(shader, flat.present(), length, index)?;
        node = user;
    }
    if is_nonuniform {
        flat = shader.build(Op::Unary(UnaryOp::Nonuniform), [flat])?;
    }
    let array = shader.name(array);
    shader.wrap(node, |shader, _| shader.build(Op::Index, [array, flat]))
}

/// Changes the type of `id`, and returns the lengths that it had.
fn flatten_type(shader: &mut Shader, id: VariableId) -> Result<Vec<i32>> {
    let ty = shader[id].ty;
    let mut lengths = Vec::new();
    let mut total = 1_i32;
    for length in shader.types.dimensions(ty) {
        let count = match length {
            Length::Fixed(count) => i32::try_from(count).ok(),
            // No index is multiplied by the outermost length.
            Length::Unsized if lengths.is_empty() => Some(1),
            Length::Unsized | Length::Specialized(..) => None,
        };
        let Some(product) = count.and_then(|count| total.checked_mul(count)) else {
            let message = "this array of arrays of resources cannot be given one dimension";
            return Err(Diagnostic::error(shader[id].span, message));
        };
        total = product;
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
