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
    split_values(shader, constant, &mut types.into_iter())
}

fn split_values(
    shader: &mut Shader,
    constant: NodeId,
    types: &mut dyn Iterator<Item = Type>,
) -> Vec<Subtree> {
    let values = shader.constant(constant).unwrap_or_default().to_vec();
    let mut rest = values.as_slice();
    let mut literals = Vec::new();
    for ty in types {
        let own = rest.split_off(..shader.types.components(ty) as usize).unwrap_or_default();
        literals.push(shader.literal(ty, own));
    }
    literals
}

/// How many elements of an array of colours its `uses` reach. `None` if there is no use, or if it
/// is not an array.
///
/// The limit that sized the array may be more than a device has. So a computed index counts for no
/// more than every desktop GPU has.
pub fn colors_in_use(shader: &Shader, uses: &[NodeId]) -> Option<u32> {
    const ON_EVERY_DESKTOP: u32 = 8;
    let declared = shader.types.array_length(shader.ty(*uses.first()?))?;
    let mut most = 0;
    for &node in uses {
        let reached = match shader.parent(node) {
            Some(user) if shader.op(user) == Op::Index => {
                let [_, index] = shader.operands(user);
                match shader.integer(index) {
                    Some(position) => position as u32 + 1,
                    None => declared.min(ON_EVERY_DESKTOP),
                }
            }
            _ => declared,
        };
        most = most.max(reached);
    }
    Some(most)
}
