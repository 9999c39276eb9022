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
    let is_narrow = |shader: &Shader, ty: Type, precision: Precision| {
        matches!(precision, Precision::Low | Precision::Medium)
            && shader.types.innermost(ty).is_integer()
    };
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
        let narrow: Vec<bool> =
            shader[id].fields.iter().map(|it| is_narrow(shader, it.ty, it.precision)).collect();
        shader.types.edit_struct(id, |definition| {
            definition
                .fields
                .iter_mut()
                .zip(narrow)
                .filter(|it| it.1)
                .for_each(|(it, _)| it.precision = Precision::High);
        });
    }
    let nodes = [Kind::Symbol, Kind::Field, Kind::Call]
        .into_iter()
        .flat_map(|kind| shader.find_including_detached(kind));
    let stale = nodes.filter(|&it| {
        is_narrow(shader, shader.ty(it), shader.precision(it)) && shader.is_attached(it)
    });
    shader.retype(Vec::from_iter(stale))
}
