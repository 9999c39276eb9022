//! Keeps a discarded invocation out of the loops that might not end for it.
//!
//! `if (step <= 0.0) discard; while (t < 1.0) t += step;` becomes
//! `if (step <= 0.0) { discarded = true; discard; } while (t < 1.0) { if (discarded) break; ... }`
//!
//! Outside GLSL, the invocation runs on for the derivatives of its neighbours. It still does, as
//! far as it safely can.

use hashbrown::HashMap;

use super::{find_rare, replace_statements};
use crate::diagnostic::Result;
use crate::tree::{
    BinaryOp, CallGraph, FunctionId, Jump, Kind, NodeId, Op, Precision, Shader, Storage, Type,
    Variable, find_main,
};
use crate::tree_util::{
    Writers, all_writers, boolean, declare_global, deep_copy, expression, is_written, statement,
};

/// Adds the flag and its tests, if a loop needs them.
pub fn leave_loops_after_discard(shader: &mut Shader) -> Result<()> {
    let jumps = [Jump::Discard, Jump::TerminateInvocation];
    if !jumps.iter().any(|&jump| shader.may_contain(jump)) || !shader.may_contain(Kind::Loop) {
        return Ok(());
    }
    let discards = find_rare(shader, jumps, |_| true);
    let mut loops = loops_after(shader, &discards);
    loops.retain(|&node| !always_ends(shader, node));
    if loops.is_empty() {
        return Ok(());
    }
    let name = shader.names.intern("discarded");
    let flag = Variable::internal(name, Type::BOOL, Precision::None, Storage::Global);
    let unset = boolean(shader, false);
    let flag = declare_global(shader, flag, Some(unset))?;
    let mut replacements = HashMap::new();
    for discard in discards {
        let set = expression!(shader, "$flag = true", flag)?;
        replacements.insert(discard, vec![set, deep_copy(shader, discard)]);
    }
    replace_statements(shader, replacements);
    for node in loops {
        let [_, _, _, body] = shader.operands(node);
        let test = statement!(shader, "if ($flag) break;", flag)?;
        shader.splice(body, 0..0, [test]);
    }
    Ok(())
}

/// The loops that the statements of `main` reach, from the first that may discard on.
fn loops_after(shader: &Shader, discards: &[NodeId]) -> Vec<NodeId> {
    let Some((main, body)) = find_main(shader) else { return Vec::new() };
    let calls = CallGraph::new(shader);
    let mut may_discard = vec![false; shader.function_ids().len()];
    for function in discards.iter().filter_map(|&discard| shader.enclosing_function(discard)) {
        may_discard[function.index()] = true;
    }
    for function in calls.callees_first().unwrap_or_default() {
        may_discard[function.index()] |=
            calls.callees(function).any(|(it, _)| may_discard[it.index()]);
    }
    let position_in_main = |node: NodeId| {
        let mut path = [node].into_iter().chain(shader.ancestors(node));
        path.find(|&it| shader.parent(it) == Some(body)).map(|it| shader.position(it))
    };
    let calls_that_discard = calls.callees(main).filter(|(callee, _)| may_discard[callee.index()]);
    let sources = discards.iter().copied().chain(calls_that_discard.map(|(_, call)| call));
    let Some(first) = sources.filter_map(position_in_main).min() else { return Vec::new() };

    let is_late = |node: NodeId| position_in_main(node).is_some_and(|position| position >= first);
    let late_calls = calls.callees(main).filter(|&(_, call)| is_late(call));
    let is_reached = calls.reachable(late_calls.map(|(callee, _)| callee));
    let is_in_late_function = |function: FunctionId| is_reached[function.index()];
    shader.find_where(Kind::Loop, |node| {
        is_late(node) || shader.enclosing_function(node).is_some_and(is_in_late_function)
    })
}

/// Whether `node` counts an integer up to a bound that is the same for every invocation.
fn always_ends(shader: &Shader, node: NodeId) -> bool {
    let [start, condition, step, body] = shader.operands(node);
    let (Op::Declaration(index), &[first]) = (shader.op(start), shader.children(start)) else {
        return false;
    };
    let (Op::Binary(BinaryOp::Less | BinaryOp::LessEqual), &[compared, bound]) =
        (shader.op(condition), shader.children(condition))
    else {
        return false;
    };
    let is_index = |node: NodeId| shader.symbol(node) == Some(index);
    let is_same_for_all = |value: NodeId| {
        all_writers(shader, value) == Writers::Nobody
            && shader.descendants(value).all(|part| match shader.op(part) {
                Op::Symbol(id) => {
                    shader[id].storage == Storage::Uniform || shader.constant(part).is_some()
                }
                op => !matches!(op, Op::Call(_)),
            })
    };
    let counts_up = matches!(shader.op(step), Op::Unary(op) if op.step() == Some(BinaryOp::Add))
        && is_index(shader.children(step)[0]);
    shader[index].ty.is_integer()
        && counts_up
        && is_index(compared)
        && is_same_for_all(first)
        && is_same_for_all(bound)
        && !shader.descendants(body).any(|part| is_index(part) && is_written(shader, part))
}
