//! Mesa on AMD leaves garbage in the components of a render target that the output lacks.
//!
//! `out vec2 c;` becomes a global, and at exit `wide = vec4(c, 0, 0);` for an output of the same
//! name.

use crate::diagnostic::Result;
use crate::dialect::Stage;
use crate::tree::{LayoutKey, Shader, Storage, Subtree, VariableId};
use crate::tree_util::{expression, globals_of, run_at_end_of_main, stand_in_for, zero};

/// Widens each narrow fragment output. Outputs that share a location by `component` have no room,
/// and stay.
///
/// # Errors
/// If the shader has no `main`, or that takes too much code.
pub fn widen_outputs(shader: &mut Shader) -> Result<()> {
    if shader.stage() != Stage::Fragment {
        return Ok(());
    }
    let outputs: Vec<VariableId> = globals_of(shader, Storage::Out).collect();
    if outputs.iter().any(|&output| shader[output].layout.has(LayoutKey::Component)) {
        return Ok(());
    }
    let mut stores = Vec::new();
    for output in outputs {
        if shader.types.innermost(shader[output].ty).rows() < 4 {
            widen(shader, output, &mut stores)?;
        }
    }
    run_at_end_of_main(shader, stores)
}

/// Makes `own` private, and appends the `stores` that copy it to a new output of four components.
fn widen(shader: &mut Shader, own: VariableId, stores: &mut Vec<Subtree>) -> Result<()> {
    let ty = shader[own].ty;
    let element = shader.types.innermost(ty);
    let wide = stand_in_for(shader, own)?;
    shader[wide].ty = shader.types.with_innermost(ty, element.resized(4));
    let text =
        if ty.is_array() { "$wide[$i] = $T($own[$i], $rest)" } else { "$wide = $T($own, $rest)" };
    let count = shader.types.components(ty) / u64::from(element.rows());
    for i in 0..count as i32 {
        shader.check_growth("widening this output takes too much code")?;
        let rest = zero(shader, element.resized(4 - element.rows()))?;
        stores.push(expression!(shader, text, wide, own, i, rest, T = element.resized(4))?);
    }
    Ok(())
}
