//! Mesa on AMD leaves garbage in the components of a render target that the output lacks.
//!
//! `out vec2 c;` becomes a global, and at exit `wide = vec4(c, 0, 0);` for an output of the same
//! name.

use crate::diagnostic::Result;
use crate::dialect::Stage;
use crate::tree::{LayoutKey, Shader, Storage, VariableId};
use crate::tree_util::{expression, globals_of, run_at_end_of_main, stand_in_for, zero};

/// Widens each narrow fragment output. Outputs that share a location by `component` have no room,
/// and stay.
///
/// # Errors
/// If the shader has no `main`.
pub fn widen_outputs(shader: &mut Shader) -> Result<()> {
    let outputs = || globals_of(shader, Storage::Out);
    if shader.stage() != Stage::Fragment
        || outputs().any(|it| shader[it].layout.has(LayoutKey::Component))
    {
        return Ok(());
    }
    let narrow: Vec<VariableId> =
        outputs().filter(|&it| shader.types.innermost(shader[it].ty).rows() < 4).collect();
    let mut stores = Vec::new();
    for own in narrow {
        let ty = shader[own].ty;
        let wide = stand_in_for(shader, own)?;
        let element = shader.types.innermost(ty);
        shader[wide].ty = shader.types.with_innermost(ty, element.resized(4));
        let text = if ty.is_array() {
            "$wide[$i] = $T($own[$i], $rest)"
        } else {
            "$wide = $T($own, $rest)"
        };
        for i in 0..(shader.types.components(ty) / u64::from(element.rows())) as i32 {
            let rest = zero(shader, element.resized(4 - element.rows()))?;
            stores.push(expression!(shader, text, wide, own, i, rest, T = element.resized(4))?);
        }
    }
    run_at_end_of_main(shader, stores)
}
