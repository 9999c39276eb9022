//! Qualcomm's driver does not give a lone fragment output location 0 by itself.
//!
//! `out vec4 c;` becomes `layout(location = 0) out vec4 c;`

use crate::dialect::Stage;
use crate::tree::{LayoutKey, Shader, Storage};

/// States the location of a fragment shader's only output. Where there are several, the host may be
/// placing them.
pub fn explicit_output_location(shader: &mut Shader) {
    let outputs = shader
        .globals()
        .filter(|&(it, _)| matches!(shader[it].storage, Storage::Out | Storage::InOut));
    if shader.stage() == Stage::Fragment
        && let [(output, _)] = Vec::from_iter(outputs)[..]
        && !shader[output].layout.has(LayoutKey::Location)
    {
        shader[output].layout.set(LayoutKey::Location, 0);
    }
}
