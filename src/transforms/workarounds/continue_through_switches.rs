//! On Mesa, a `continue` inside two `switch`es runs the outer `switch` again.
//!
//! `switch (j) { case 0: continue; }`, in a `switch`, becomes
//! `switch (j) { case 0: t = true; break; } if (t) continue;`

use crate::diagnostic::Result;
use crate::tree::{Kind, NodeId, Op, Shader};
use crate::tree_util::{block, defer_continues};

/// Leaves each inner `switch` by a `break` first.
pub fn continue_through_switches(shader: &mut Shader) -> Result<()> {
    let is_nested = |switch: NodeId| {
        let mut around = shader.ancestors(switch).map(|it| shader.op(it));
        around.find(|op| matches!(op, Op::Switch | Op::Loop(_))) == Some(Op::Switch)
    };
    let mut switches = shader.find_where(Kind::Switch, is_nested);
    // An inner one leaves a `continue` for the next to deal with.
    switches.sort_by_cached_key(|&switch| std::cmp::Reverse(shader.ancestors(switch).count()));
    for switch in switches {
        let body = shader.children(switch)[1];
        let mut statements = Vec::new();
        let Some(afterwards) = defer_continues(shader, body, &mut statements)? else { continue };
        shader.wrap(switch, |shader, switch| {
            block(shader, statements.into_iter().chain([switch, afterwards]))
        })?;
    }
    Ok(())
}
