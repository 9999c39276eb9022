//! On Mesa, a `continue` inside two `switch`es runs the outer `switch` again.
//!
//! `switch (j) { case 0: continue; }`, in a `switch`, becomes
//! `switch (j) { case 0: t = true; break; } if (t) continue;`

use crate::diagnostic::Result;
use crate::tree::{Kind, NodeId, Op, Shader};
use crate::tree_util::break_before_continuing;

/// Leaves each inner `switch` by a `break` first.
pub fn continue_through_switches(shader: &mut Shader) -> Result<()> {
    let switches = shader.find_where(Kind::Switch, |it| is_directly_in_switch(shader, it));
    break_before_continuing(shader, switches)
}

/// Whether `node` is in a `switch`, with no loop between them.
fn is_directly_in_switch(shader: &Shader, node: NodeId) -> bool {
    let mut around = shader.ancestors(node).map(|ancestor| shader.op(ancestor));
    around.find(|op| matches!(op, Op::Switch | Op::Loop(_))) == Some(Op::Switch)
}
