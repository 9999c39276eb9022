//! Mali and NVIDIA drivers get constructors wrong that take a matrix, or that make one of anything
//! but its components.
//!
//! `vec4(m)` becomes a function that returns `vec4(m[0].x, m[0].y, m[1].x, m[1].y)`.

use crate::diagnostic::Result;
use crate::tree::{ComponentSource, Kind, NodeId, Shader, Subtree, Type, Value, VariableId};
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
    let types = arguments.iter().map(|&argument| shader[argument].ty);
    let number = match ComponentSource::of(ty, position, types).expect("the tree is well typed") {
        ComponentSource::Argument { position, component: index } => {
            return component(shader, arguments[position], index);
        }
        ComponentSource::Zero => 0.0,
        ComponentSource::One => 1.0,
    };
    Ok(shader.literal(ty.resized(1), &[Value::Float(number)]))
}
