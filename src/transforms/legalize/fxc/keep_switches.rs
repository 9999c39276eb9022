//! Where FXC flattens a `switch`, it loses stores to an element that an earlier case leaves alone.
//!
//! `switch (x) { case 0: break; case 1: a[0] = 5.0; }` becomes `[[dont_flatten]] switch (x) ...`

use crate::diagnostic::Result;
use crate::tree::{Hint, HintKind, Kind, Shader};

/// Gives the hint to each `switch`.
pub fn keep_switches(shader: &mut Shader) -> Result<()> {
    for switch in shader.find(Kind::Switch) {
        shader.add_hint(switch, Hint { kind: HintKind::DontFlatten, number: 0 });
    }
    Ok(())
}
