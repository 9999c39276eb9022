//! Gives each output the interpolation of the fragment input at its location.
//!
//! In GLSL the fragment shader decides alone, but WebGPU and Direct3D want both stages to say the
//! same.

use hashbrown::HashMap;

use crate::dialect::Stage;
use crate::interface::Layouts;
use crate::tree::{Qualifiers, Shader, Storage};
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
    let mut layouts = Layouts::new(&fragment.types);
    let inputs =
        globals_of(fragment, Storage::In).flat_map(|id| layouts.place(fragment, &fragment[id]));
    let wanted: HashMap<_, _> =
        inputs.map(|it| ((it.location, it.component), it.qualifiers & SAMPLING)).collect();
    for id in Vec::from_iter(globals_of(producer, Storage::Out)) {
        let placed = Layouts::new(&producer.types).place(producer, &producer[id]);
        let sampling = placed.iter().map(|it| {
            wanted.get(&(it.location, it.component)).map_or(it.qualifiers & SAMPLING, |&it| it)
        });
        producer[id].qualifiers -= SAMPLING;
        match producer.types.block(producer[id].ty).filter(|_| !producer[id].ty.is_array()) {
            Some(block) => producer.types.edit_struct(block, |block| {
                for (field, sampling) in block.fields.iter_mut().zip(sampling) {
                    field.qualifiers = (field.qualifiers - SAMPLING) | sampling;
                }
            }),
            None => producer[id].qualifiers.extend(sampling),
        }
    }
}
