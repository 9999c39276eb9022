//! On Intel's Skylake, older drivers for Direct3D and macOS fold `isnan` to `false`.
//!
//! `isnan(x)` becomes `x != x || !(x > 0.0) && !(x < 0.0) && x != 0.0`. Those drivers fold the
//! first test to `false` too, and Mesa the rest.

use crate::diagnostic::Result;
use crate::tree::{Builtin, Shader};
use crate::tree_util::{find_computed, outline_by_component};

/// Replaces each `isnan`.
pub fn isnan_by_compare(shader: &mut Shader) -> Result<()> {
    let calls = find_computed(shader, Builtin::Isnan, |_| true);
    let text = "$x != $x || !($x > 0.0) && !($x < 0.0) && $x != 0.0";
    outline_by_component(shader, calls, "isnan", &["x"], text)
}
