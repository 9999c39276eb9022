//! What is legal HLSL, but FXC, the compiler for shader model 5, rejects or gets wrong.

use super::find_rare;
use crate::diagnostic::Result;
use crate::tree::{BinaryOp, Kind, NodeId, Op, Shader, Storage};
use crate::tree_util::{
    Choice, block, choose_elements, defer_continues, has_side_effects, is_written,
};

/// FXC evaluates both operands of `&&` and `||`.
///
/// `a && f()` becomes `t = a; if (t) t = f();`, once the sequences are flattened.
pub fn unfold_short_circuits(shader: &mut Shader) -> Result<()> {
    let has_effect =
        |node| shader.children(node).get(1).is_some_and(|&it| has_side_effects(shader, it));
    for node in find_rare(shader, [BinaryOp::And, BinaryOp::Or], has_effect) {
        let [_, right] = shader.operands(node);
        shader.wrap(right, |shader, right| shader.build(Op::Sequence, [right]))?;
    }
    Ok(())
}

/// FXC cannot store to a component of a vector, or a column of a matrix, by a computed index.
///
/// `v[i] = x` becomes `switch (i) { case 0: v[0] = x; break; default: v[1] = x; }`.
pub fn choose_stored_components(shader: &mut Shader) -> Result<()> {
    let is_computed_store = |shader: &Shader, node: NodeId| match *shader.children(node) {
        [base, index] => {
            shader.ty(base).is_numeric()
                && shader.constant(index).is_none()
                && is_written(shader, node)
                && shader
                    .root_variable(base)
                    .is_some_and(|id| shader[id].storage != Storage::Buffer)
        }
        _ => false,
    };
    choose_elements(shader, Choice::Switch, |shader| {
        find_rare(shader, [Kind::Index], |node| is_computed_store(shader, node))
    })
}

/// FXC has no `continue` inside a `switch`.
///
/// `switch (x) { case 0: continue; }` becomes `switch (x) { case 0: t = true; break; } if (t) continue;`.
pub fn continue_after_switches(shader: &mut Shader) -> Result<()> {
    // The deepest go first, since each leaves a `continue` for the next to deal with.
    let mut switches = shader.find(Kind::Switch);
    switches.sort_by_cached_key(|&switch| std::cmp::Reverse(shader.ancestors(switch).count()));
    for switch in switches {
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
