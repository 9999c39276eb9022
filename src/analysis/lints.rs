//! Warnings that follow from the analyses.

use hashbrown::HashSet;

use super::lattice::{BoundedLattice, Flat, Interval, Lattice};
use super::ranges::least_range;
use super::{Initialization, Precisions, Uniformity, analyze};
use crate::diagnostic::Diagnostic;
use crate::dialect::Stage;
use crate::tree::{Builtin, Effect, Length, NodeId, Op, Precision, Scalar, Shader};

/// Warnings of what is legal, but surely not what the author meant, in the order of the source.
pub fn lint(shader: &Shader) -> Vec<Diagnostic> {
    let precisions = Precisions::new(shader);
    let mut warnings = unwritten_reads(shader);
    warnings.extend(divergent_derivatives(shader));
    for node in shader.descendants(Shader::ROOT) {
        warnings.extend(index_out_of_range(shader, &precisions, node));
        warnings.extend(negative_operand(shader, &precisions, node));
        warnings.extend(beyond_precision(shader, &precisions, node));
    }
    warnings.sort_by_key(|warning| warning.span().start);
    warnings
}

fn unwritten_reads(shader: &Shader) -> Vec<Diagnostic> {
    let Some(facts) = analyze(shader, &Initialization) else { return Vec::new() };
    let mut reported = HashSet::new();
    let warning = |node: NodeId| {
        // To copy a value that is partly filled is common, and harmless.
        let is_unwritten = facts.of(node)?.iter().all(|&fact| fact == Flat::One(false));
        let variable =
            shader.root_variable(node).filter(|&it| is_unwritten && reported.insert(it))?;
        let message = format!(
            "`{}` is read before anything is written to it",
            &shader[shader[variable].name]
        );
        Some(Diagnostic::warning(shader.span(node), message))
    };
    shader.descendants(Shader::ROOT).filter_map(warning).collect()
}

fn divergent_derivatives(shader: &Shader) -> Vec<Diagnostic> {
    let takes_derivative = |node: NodeId| {
        shader.called_builtin(node).is_some_and(|function| {
            let is_lookup =
                shader.children(node).first().is_some_and(|&it| shader.ty(it).is_opaque());
            function.effect() == Effect::Derivative && (is_lookup || function.is_constant())
        })
    };
    let calls: Vec<NodeId> =
        shader.descendants(Shader::ROOT).filter(|&node| takes_derivative(node)).collect();
    let facts = (shader.stage() == Stage::Fragment && !calls.is_empty())
        .then(|| analyze(shader, &Uniformity));
    let Some(facts) = facts.flatten().filter(|facts| facts.follows_calls()) else {
        return Vec::new();
    };
    let warning = |call: NodeId| {
        let Op::Builtin(overload) = shader.op(call) else { return None };
        let message = format!(
            "`{}` needs derivatives, but control flow may not be uniform here",
            &shader[overload.name()]
        );
        Some(
            Diagnostic::warning(shader.span(call), message)
                .with_note("compute it before the branch"),
        )
    };
    calls.into_iter().filter(|&call| facts.is_divergent(call)).filter_map(warning).collect()
}

fn is_outside(range: &Interval, allowed: Interval) -> bool {
    *range != Interval::bottom() && range.meet(&allowed) == Interval::bottom()
}

fn index_out_of_range(
    shader: &Shader,
    precisions: &Precisions<'_>,
    node: NodeId,
) -> Option<Diagnostic> {
    let (Op::Index, &[base, index]) = (shader.op(node), shader.children(node)) else { return None };
    let (_, Length::Fixed(length)) = shader.types.element(shader.ty(base))? else { return None };
    is_outside(precisions.ranges(index).first()?, Interval::new(0.0, f64::from(length) - 1.0)).then(
        || {
            Diagnostic::warning(
                shader.span(index),
                format!("this index is never within 0 to {}", length - 1),
            )
        },
    )
}

fn negative_operand(
    shader: &Shader,
    precisions: &Precisions<'_>,
    node: NodeId,
) -> Option<Diagnostic> {
    let function =
        shader.called_builtin(node).filter(|it| matches!(it, Builtin::Pow | Builtin::Sqrt))?;
    let [operand] = shader.operands(node);
    precisions
        .ranges(operand)
        .iter()
        .any(|range| is_outside(range, Interval::new(0.0, f64::INFINITY)))
        .then(|| {
            Diagnostic::warning(
                shader.span(operand),
                format!("this is always negative, so `{}` of it is undefined", function.name()),
            )
        })
}

/// Only the innermost such value is reported.
fn beyond_precision(
    shader: &Shader,
    precisions: &Precisions<'_>,
    node: NodeId,
) -> Option<Diagnostic> {
    let is_beyond = |node: NodeId| {
        let Some(scalar) = shader.ty(node).scalar() else { return false };
        // The specification promises less, but no GPU has less than a half.
        let allowed = if scalar == Scalar::Float {
            Interval::new(-65504.0, 65504.0)
        } else {
            least_range(shader, scalar, Precision::Medium)
        };
        precisions.ranges(node).iter().any(|range| is_outside(range, allowed))
    };
    let is_culprit = is_beyond(node)
        && shader.symbol(node).is_none()
        && !shader.children(node).iter().any(|&operand| is_beyond(operand))
        && precisions.has(node).is_some_and(|it| it < Precision::High);
    is_culprit.then(|| {
        Diagnostic::warning(shader.span(node), "this value is beyond the range of `mediump`")
            .with_note("use `highp`")
    })
}
