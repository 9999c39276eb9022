//! FXC loses a store to an element of an array in a `switch`, if an earlier case leaves that
//! element alone. It does not where it is told to make the `switch` a chain of branches.
//!
//! `switch (x) { case 0: break; case 1: a[0] = 5.0; }` becomes `[[dont_flatten]] switch (x) ...`

use crate::diagnostic::Result;
use crate::tree::{Hint, HintKind, Holds, Kind, Shader, VariableId};
use crate::tree_util::{is_written, uses_where, whole_selection};

/// Gives the hint to each `switch`, if the shader stores to an array anywhere.
pub fn branch_switches(shader: &mut Shader) -> Result<()> {
    let holds_array = |id: VariableId| shader.types.holds(shader[id].ty).contains(Holds::ARRAY);
    let mut uses = uses_where(shader, holds_array).into_iter();
    if !uses.any(|(node, _)| is_written(shader, whole_selection(shader, node))) {
        return Ok(());
    }
    for switch in shader.find(Kind::Switch) {
        shader.add_hint(switch, Hint { kind: HintKind::DontFlatten, number: 0 });
    }
    Ok(())
}
