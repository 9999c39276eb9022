//! Stores the loose uniforms that need no more as floats of 16 bits, which halves what the host
//! uploads and a phone's GPU loads.
//!
//! `uniform mediump vec4 tint;` becomes `uniform f16vec4 tint;`, and each use `vec4(tint)`.
//! Reflection reports the new type. Arrays and matrices stay, since std140 would pad them back.

use hashbrown::HashSet;

use crate::diagnostic::{Report, Result};
use crate::tree::{Precision, Scalar, Shader, Storage, Variable, VariableId};
use crate::tree_util::{globals_of, uses_where};

/// Narrows the `lowp` and `mediump` scalars and vectors of `float` in ESSL, alike in each stage.
pub fn half_uniforms(shaders: &mut [Shader]) -> Result<(), Report> {
    let mut wide = HashSet::new();
    for shader in &*shaders {
        for id in globals_of(shader, Storage::Uniform).filter(|&id| !fits_half(shader, id)) {
            wide.insert(shader[shader[id].name].to_owned());
        }
    }
    for shader in shaders {
        narrow(shader, &wide).map_err(|error| shader.report(error))?;
    }
    Ok(())
}

fn fits_half(shader: &Shader, uniform: VariableId) -> bool {
    let Variable { ty, precision, .. } = shader[uniform];
    shader.dialect.version.is_es()
        && matches!(precision, Precision::Low | Precision::Medium)
        && ty.scalar() == Some(Scalar::Float)
        && !ty.is_matrix()
}

fn narrow(shader: &mut Shader, wide: &HashSet<String>) -> Result<()> {
    let mut uniforms = Vec::from_iter(globals_of(shader, Storage::Uniform));
    uniforms.retain(|&id| !wide.contains(&shader[shader[id].name]));
    uniforms.sort_unstable();
    for &id in &uniforms {
        shader[id].ty = shader[id].ty.with_scalar(Scalar::Float16);
        shader[id].precision = Precision::None;
    }
    for (node, id) in uses_where(shader, |id| uniforms.binary_search(&id).is_ok()) {
        let stored = shader.name(id);
        let widened = shader.construct(shader.ty(node), stored)?;
        shader.replace(node, widened);
    }
    Ok(())
}
