//! On Mali-G71, a `mediump int` is inexact beyond ±2048.
//!
//! `mediump int i;` becomes `highp int i;`. Uniforms must match across stages, so all stages need
//! this, or none.

use crate::diagnostic::Result;
use crate::dialect::Limit;
use crate::tree::{Kind, Precision, Shader, Type};

/// Raises the precision of every integer that the shader declares, if all stages have `highp`.
pub fn widen_mediump_int(shader: &mut Shader) -> Result<()> {
    if !shader.dialect.version.is_es() || shader.limits[Limit::FragmentPrecisionHigh] == 0 {
        return Ok(());
    }
    shader.properties.int_precision = Precision::High;
    for id in shader.variable_ids() {
        if is_narrow(shader, shader[id].ty, shader[id].precision) && shader[id].builtin.is_none() {
            shader[id].precision = Precision::High;
        }
    }
    for id in shader.function_ids() {
        if is_narrow(shader, shader[id].result, shader[id].precision) {
            shader[id].precision = Precision::High;
        }
    }
    for id in shader.types.struct_ids() {
        let mut fields = shader[id].fields.clone();
        for field in &mut fields {
            if is_narrow(shader, field.ty, field.precision) {
                field.precision = Precision::High;
            }
        }
        shader.types.edit_struct(id, |definition| definition.fields = fields);
    }
    let mut stale = shader.find_any(&[Kind::Symbol.into(), Kind::Field.into(), Kind::Call.into()]);
    stale.retain(|&node| is_narrow(shader, shader.ty(node), shader.precision(node)));
    shader.retype(stale)
}

fn is_narrow(shader: &Shader, ty: Type, precision: Precision) -> bool {
    matches!(precision, Precision::Low | Precision::Medium)
        && shader.types.innermost(ty).is_integer()
}
