//! The colours that a fragment shader writes.

use super::expression;
use crate::diagnostic::Result;
use crate::dialect::Stage;
use crate::tree::{BuiltinVariable, LayoutKey, Shader, Storage, Subtree, VariableId};

/// The output that the first draw buffer gets, or gets the first element of. Of several that share
/// the buffer, it is the one with the last components.
pub fn first_color(shader: &Shader) -> Option<VariableId> {
    if shader.stage() != Stage::Fragment {
        return None;
    }
    for builtin in [BuiltinVariable::FragColor, BuiltinVariable::FragData] {
        if shader.uses(builtin) {
            return shader.find_builtin(builtin);
        }
    }
    let number = |id: VariableId, key: LayoutKey| shader[id].layout.get(key);
    let outputs = shader.globals().map(|(id, _)| id).filter(|&id| {
        matches!(shader[id].storage, Storage::Out | Storage::InOut)
            && number(id, LayoutKey::Index) != Some(1)
    });
    let all = Vec::from_iter(outputs);
    let located = all.iter().filter(|&&id| number(id, LayoutKey::Location) == Some(0));
    let unlocated = || all.iter().find(|&&id| number(id, LayoutKey::Location).is_none());
    located.max_by_key(|&&id| number(id, LayoutKey::Component)).or_else(unlocated).copied()
}

/// `color` as a `vec4`. The channels that it lacks are 0, and the alpha 1.
///
/// # Errors
/// If it is no scalar or vector.
pub fn pad_color(shader: &mut Shader, color: Subtree) -> Result<Subtree> {
    let text = match shader.ty(color.id()).rows() {
        1 => "vec4($color, 0.0, 0.0, 1.0)",
        2 => "vec4($color, 0.0, 1.0)",
        3 => "vec4($color, 1.0)",
        _ => return Ok(color),
    };
    expression!(shader, text, color)
}
