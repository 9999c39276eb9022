//! Replaces `#pragma STDGL invariant(all)` with `invariant` on each variable that it applies to.
//!
//! ESSL 1.00's linker compares invariance, and drivers disagree on whether the pragma counts. Later
//! versions do not allow it in a fragment shader.

use crate::dialect::{Stage, Version};
use crate::tree::{Qualifiers, Shader, Storage};

/// Spreads the pragma, if it is there and `version` cannot be trusted with it.
pub fn spread_invariant_all(shader: &mut Shader, version: Version) {
    let is_fragment = shader.stage() == Stage::Fragment;
    let is_essl_100 = shader.dialect.version == Version::es(100);
    let is_pragma_illegal = is_fragment && version.at_least(300, 130);
    if !shader.properties.invariant_all || !(is_essl_100 || is_pragma_illegal) {
        return;
    }
    shader.properties.invariant_all = false;
    // ESSL 1.00's fragment shader must repeat what the vertex shader says of a varying.
    let applies_to_inputs = is_fragment && is_essl_100;
    for id in shader.variable_ids() {
        let variable = &mut shader[id];
        let is_declared_input = variable.storage == Storage::In && variable.builtin.is_none();
        if variable.storage == Storage::Out || applies_to_inputs && is_declared_input {
            variable.qualifiers |= Qualifiers::INVARIANT;
        }
    }
}
