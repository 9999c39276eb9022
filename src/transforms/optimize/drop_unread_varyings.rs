//! Removes the varyings that the next stage never reads, with the code that computes them.
//!
//! `out vec2 uv; ... uv = p.xy;` goes if the fragment shader never names `uv`.

use super::drop_dead_stores;
use crate::diagnostic::{Report, Result};
use crate::dialect::Stage;
use crate::interface::{connected_varyings, is_captured};
use crate::tree::{Shader, Storage, VariableId};
use crate::tree_util::{drop_globals, globals_of, make_private, unnamed_variables};

/// Goes from the last of `shaders` to the first. Blocks stay, and so does what transform feedback
/// captures: the varyings that have an `xfb_offset`, or are among `captured`.
pub fn drop_unread_varyings(shaders: &mut [Shader], captured: &[String]) -> Result<(), Report> {
    for position in (0..shaders.len().saturating_sub(1)).rev() {
        let pairs = connected_varyings(shaders, position);
        let [producer, consumer] =
            shaders.get_disjoint_mut([position, position + 1]).expect("both exist");
        drop_between(producer, consumer, &pairs, captured)
            .map_err(|error| producer.report(error))?;
    }
    Ok(())
}

fn drop_between(
    producer: &mut Shader,
    consumer: &mut Shader,
    pairs: &[[VariableId; 2]],
    captured: &[String],
) -> Result<()> {
    let is_unnamed = unnamed_variables(consumer, |_| true);
    // The invocations of a tessellation control shader read each other's outputs.
    if producer.stage() == Stage::TessControl || reads_unpaired(consumer, pairs, &is_unnamed) {
        return Ok(());
    }
    let mut is_output_dropped: Vec<bool> =
        producer.variable_ids().map(|id| is_removable(producer, id, captured)).collect();
    for &[output, input] in pairs {
        if !is_unnamed[input.index()] || consumer.types.block(consumer[input].ty).is_some() {
            is_output_dropped[output.index()] = false;
        }
    }
    let mut is_input_dropped = vec![false; is_unnamed.len()];
    for &[output, input] in pairs {
        is_input_dropped[input.index()] = is_output_dropped[output.index()];
    }
    drop_globals(consumer, |_, id| is_input_dropped[id.index()]);
    if !is_output_dropped.contains(&true) {
        return Ok(());
    }
    for id in producer.variable_ids() {
        if is_output_dropped[id.index()] {
            make_private(producer, id);
        }
    }
    drop_dead_stores(producer)
}

/// Whether `consumer` names an input that is in none of `pairs`. That one is matched by components
/// or members, and may read any output that has a location.
fn reads_unpaired(consumer: &Shader, pairs: &[[VariableId; 2]], is_unnamed: &[bool]) -> bool {
    let mut is_paired = vec![false; is_unnamed.len()];
    for [_, input] in pairs {
        is_paired[input.index()] = true;
    }
    globals_of(consumer, Storage::In).any(|id| !is_unnamed[id.index()] && !is_paired[id.index()])
}

fn is_removable(shader: &Shader, id: VariableId, captured: &[String]) -> bool {
    let variable = &shader[id];
    variable.storage == Storage::Out
        && variable.builtin.is_none()
        && shader.types.block(variable.ty).is_none()
        && !is_captured(shader, variable, captured)
}
