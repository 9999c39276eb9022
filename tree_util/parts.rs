//! Taking aggregates apart.

use super::{deep_copy, field, index, swizzle};
use crate::diagnostic::Result;
use crate::tree::{NodeId, Op, Shader, Subtree, Type, VariableId};

/// The member, element, column or component at `position`, of a copy of `whole`.
///
/// # Errors
/// If there is none.
pub fn part(shader: &mut Shader, whole: NodeId, position: usize) -> Result<Subtree> {
    let has_members = shader.ty(whole).struct_id().is_some();
    let whole = deep_copy(shader, whole);
    if has_members { field(shader, whole, position) } else { index(shader, whole, position as u32) }
}

/// `variable[position]`, or if it is no array, `variable`.
pub fn element(shader: &mut Shader, variable: VariableId, position: u32) -> Result<Subtree> {
    let whole = shader.name(variable);
    if shader[variable].ty.is_array() { index(shader, whole, position) } else { Ok(whole) }
}

/// The component of a vector or matrix at `position`, counted by columns. Of a scalar it is the
/// scalar.
///
/// # Errors
/// If `variable` is none of these.
pub fn component(shader: &mut Shader, variable: VariableId, position: u32) -> Result<Subtree> {
    let ty = shader[variable].ty;
    let whole = shader.name(variable);
    let column = if ty.is_matrix() { index(shader, whole, position / ty.rows())? } else { whole };
    if ty.is_scalar() {
        Ok(column)
    } else {
        swizzle(shader, column, &[(position % ty.rows()) as u8])
    }
}

/// Literals of `types`, which share the components of `constant` in their order.
///
/// # Panics
/// If `constant` has too few.
pub fn split_constant(
    shader: &mut Shader,
    constant: NodeId,
    types: impl IntoIterator<Item = Type>,
) -> Vec<Subtree> {
    let values = shader.constant(constant).unwrap_or_default().to_vec();
    let mut rest = values.as_slice();
    let literal = |ty| {
        shader
            .literal(ty, rest.split_off(..shader.types.components(ty) as usize).unwrap_or_default())
    };
    types.into_iter().map(literal).collect()
}

/// How many of an array of colours its `uses` reach. The limit that sized it may be more than a
/// device has, so a computed index counts for no more than every desktop has. `None` if there is no
/// use, or it is no array.
pub fn colors_in_use(shader: &Shader, uses: &[NodeId]) -> Option<u32> {
    const ON_EVERY_DESKTOP: u32 = 8;
    let declared = shader.types.array_length(shader.ty(*uses.first()?))?;
    let needed =
        |&node: &NodeId| match shader.parent(node).map(|it| (shader.op(it), shader.children(it))) {
            Some((Op::Index, &[_, index])) => {
                shader.integer(index).map_or(declared.min(ON_EVERY_DESKTOP), |it| it as u32 + 1)
            }
            _ => declared,
        };
    uses.iter().map(needed).max()
}
