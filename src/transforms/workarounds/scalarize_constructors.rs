//! Mali and NVIDIA drivers get constructors wrong that take a matrix, or that make one of anything
//! but its components.
//!
//! `vec4(m)` becomes a function that returns `vec4(m[0].x, m[0].y, m[1].x, m[1].y)`.

use crate::diagnostic::Result;
use crate::tree::{Kind, NodeId, Shader, Subtree, Type, Value, VariableId};
use crate::tree_util::{component, find_computed, outline};

/// Spells out the components of each such constructor.
pub fn scalarize_constructors(shader: &mut Shader) -> Result<()> {
    let is_affected = |node: NodeId| match (shader.ty(node), shader.children(node)) {
        (ty, arguments) if ty.is_matrix() => {
            arguments.len() != ty.components() as usize
                || !arguments.iter().all(|&it| shader.ty(it).is_scalar())
        }
        (ty, arguments) => ty.is_numeric() && arguments.iter().any(|&it| shader.ty(it).is_matrix()),
    };
    outline(
        shader,
        find_computed(shader, Kind::Construct, is_affected),
        "construct",
        |shader, ty, arguments| {
            let parts: Vec<Subtree> = (0..ty.components())
                .map(|at| part(shader, ty, arguments, at))
                .collect::<Result<_>>()?;
            shader.construct(ty, parts)
        },
    )
}

/// What the constructor of `ty` puts at `position` (GLSL 4.60, 5.4.2). The new constructor converts
/// it.
fn part(shader: &mut Shader, ty: Type, arguments: &[VariableId], position: u32) -> Result<Subtree> {
    let column = position / ty.rows();
    let row = position % ty.rows();
    let first = shader[arguments[0]].ty;
    let source = match *arguments {
        [scalar] if first.is_scalar() => (column == row).then_some((scalar, 0)),
        [matrix] if ty.is_matrix() && first.is_matrix() => (column < first.columns()
            && row < first.rows())
        .then_some((matrix, column * first.rows() + row)),
        _ => arguments
            .iter()
            .flat_map(|&it| (0..shader[it].ty.components()).map(move |at| (it, at)))
            .nth(position as usize),
    };
    match source {
        Some((argument, position)) => component(shader, argument, position),
        None => Ok(shader.literal(ty.resized(1), &[Value::Float((column == row).into())])),
    }
}
