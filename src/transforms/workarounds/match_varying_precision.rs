//! The Vulkan drivers of PowerVR and Samsung pass garbage if a varying has 16 bits in one stage and
//! 32 in the next.
//!
//! With `out highp vec2 v;` in the vertex shader, `in mediump vec2 v;` becomes `in highp vec2 v;`

use crate::diagnostic::Result;
use crate::interface::connected_varyings;
use crate::transforms::normalize::{StageVariable, raise_precisions};
use crate::tree::{Precision, Shader};
use crate::tree_util::update_precisions;

/// Gives both ends of each varying, and of each of its members, the higher of their precisions.
pub fn match_varying_precision(shaders: &mut [Shader]) -> Result<()> {
    let mut pairs = Vec::new();
    for consumer in 1..shaders.len() {
        let producer = consumer - 1;
        for [output, input] in connected_varyings(shaders, producer) {
            pairs.push([StageVariable::new(producer, output), StageVariable::new(consumer, input)]);
        }
    }
    // Vulkan has 32 bits in every stage, whatever the source's version promises.
    let is_changed = raise_precisions(shaders, &pairs, |_, _| Precision::High);
    for (shader, is_changed) in shaders.iter_mut().zip(is_changed) {
        if is_changed {
            update_precisions(shader)?;
        }
    }
    Ok(())
}
