//! FXC unrolls a loop that takes derivatives, and fails if it does not know how far.
//!
//! `while (c) s += texture(t, p);` becomes `[[dont_unroll]] while (c) s += texture(t, p);`

use crate::diagnostic::Result;
use crate::dialect::Stage;
use crate::transforms::legalize::find_rare;
use crate::tree::{CallGraph, Effect, Hint, HintKind, Kind, NodeId, Op, Shader};

/// A loop that counts no further is left for FXC to unroll.
const MOST_UNROLLED: u64 = 32;

/// Gives the hint to each such loop, unless it is short.
pub fn keep_gradient_loops(shader: &mut Shader) -> Result<()> {
    if shader.stage() != Stage::Fragment || !shader.may_contain(Kind::Loop) {
        return Ok(());
    }
    let mut loops = Vec::new();
    for node in nodes_with_derivatives(shader) {
        loops.extend(shader.ancestors(node).filter(|&it| matches!(shader.op(it), Op::Loop(_))));
    }
    loops.sort_unstable();
    loops.dedup();
    for node in loops {
        if shader.constant_trip_count(node).is_none_or(|count| count > MOST_UNROLLED) {
            shader.add_hint(node, Hint { kind: HintKind::DontUnroll, number: 0 });
        }
    }
    Ok(())
}

/// The calls that take derivatives, themselves or in a function that they reach.
fn nodes_with_derivatives(shader: &Shader) -> Vec<NodeId> {
    let builtins = shader.builtins_ever_called().filter(|it| it.effect() == Effect::Derivative);
    let mut nodes = find_rare(shader, builtins, |_| true);
    let mut has_derivatives = vec![false; shader.function_ids().len()];
    for function in nodes.iter().filter_map(|&node| shader.enclosing_function(node)) {
        has_derivatives[function.index()] = true;
    }
    let calls = CallGraph::new(shader);
    for function in calls.callees_first().unwrap_or_default() {
        for (callee, call) in calls.callees(function) {
            if has_derivatives[callee.index()] {
                has_derivatives[function.index()] = true;
                nodes.push(call);
            }
        }
    }
    nodes
}
