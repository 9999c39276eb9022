//! OpenGL up to 4.1, and AMD's drivers, link only if `invariant` and `centroid` match across
//! stages. ESSL 3.00 lets them differ.
//!
//! `invariant centroid out vec4 v;` becomes `out vec4 v;`. All stages of a program need this, or
//! none.

use crate::tree::{BuiltinVariable, Qualifiers, Shader, Storage};

/// Drops both from the varyings of ESSL 3.00 and later. `gl_Position` stays invariant, since no
/// input repeats it.
pub fn strip_invariant_centroid(shader: &mut Shader) {
    let version = shader.dialect.version;
    let stage = shader.stage();
    if !version.is_es() || version.number < 300 {
        return;
    }
    let stripped = Qualifiers::INVARIANT | Qualifiers::CENTROID;
    for variable in shader.variable_ids() {
        let storage = shader[variable].storage;
        let is_varying =
            storage == Storage::In || (storage == Storage::Out && stage.is_pre_rasterization());
        if is_varying && shader[variable].builtin.is_none() {
            shader[variable].qualifiers -= stripped;
            if let Some(block) = shader.types.block(shader[variable].ty) {
                shader.types.edit_struct(block, |block| {
                    for field in &mut block.fields {
                        field.qualifiers -= stripped;
                    }
                });
            }
        }
    }
    if std::mem::take(&mut shader.properties.invariant_all)
        && let Some(position) = shader.find_builtin(BuiltinVariable::Position)
    {
        shader[position].qualifiers |= Qualifiers::INVARIANT;
    }
}
