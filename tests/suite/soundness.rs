//! Compares what each analysis says about a shader with what happens when it runs.

use std::collections::HashMap;

use chamfer::analysis::lattice::{Empty, Flat, Interval};
use chamfer::analysis::run::{Content, Environment, Invocation, Seeded, run};
use chamfer::analysis::*;
use chamfer::tree::evaluate::convert;
use chamfer::tree::{Kind, NodeId, Op, Scalar, Shader, Value};
use chamfer::tree_util::to_glsl;

/// The value of each expression that one invocation evaluated, in order.
type Trace = [(NodeId, Vec<Content>)];

/// The number of values that were examined, or the first that contradicts an analysis.
pub fn check(shader: &Shader) -> Result<usize, String> {
    let mut runs = Vec::new();
    for seeded in (0..4).map(Seeded) {
        let mut environment = Environment::new(&seeded, &seeded);
        environment.traces = true;
        environment.step_limit = 1 << 19;
        if let Ok(group) = run(shader, &environment) {
            runs.push(group);
        }
    }
    let traces: Vec<&Trace> = runs.iter().flatten().map(|it| it.trace.as_slice()).collect();

    check_facts(shader, &Constants::new(shader), &traces, |fact, content| match (fact, content) {
        (Flat::One(exact), Content::Known(value)) => exact == Exact(value),
        (Flat::One(_), content) => content == Content::Undefined,
        (Flat::Top, _) => true,
        (Flat::Bottom, _) => false,
    })?;
    // The bounds of floating-point numbers say nothing about what is computed from a NaN.
    let without_nan: Vec<&Trace> = traces.iter().map(|trace| before_nan(trace)).collect();
    check_facts(shader, &Ranges::new(shader), &without_nan, |range: Interval, content| {
        number(content).is_none_or(|number| range.contains(number))
    })?;
    check_facts(shader, &Initialization, &traces, |fact, content| match fact {
        Flat::One(is_written) => {
            content == Content::Undefined || is_written == (content != Content::Unwritten)
        }
        _ => fact == Flat::Top,
    })?;
    if let Some(facts) = analyze(shader, &Uniformity) {
        for group in &runs {
            check_uniformity(shader, &facts, group)?;
        }
    }
    check_proofs(shader, &traces)?;
    Ok(traces.iter().map(|trace| trace.len()).sum())
}

fn before_nan(trace: &Trace) -> &Trace {
    let is_nan = |&content: &Content| number(content).is_some_and(f64::is_nan);
    let first_nan = trace.iter().position(|(_, contents)| contents.iter().any(is_nan));
    &trace[..first_nan.unwrap_or(trace.len())]
}

fn number(content: Content) -> Option<f64> {
    let Content::Known(value) = content else { return None };
    if let Value::Float(number) = convert(value, Scalar::Double) { Some(number) } else { None }
}

fn check_facts<A: Analysis<Fact: std::fmt::Debug>>(
    shader: &Shader,
    analysis: &A,
    traces: &[&Trace],
    allows: impl Fn(A::Fact, Content) -> bool,
) -> Result<(), String> {
    let Some(facts) = analyze(shader, analysis) else { return Ok(()) };
    for (node, contents) in traces.iter().copied().flatten() {
        let claimed = facts.of(*node);
        let is_allowed = claimed.is_some_and(|claimed| {
            claimed.iter().zip(contents).all(|(&fact, &content)| allows(fact, content))
        });
        if !is_allowed && !contents.is_empty() {
            let code = to_glsl(shader, *node);
            let name = std::any::type_name::<A>();
            return Err(format!("`{code}` is {contents:?}, but {name} says {claimed:?}"));
        }
    }
    Ok(())
}

/// Where control is uniform, all invocations evaluate a node equally often, and a uniform node has
/// the same values in all.
fn check_uniformity(
    shader: &Shader,
    facts: &Facts<Flat<Empty>>,
    group: &[Invocation],
) -> Result<(), String> {
    // What the first invocation got for each node, each time that it evaluated it.
    let mut first_values: HashMap<(NodeId, usize), &[Content]> = HashMap::new();
    let mut first_counts = None;
    for invocation in group {
        if invocation.is_discarded != Some(false) || !is_defined(&invocation.trace) {
            continue;
        }
        let mut counts: HashMap<NodeId, usize> = HashMap::new();
        for (node, contents) in &invocation.trace {
            if facts.is_divergent(*node) {
                continue;
            }
            let count = counts.entry(*node).or_default();
            *count += 1;
            let first = *first_values.entry((*node, *count)).or_insert(contents);
            let claimed = facts.of(*node).unwrap_or_default();
            for (&fact, (own, other)) in claimed.iter().zip(contents.iter().zip(first)) {
                // As text, a NaN equals itself.
                if fact == Uniformity::UNIFORM && own.to_string() != other.to_string() {
                    let code = to_glsl(shader, *node);
                    return Err(format!(
                        "`{code}` is said to be uniform, but is {contents:?} and {first:?}"
                    ));
                }
            }
        }
        if *first_counts.get_or_insert_with(|| counts.clone()) != counts {
            return Err("control flow is said to be uniform where it is not".into());
        }
    }
    Ok(())
}

fn is_defined(trace: &Trace) -> bool {
    let mut contents = trace.iter().flat_map(|(_, contents)| contents);
    contents.all(|content| matches!(content, Content::Known(_)))
}

/// No index that is left unclamped is out of range, and no variable that is left unzeroed is read
/// before it is written.
fn check_proofs(shader: &Shader, traces: &[&Trace]) -> Result<(), String> {
    let mut clamped = shader.find(Kind::Index);
    let mut zeroed = Vec::from_iter(shader.variable_ids());
    retain_unproved_indices(shader, &mut clamped);
    retain_read_unwritten(shader, &mut zeroed);
    for (node, contents) in traces.iter().copied().flatten() {
        let is_out_of_range = unclamped_length(shader, *node, &clamped).is_some_and(|length| {
            number(contents[0]).is_some_and(|index| !(0.0..length.into()).contains(&index))
        });
        let is_read_unwritten = contents.contains(&Content::Unwritten)
            && shader.root_variable(*node).is_some_and(|id| zeroed.binary_search(&id).is_err());
        if is_out_of_range || is_read_unwritten {
            let code = to_glsl(shader, *node);
            return Err(format!("`{code}` is {contents:?}, which a proof rules out"));
        }
    }
    Ok(())
}

/// The length of what `index` indexes, if it is an index that is not among those `clamped`.
fn unclamped_length(shader: &Shader, index: NodeId, clamped: &[NodeId]) -> Option<u32> {
    let user = shader.parent(index)?;
    let is_index = shader.op(user) == Op::Index && shader.position(index) == 1;
    if !is_index || clamped.binary_search(&user).is_ok() {
        return None;
    }
    let [base] = shader.operands(user);
    let (_, length) = shader.types.element(shader.ty(base))?;
    length.get()
}
