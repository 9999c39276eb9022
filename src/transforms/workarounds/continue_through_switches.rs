//! On Mesa, a `continue` inside two `switch`es runs the outer `switch` again.
//!
//! `switch (j) { case 0: continue; }`, in a `switch`, becomes
//! `switch (j) { case 0: t = true; break; } if (t) continue;`

use std::cmp::Reverse;

use crate::diagnostic::Result;
use crate::tree::{Kind, NodeId, Op, Shader};
use crate::tree_util::{block, defer_continues};

/// Leaves each inner `switch` by a `break` first.
pub fn continue_through_switches(shader: &mut Shader) -> Result<()> {
    let mut switches = Vec::new();
    for switch in shader.find(Kind::Switch) {
        if is_directly_in_switch(shader, switch) {
            switches.push((Reverse(shader.ancestors(switch).count()), switch));
        }
    }
    // The deepest go first, since each leaves a `continue` for the next to deal with.
    tiny_sort::unstable::sort(&mut switches);
    for (_, switch) in switches {
        let [_, body] = shader.operands(switch);
        let mut statements = Vec::new();
        let Some(afterwards) = defer_continues(shader, body, &mut statements)? else { continue };
        shader.wrap(switch, |shader, switch| {
            statements.extend([switch, afterwards]);
            block(shader, statements)
        })?;
    }
    Ok(())
}

/// Whether `node` is in a `switch`, with no loop between them.
fn is_directly_in_switch(shader: &Shader, node: NodeId) -> bool {
    let mut around = shader.ancestors(node).map(|ancestor| shader.op(ancestor));
    around.find(|op| matches!(op, Op::Switch | Op::Loop(_))) == Some(Op::Switch)
}
