//! Gives each output the interpolation of the fragment input at its location.
//!
//! With `flat in vec4 v;` in the fragment shader, `out vec4 v;` becomes `flat out vec4 v;`
//!
//! In GLSL the fragment shader decides alone, but WebGPU and Direct3D want both stages to say the
//! same.

use hashbrown::HashMap;

use crate::dialect::Stage;
use crate::interface::Layouts;
use crate::tree::{Qualifiers, Shader, Storage, VariableId};
use crate::tree_util::globals_of;

const SAMPLING: Qualifiers =
    Qualifiers::INTERPOLATION.union(Qualifiers::CENTROID).union(Qualifiers::SAMPLE);

/// Changes the stage before the fragment shader, if the program has both. Locations have been
/// assigned.
pub fn match_interpolation(shaders: &mut [Shader]) {
    let [.., producer, fragment] = shaders else { return };
    if fragment.stage() != Stage::Fragment {
        return;
    }
    let mut wanted = HashMap::new();
    let mut layouts = Layouts::new(&fragment.types);
    for id in globals_of(fragment, Storage::In) {
        for input in layouts.located_parts(fragment, &fragment[id]) {
            wanted.insert((input.location, input.component), input.qualifiers);
        }
    }
    let outputs: Vec<VariableId> = globals_of(producer, Storage::Out).collect();
    for id in outputs {
        let mut sampling = Vec::new();
        for output in Layouts::new(&producer.types).located_parts(producer, &producer[id]) {
            let input = wanted.get(&(output.location, output.component));
            sampling.push(*input.unwrap_or(&output.qualifiers) & SAMPLING);
        }
        set_sampling(producer, id, sampling);
    }
}

/// `sampling` has an entry for each member if `output` is a single block, and otherwise one.
fn set_sampling(shader: &mut Shader, output: VariableId, sampling: Vec<Qualifiers>) {
    shader[output].qualifiers -= SAMPLING;
    let ty = shader[output].ty;
    match shader.types.block(ty) {
        Some(block) if !ty.is_array() => shader.types.edit_struct(block, |block| {
            for (field, sampling) in block.fields.iter_mut().zip(sampling) {
                field.qualifiers = (field.qualifiers - SAMPLING) | sampling;
            }
        }),
        _ => shader[output].qualifiers.extend(sampling),
    }
}
