//! Makes the stages of a program agree on what their sources leave open in a uniform.
//!
//! - `uniform float a[];` becomes `uniform float a[4];` if some stage indexes it with 3 (GLSL 4.60,
//!   4.1.9).
//! - `uniform mediump float k;` becomes `uniform highp float k;` if another stage declares that.
//!   Linking may have let the pair through, but a driver may reject it.

use hashbrown::HashMap;

use super::{StageVariable, raise_precisions};
use crate::diagnostic::{Report, Result};
use crate::dialect::Api;
use crate::interface::interface_name;
use crate::tree::{Kind, Length, Precision, Shader, StaticUse, Storage, Variable};
use crate::tree_util::globals_of;
use crate::tree_util::update_precisions;

/// Lengthens each uniform array that only its indices have sized to the length that it has in
/// another stage.
pub fn match_uniform_sizes(shaders: &mut [Shader]) -> Result<(), Report> {
    let has_open_size = |shader: &Shader| {
        !shader.dialect.version.is_es() && shader.globals().any(|(id, _)| is_open(&shader[id]))
    };
    if shaders.len() < 2 || !shaders.iter().any(has_open_size) {
        return Ok(());
    }
    let pairs = shared_uniforms(shaders);
    let mut is_changed = vec![false; shaders.len()];
    // The greatest length travels down the pipeline, and then back.
    for &[earlier, later] in &pairs {
        is_changed[later.stage] |= lengthen(shaders, earlier, later);
    }
    for &[earlier, later] in pairs.iter().rev() {
        is_changed[earlier.stage] |= lengthen(shaders, later, earlier);
    }
    for (shader, is_changed) in shaders.iter_mut().zip(is_changed) {
        if is_changed {
            let stale = shader.find_any(&[Kind::Symbol.into(), Kind::Field.into()]);
            shader.retype(stale).map_err(|error| shader.report(error))?;
        }
    }
    Ok(())
}

/// Gives each uniform, and each member of one, the highest precision that a stage gives it. The
/// program has linked.
pub fn match_uniform_precisions(shaders: &mut [Shader]) -> Result<(), Report> {
    let pairs = shared_uniforms(shaders);
    if pairs.is_empty() {
        return Ok(());
    }
    // A fragment shader of ESSL 1.00 may lack `highp`.
    let ceiling = |shader: &Shader, ty| shader.highest_precision(ty).or(Precision::High);
    let is_changed = raise_precisions(shaders, &pairs, ceiling);
    for (shader, is_changed) in shaders.iter_mut().zip(is_changed) {
        if is_changed {
            update_precisions(shader).map_err(|error| shader.report(error))?;
        }
    }
    Ok(())
}

/// Each uniform that an earlier stage declares too, as `[earlier, later]`.
fn shared_uniforms(shaders: &[Shader]) -> Vec<[StageVariable; 2]> {
    if shaders.len() < 2 {
        return Vec::new();
    }
    let mut latest = HashMap::new();
    let mut pairs = Vec::new();
    for (stage, shader) in shaders.iter().enumerate() {
        if shader.dialect.api != Api::OpenGl {
            continue;
        }
        for id in globals_of(shader, Storage::Uniform) {
            let variable = &shader[id];
            let name = &shader[interface_name(shader, variable)];
            let is_block = shader.types.block(variable.ty).is_some();
            let later = StageVariable::new(stage, id);
            if let Some(earlier) = latest.insert((name, variable.namespace, is_block), later) {
                pairs.push([earlier, later]);
            }
        }
    }
    pairs
}

fn is_open(variable: &Variable) -> bool {
    variable.static_use.contains(StaticUse::SIZED_BY_INDICES)
}

/// Gives `to` the length of `from` if that is greater, and returns whether it has.
fn lengthen(shaders: &mut [Shader], from: StageVariable, to: StageVariable) -> bool {
    let array = |it: StageVariable| it.shader(shaders).types.as_array(it.get(shaders).ty);
    let Some((_, Length::Fixed(wanted))) = array(from) else { return false };
    let Some((element, Length::Fixed(own))) = array(to) else { return false };
    if own >= wanted || !is_open(to.get(shaders)) {
        return false;
    }
    let shader = &mut shaders[to.stage];
    shader[to.id].ty = shader.types.array(element, Length::Fixed(wanted));
    true
}
