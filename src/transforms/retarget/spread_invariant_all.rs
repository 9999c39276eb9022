//! Replaces `#pragma STDGL invariant(all)` with `invariant` on each variable that it applies to.
//!
//! ESSL 1.00's linker compares invariance, and drivers disagree on whether the pragma counts. Later
//! versions do not allow it in a fragment shader.

use crate::dialect::{Stage, Version};
use crate::tree::{Qualifiers, Shader, Storage};

/// Spreads the pragma, if it is there and `version` cannot be trusted with it.
pub fn spread_invariant_all(shader: &mut Shader, version: Version) {
    let is_fragment = shader.stage() == Stage::Fragment;
    let is_compared = shader.dialect.version == Version::es(100);
    if !shader.properties.invariant_all
        || !(is_compared || is_fragment && version.at_least(300, 130))
    {
        return;
    }
    shader.properties.invariant_all = false;
    for id in shader.variable_ids() {
        let variable = &mut shader[id];
        let is_varying_input = is_fragment
            && is_compared
            && variable.storage == Storage::In
            && variable.builtin.is_none();
        if variable.storage == Storage::Out || is_varying_input {
            variable.qualifiers |= Qualifiers::INVARIANT;
        }
    }
}
