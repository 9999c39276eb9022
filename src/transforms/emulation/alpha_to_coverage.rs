//! Emulates `GL_SAMPLE_ALPHA_TO_COVERAGE`, which Metal on some GPUs ignores in a shader that writes
//! the sample mask.
//!
//! At exit, `gl_SampleMask[0] &= (1 << int(alpha * coverageSamples + 0.5)) - 1;`. The uniform holds
//! the target's number of samples, or 0 to leave the mask alone.

use crate::diagnostic::Result;
use crate::tree::{BuiltinVariable, LayoutKey, Shader, Type};
use crate::tree_util::{
    declare_uniform, element, first_color, function, run_at_end_of_main, statement,
};

/// Masks samples by the alpha of the first colour, if that has one and is not of integers.
///
/// # Errors
/// If the shader has no `main`.
pub fn alpha_to_coverage(shader: &mut Shader) -> Result<()> {
    let Some(color) = first_color(shader) else { return Ok(()) };
    let ty = shader.types.innermost(shader[color].ty);
    let first_component = shader[color].layout.get(LayoutKey::Component).unwrap_or(0);
    if !ty.is_float() || first_component + ty.rows() < 4 {
        return Ok(());
    }
    let samples = declare_uniform(shader, "coverageSamples", Type::INT)?;
    let text = "int coverage(float alpha) {
        int count = int(clamp(alpha, 0.0, 1.0) * float($samples) + 0.5);
        int full = -1;
        return $samples == 0 || count >= 32 ? full : ~(full << count);
    }";
    let coverage = function!(shader, text, samples)?;
    let operator = if shader.uses(BuiltinVariable::SampleMask) { "&=" } else { "=" };
    let alpha = ["", ".y", ".z", ".w"][ty.rows() as usize - 1];
    let text = format!("gl_SampleMask[0] {operator} $coverage(float($color{alpha}));");
    let store = statement!(shader, &text, coverage, color = element(shader, color, 0)?)?;
    run_at_end_of_main(shader, store)
}
