//! Holds what each analysis says of a shader against what happens when it runs.

use std::collections::HashMap;

use chamfer::analysis::lattice::{Flat, Interval};
use chamfer::analysis::run::{Content, Environment, Invocation, Seeded, run};
use chamfer::analysis::*;
use chamfer::tree::evaluate::convert;
use chamfer::tree::{Kind, NodeId, Op, Scalar, Shader, Value};
use chamfer::tree_util::to_glsl;

/// The number of values that were looked at, or the first that goes against an analysis.
pub fn check(shader: &Shader) -> Result<usize, String> {
    let mut runs = Vec::new();
    for seeded in (0..4).map(Seeded) {
        let mut environment = Environment::new(&seeded, &seeded);
        (environment.traces, environment.step_limit) = (true, 1 << 19);
        runs.extend(run(shader, &environment));
    }
    let traces = || runs.iter().flatten().map(|invocation| &invocation.trace[..]);
    hold(shader, &Constants::new(shader), traces(), |fact, content| match (fact, content) {
        (Flat::One(exact), Content::Known(value)) => exact == Exact(value),
        (fact, _) => fact == Flat::Top || fact != Flat::Bottom && content == Content::Undefined,
    })?;
    // The bounds of floating-point numbers say nothing of what comes of a NaN.
    let is_nan = |it: &Content| matches!(it, Content::Known(Value::Float(it)) if it.is_nan());
    let before_nan = traces()
        .filter_map(|trace| trace.split(|(_, contents)| contents.iter().any(is_nan)).next());
    hold(shader, &Ranges::new(shader), before_nan, |range: Interval, content| {
        number(content).is_none_or(|it| range.contains(it))
    })?;
    hold(shader, &Initialization, traces(), |fact, content| match fact {
        Flat::One(is_written) => {
            content == Content::Undefined || is_written == (content != Content::Unwritten)
        }
        _ => fact == Flat::Top,
    })?;
    if let Some(facts) = analyze(shader, &Uniformity) {
        runs.iter().try_for_each(|group| check_uniformity(shader, &facts, group))?;
    }
    check_proofs(shader, &runs)?;
    Ok(traces().map(<[_]>::len).sum())
}

fn number(content: Content) -> Option<f64> {
    let Content::Known(value) = content else { return None };
    if let Value::Float(number) = convert(value, Scalar::Double) { Some(number) } else { None }
}

fn hold<'a, A: Analysis<Fact: std::fmt::Debug>>(
    shader: &Shader,
    analysis: &A,
    traces: impl Iterator<Item = &'a [(NodeId, Vec<Content>)]>,
    allows: impl Fn(A::Fact, Content) -> bool,
) -> Result<(), String> {
    let Some(facts) = analyze(shader, analysis) else { return Ok(()) };
    for (node, contents) in traces.flatten().filter(|(_, contents)| !contents.is_empty()) {
        let said = facts.of(*node);
        if !said.is_some_and(|said| {
            said.iter().zip(contents).all(|(&fact, &content)| allows(fact, content))
        }) {
            let name = std::any::type_name::<A>();
            return Err(format!(
                "`{}` is {contents:?}, but {name} says {said:?}",
                to_glsl(shader, *node)
            ));
        }
    }
    Ok(())
}

/// Where control is uniform, all invocations evaluate a node equally often, and a uniform one to
/// the same values.
fn check_uniformity(
    shader: &Shader,
    facts: &Facts<Flat<lattice::Empty>>,
    group: &[Invocation],
) -> Result<(), String> {
    let mut first: HashMap<(NodeId, usize), &[Content]> = HashMap::new();
    let mut first_counts = None;
    let is_defined = |it: &&Invocation| {
        it.trace
            .iter()
            .all(|(_, contents)| contents.iter().all(|it| matches!(it, Content::Known(_))))
    };
    for invocation in group.iter().filter(|it| it.is_discarded == Some(false)).filter(is_defined) {
        let mut counts: HashMap<NodeId, usize> = HashMap::new();
        for (node, contents) in
            invocation.trace.iter().filter(|(node, _)| !facts.is_divergent(*node))
        {
            let other = *first
                .entry((*node, *counts.entry(*node).and_modify(|it| *it += 1).or_default()))
                .or_insert(contents);
            let mut components =
                facts.of(*node).unwrap_or_default().iter().zip(contents.iter().zip(other));
            if components.any(|(&fact, (a, b))| {
                fact == Uniformity::UNIFORM && a.to_string() != b.to_string()
            }) {
                return Err(format!(
                    "`{}` is said to be uniform, but is {contents:?} and {other:?}",
                    to_glsl(shader, *node)
                ));
            }
        }
        if *first_counts.get_or_insert_with(|| counts.clone()) != counts {
            return Err("control flow is said to be uniform where it is not".into());
        }
    }
    Ok(())
}

/// No index that goes unclamped is out of range, and no variable that goes without its zero is read
/// unwritten.
fn check_proofs(shader: &Shader, runs: &[Vec<Invocation>]) -> Result<(), String> {
    let mut unproved = shader.find(Kind::Index);
    let mut zeroed = Vec::from_iter(shader.variable_ids());
    retain_unproved_indices(shader, &mut unproved);
    retain_read_unwritten(shader, &mut zeroed);
    for (node, contents) in runs.iter().flatten().flat_map(|invocation| &invocation.trace) {
        let user = shader
            .parent(*node)
            .filter(|&it| shader.op(it) == Op::Index && shader.position(*node) == 1);
        let length = user
            .filter(|it| unproved.binary_search(it).is_err())
            .and_then(|it| shader.types.element(shader.ty(shader.children(it)[0]))?.1.get());
        let is_outside = length
            .zip(contents.first().copied().and_then(number))
            .is_some_and(|(length, it)| !(0.0..length.into()).contains(&it));
        let is_exposed = contents.contains(&Content::Unwritten)
            && shader.root_variable(*node).is_some_and(|it| zeroed.binary_search(&it).is_err());
        if is_outside || is_exposed {
            return Err(format!(
                "`{}` is {contents:?}, which a proof rules out",
                to_glsl(shader, *node)
            ));
        }
    }
    Ok(())
}
