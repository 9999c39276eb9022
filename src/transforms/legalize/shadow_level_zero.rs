//! Reads level 0 of a shadow map wherever a lookup states another level, gradients or a bias.
//!
//! `textureGrad(shadow, p, dx, dy)` becomes `textureGrad(shadow, p, vec2(0), vec2(0))`.
//!
//! Engines give those so that they can read a shadow map inside a loop, but WGSL and older HLSL
//! compare only at the implicit level or at level 0. For a map of one level, that is the same.

use super::with_statements;
use crate::diagnostic::Result;
use crate::tree::{NodeId, Op, Shader, TextureLookup};
use crate::tree_util::{has_side_effects, zero};

/// Replaces each such argument with zero.
pub fn shadow_level_zero(shader: &mut Shader) -> Result<()> {
    let mut arguments: Vec<NodeId> = Vec::new();
    for node in shader.descendants(Shader::ROOT) {
        if let Op::Builtin(overload) = shader.op(node)
            && let Some(lookup) = TextureLookup::new(overload, shader.children(node))
            && lookup.image.shadow
        {
            arguments.extend(lookup.gradients.into_iter().flatten());
            arguments.extend(lookup.lod.into_iter().chain(lookup.bias));
        }
    }
    // An argument may hold another lookup.
    for argument in arguments.into_iter().rev() {
        with_statements(shader, argument, |shader, old, statements| {
            if has_side_effects(shader, argument) {
                statements.push(old);
            }
            zero(shader, shader.ty(argument))
        })?;
    }
    Ok(())
}
