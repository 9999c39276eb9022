//! Proofs that an index is in range.

use super::facts::analyze_only;
use super::lattice::{Interval, Lattice};
use super::ranges::{Ranges, least_range};
use crate::tree::{
    BinaryOp, Kind, Length, NodeId, Op, Scalar, Shader, Storage, Type, VariableId, counted_loop_to,
};
use crate::tree_util::is_written;

/// Keeps only those of `indexings`, which are [`Op::Index`] nodes, that may be out of range.
pub fn retain_unproved_indices(shader: &Shader, indexings: &mut Vec<NodeId>) {
    if indexings.is_empty() {
        return;
    }
    let uses = IntegerUses::of(shader);
    let mut indices = Vec::new();
    indexings.retain(|&node| {
        let verdict = first_look(shader, node, &uses);
        if verdict == Verdict::Open {
            indices.push(shader.children(node)[1]);
        }
        verdict != Verdict::InRange
    });
    if indices.is_empty() {
        return;
    }
    let counters = counters(shader, &indices);
    let ranges = Ranges::of_integers(shader);
    let Some((facts, _)) = analyze_only(shader, &ranges, &counters, &indices) else {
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

/// What is plain about an index without the analysis.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    InRange,
    /// No proof is tried.
    Unbounded,
    Open,
}

/// What the code does with one `int`.
#[derive(Clone, Copy, Default)]
struct IntegerUses {
    writes: u8,
    /// Whether a comparison other than the condition of a loop has it as an operand.
    is_tested: bool,
}

impl IntegerUses {
    /// Those of each variable.
    fn of(shader: &Shader) -> Vec<Self> {
        let mut all = vec![Self::default(); shader.variable_ids().len()];
        let is_test = |user: NodeId| {
            matches!(shader.op(user), Op::Binary(op) if op.is_ordering() || op.is_equality())
                && shader.parent(user).is_some_and(|it| !matches!(shader.op(it), Op::Loop(_)))
        };
        for node in shader.find_including_detached(Kind::Symbol) {
            if shader.ty(node) == Type::INT
                && let Some(variable) = shader.symbol(node)
            {
                let uses = &mut all[variable.index()];
                uses.writes = uses.writes.saturating_add(is_written(shader, node).into());
                uses.is_tested |= shader.parent(node).is_some_and(is_test);
            }
        }
        all
    }
}

/// Spares most shaders the analysis: judges the `a[i]` in a `for (int i = 0; i < n; ++i)` where `n`
/// is a constant, or comes from the host.
fn first_look(shader: &Shader, indexing: NodeId, uses: &[IntegerUses]) -> Verdict {
    let [base, index] = shader.operands(indexing);
    let Some(length) = fixed_length(shader, base) else { return Verdict::Unbounded };
    // The loop's step must be the only write.
    let counter = shader.symbol(index).filter(|counter| uses[counter.index()].writes == 1);
    let Some(counter) = counter else { return Verdict::Open };
    let mut loops = shader.ancestors(index).filter(|&it| matches!(shader.op(it), Op::Loop(_)));
    let Some((first, bound)) = loops.find_map(|it| counts_up(shader, it, counter)) else {
        return Verdict::Open;
    };
    if let Some(bound) = shader.integer(bound) {
        let largest = least_range(shader, Scalar::Int, shader[counter].precision).high();
        let fits = (0..=bound).contains(&first) && bound as f64 <= largest;
        return if fits && bound <= length.into() { Verdict::InRange } else { Verdict::Open };
    }
    let is_untested = |id: VariableId| !uses[id.index()].is_tested;
    let is_any_number = |id: VariableId| shader[id].storage == Storage::Uniform && is_untested(id);
    let is_unbounded =
        is_untested(counter) && shader.root_variable(bound).is_some_and(is_any_number);
    if is_unbounded { Verdict::Unbounded } else { Verdict::Open }
}

/// The first value and the bound of `counter`, if the loop `node` counts it up by one.
fn counts_up(shader: &Shader, node: NodeId, counter: VariableId) -> Option<(i64, NodeId)> {
    let counted = counted_loop_to(shader, shader.operands(node), |_| true).ok()?;
    let counts_up = counted.index == counter
        && counted.comparison == BinaryOp::Less
        && counted.direction == BinaryOp::Add
        && counted.step.is_none();
    counts_up.then_some((shader.integer(counted.first)?, counted.bound))
}

/// The integers that a proof about `indices` may rest on. Drivers disagree on the order within an
/// expression, so those that are written in the middle of one are left out.
fn counters(shader: &Shader, indices: &[NodeId]) -> Vec<VariableId> {
    let is_counter = |id: VariableId| {
        matches!(shader[id].ty, Type::INT | Type::UINT)
            && !matches!(shader[id].storage, Storage::Global | Storage::Out)
    };
    let is_statement = |node: NodeId| {
        shader.parent(node).is_some_and(|owner| matches!(shader.op(owner), Op::Loop(_) | Op::Block))
    };
    // Each function is analysed alone, so only those with an index matter.
    let mut has_index = vec![false; shader.function_ids().len()];
    for function in indices.iter().filter_map(|&index| shader.enclosing_function(index)) {
        has_index[function.index()] = true;
    }
    let mut is_named = vec![false; shader.variable_ids().len()];
    let mut is_excluded = is_named.clone();
    for node in shader.find_including_detached(Kind::Symbol) {
        if let Some(id) = shader.symbol(node).filter(|&id| is_counter(id)) {
            is_named[id.index()] |=
                shader.enclosing_function(node).is_some_and(|it| has_index[it.index()]);
            is_excluded[id.index()] |=
                is_written(shader, node) && !shader.parent(node).is_some_and(is_statement);
        }
    }
    shader.variable_ids().filter(|id| is_named[id.index()] && !is_excluded[id.index()]).collect()
}
