//! Qualcomm's driver does not give a lone fragment output location 0 by itself.
//!
//! `out vec4 c;` becomes `layout(location = 0) out vec4 c;`

use crate::dialect::Stage;
use crate::tree::{LayoutKey, Shader, Storage, VariableId};
use crate::tree_util::globals_of;

/// States the location of a fragment shader's only output. Where there are several, the host may be
/// placing them.
pub fn explicit_output_location(shader: &mut Shader) {
    if shader.stage() != Stage::Fragment {
        return;
    }
    let mut outputs: Vec<VariableId> = globals_of(shader, Storage::Out).collect();
    outputs.extend(globals_of(shader, Storage::InOut));
    if let [output] = outputs[..]
        && !shader[output].layout.has(LayoutKey::Location)
        && !shader[output].layout.has(LayoutKey::Yuv)
    {
        shader[output].layout.set(LayoutKey::Location, 0);
    }
}
