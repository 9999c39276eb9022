//! Removes the varyings that the next stage never reads, with the code that computes them.

use super::drop_dead_stores;
use crate::diagnostic::{Report, Result};
use crate::dialect::Stage;
use crate::interface::{connected_varyings, is_captured};

use crate::tree::{Shader, Storage, VariableId};
use crate::tree_util::{drop_globals, globals_of, make_private, unnamed_variables};

/// Goes from the last of `shaders` to the first. Blocks stay, and so does what transform feedback
/// captures: the varyings that have an `xfb_offset`, or are among `captured`.
pub fn drop_unread_varyings(shaders: &mut [Shader], captured: &[String]) -> Result<(), Report> {
    for producer in (0..shaders.len().saturating_sub(1)).rev() {
        let pairs = connected_varyings(shaders, producer);
        let [writer, reader] =
            shaders.get_disjoint_mut([producer, producer + 1]).expect("both exist");
        let is_unnamed = unnamed_variables(reader, |_| true);

        // What is matched by components or members may read any output that has a location.
        let mut is_paired = vec![false; is_unnamed.len()];
        pairs.iter().for_each(|[_, input]| is_paired[input.index()] = true);
        let has_stray = globals_of(reader, Storage::In)
            .any(|id| !is_unnamed[id.index()] && !is_paired[id.index()]);
        // The invocations of a tessellation control shader read each other's outputs.
        if has_stray || writer.stage() == Stage::TessControl {
            continue;
        }
        let mut stays =
            Vec::from_iter(writer.variable_ids().map(|id| !can_go(writer, id, captured)));
        pairs.iter().for_each(|[output, input]| {
            stays[output.index()] |=
                !is_unnamed[input.index()] || reader.types.block(reader[*input].ty).is_some()
        });
        let mut goes = vec![false; is_unnamed.len()];
        pairs.iter().for_each(|[output, input]| goes[input.index()] = !stays[output.index()]);
        drop_globals(reader, |_, id| goes[id.index()]);
        if stays.contains(&false) {
            writer
                .variable_ids()
                .filter(|id| !stays[id.index()])
                .for_each(|id| make_private(writer, id));
            drop_dead_stores(writer).map_err(|error| writer.report(error))?;
        }
    }
    Ok(())
}

fn can_go(shader: &Shader, id: VariableId, captured: &[String]) -> bool {
    let variable = &shader[id];
    variable.storage == Storage::Out
        && variable.builtin.is_none()
        && shader.types.block(variable.ty).is_none()
        && !is_captured(shader, variable, captured)
}
