//! Mali and NVIDIA drivers get constructors wrong that take a matrix, or that make one of anything
//! but its components.
//!
//! `vec4(m)` becomes a function that returns `vec4(m[0].x, m[0].y, m[1].x, m[1].y)`.

use crate::diagnostic::Result;
use crate::tree::{ComponentSource, Kind, NodeId, Shader, Subtree, Type, Value, VariableId};
use crate::tree_util::{component, find_computed, outline};

/// Spells out the components of each such constructor.
pub fn scalarize_constructors(shader: &mut Shader) -> Result<()> {
    let constructors = find_computed(shader, Kind::Construct, |node| is_affected(shader, node));
    outline(shader, constructors, "construct", |shader, ty, arguments| {
        let mut parts = Vec::new();
        for position in 0..ty.components() {
            parts.push(part(shader, ty, arguments, position)?);
        }
        shader.construct(ty, parts)
    })
}

fn is_affected(shader: &Shader, constructor: NodeId) -> bool {
    let ty = shader.ty(constructor);
    let arguments = shader.children(constructor);
    if ty.is_matrix() {
        arguments.len() != ty.components() as usize
            || !arguments.iter().all(|&argument| shader.ty(argument).is_scalar())
    } else {
        ty.is_numeric() && arguments.iter().any(|&argument| shader.ty(argument).is_matrix())
    }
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
