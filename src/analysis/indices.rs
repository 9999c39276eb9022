//! Proofs that an index is in range.

use super::facts::analyze_only;
use super::lattice::{Interval, Lattice};
use super::ranges::{Ranges, least_range};
use crate::tree::{
    BinaryOp, Kind, Length, NodeId, Op, Scalar, Shader, Storage, Type, VariableId, counted_loop,
};
use crate::tree_util::is_written;

/// Keeps only those of `indexings`, which are [`Op::Index`] nodes, that may be out of range.
pub fn retain_unproved_indices(shader: &Shader, indexings: &mut Vec<NodeId>) {
    if !indexings.is_empty() {
        drop_plainly_counted(shader, indexings);
    }
    if indexings.is_empty() {
        return;
    }
    let indices: Vec<NodeId> = indexings.iter().map(|&node| shader.children(node)[1]).collect();
    let ranges = Ranges::of_integers(shader);
    let Some((facts, _)) = analyze_only(shader, &ranges, &counters(shader), &indices) else {
        return;
    };
    indexings.retain(|&node| {
        let [base, index] = shader.operands(node);
        let Some(length) = fixed_length(shader, base) else { return true };
        let Some([range]) = facts.of(index) else { return true };
        !range.is_subseteq(&Interval::new(0.0, f64::from(length) - 1.0))
    });
}

fn fixed_length(shader: &Shader, base: NodeId) -> Option<u32> {
    match shader.types.element(shader.ty(base))? {
        (_, Length::Fixed(length)) => Some(length),
        _ => None,
    }
}

/// Spares most shaders the analysis: drops each `a[i]` in a `for (int i = 0; i < 4; ++i)` that
/// stays within `a`.
fn drop_plainly_counted(shader: &Shader, indexings: &mut Vec<NodeId>) {
    let mut write_counts = vec![0_u8; shader.variable_ids().len()];
    for node in shader.find_including_detached(Kind::Symbol) {
        if shader.ty(node) == Type::INT
            && is_written(shader, node)
            && let Some(variable) = shader.symbol(node)
        {
            let count = &mut write_counts[variable.index()];
            *count = count.saturating_add(1);
        }
    }
    indexings.retain(|&node| {
        let [base, index] = shader.operands(node);
        let Some(length) = fixed_length(shader, base) else { return true };
        loop_bound(shader, index, &write_counts).is_none_or(|bound| bound > length.into())
    });
}

/// The bound that `index` stays below, if it is the counter of a loop that counts up by one, from
/// zero or more.
fn loop_bound(shader: &Shader, index: NodeId, write_counts: &[u8]) -> Option<i64> {
    let variable = shader.symbol(index)?;
    // The loop's step must be the only write.
    if write_counts[variable.index()] != 1 {
        return None;
    }
    for ancestor in shader.ancestors(index) {
        if matches!(shader.op(ancestor), Op::Loop(_))
            && let Ok(counted) = counted_loop(shader, shader.operands(ancestor))
            && counted.index == variable
        {
            let first = shader.integer(counted.first)?;
            let bound = shader.integer(counted.bound)?;
            let counts_up = counted.comparison == BinaryOp::Less
                && counted.direction == BinaryOp::Add
                && counted.step.is_none();
            let largest = least_range(shader, Scalar::Int, shader[variable].precision).high();
            let is_in_range = (0..=bound).contains(&first) && bound as f64 <= largest;
            return (counts_up && is_in_range).then_some(bound);
        }
    }
    None
}

/// The integers that a proof may rest on. Drivers disagree on the order within an expression, so
/// those that are written in the middle of one are left out.
fn counters(shader: &Shader) -> Vec<VariableId> {
    let is_counter = |id: VariableId| {
        matches!(shader[id].ty, Type::INT | Type::UINT)
            && !matches!(shader[id].storage, Storage::Global | Storage::Out)
    };
    let is_statement = |node: NodeId| {
        shader.parent(node).is_some_and(|owner| matches!(shader.op(owner), Op::Loop(_) | Op::Block))
    };
    let mut excluded = Vec::new();
    for node in shader.find_including_detached(Kind::Symbol) {
        if let Some(variable) = shader.symbol(node)
            && is_counter(variable)
            && is_written(shader, node)
            && !shader.parent(node).is_some_and(is_statement)
        {
            excluded.push(variable);
        }
    }
    excluded.sort_unstable();
    let mut counters = Vec::new();
    for id in shader.variable_ids() {
        if is_counter(id) && excluded.binary_search(&id).is_err() {
            counters.push(id);
        }
    }
    counters
}
