//! Warnings that follow from the analyses.

use super::boolean::BooleanAnalysis;
use super::lattice::{BoundedLattice, Flat, Interval, Lattice};
use super::ranges::least_range;
use super::slips::{empty_branch, unset_counter, unset_counters, warn_of_unwritten_outputs};
use super::{Precisions, analyze};
use crate::diagnostic::{Diagnostic, codes};
use crate::dialect::Stage;
use crate::tree::{Builtin, Effect, Length, NodeId, Op, Precision, Scalar, Shader, VariableId};

/// Warnings about what is legal, but surely not what the author meant, in the order of the source.
pub fn lint(shader: &Shader) -> Vec<Diagnostic> {
    let precisions = Precisions::new(shader);
    let mut warnings = Vec::new();
    let counters = unset_counters(shader);
    warnings.extend(counters.iter().map(|&counter| unset_counter(shader, counter)));
    warn_of_unwritten_reads(shader, &counters, &mut warnings);
    warn_of_unwritten_outputs(shader, &mut warnings);
    warn_of_divergent_derivatives(shader, &mut warnings);
    for node in shader.descendants(Shader::ROOT) {
        warnings.extend(empty_branch(shader, node));
        warnings.extend(index_out_of_range(shader, &precisions, node));
        warnings.extend(negative_operand(shader, &precisions, node));
        warnings.extend(beyond_precision(shader, &precisions, node));
    }
    tiny_sort::stable::sort_by_key(&mut warnings, |warning| warning.span().start);
    warnings
}

/// Warns once for each variable, but for those that are `reported` already.
fn warn_of_unwritten_reads(
    shader: &Shader,
    reported: &[VariableId],
    warnings: &mut Vec<Diagnostic>,
) {
    let Some(facts) = analyze(shader, &BooleanAnalysis::Initialization) else { return };
    let mut is_reported = vec![false; shader.variable_ids().len()];
    for variable in reported {
        is_reported[variable.index()] = true;
    }
    for node in shader.descendants(Shader::ROOT) {
        // Copying a value that is partly written is common, and harmless.
        if let Some(components) = facts.of(node)
            && components.iter().all(|&fact| fact == Flat::One(false))
            && let Some(variable) = shader.root_variable(node)
            && !is_reported[variable.index()]
        {
            is_reported[variable.index()] = true;
            let name = &shader[shader[variable].name];
            let message = format!("`{name}` is read before anything is written to it");
            warnings.push(
                Diagnostic::warning(shader.span(node), message).with_code(codes::UNWRITTEN_READ),
            );
        }
    }
}

fn warn_of_divergent_derivatives(shader: &Shader, warnings: &mut Vec<Diagnostic>) {
    if shader.stage() != Stage::Fragment {
        return;
    }
    let mut calls = Vec::new();
    for node in shader.descendants(Shader::ROOT) {
        if needs_derivatives(shader, node) {
            calls.push(node);
        }
    }
    if calls.is_empty() {
        return;
    }
    let Some(facts) = analyze(shader, &BooleanAnalysis::Uniformity) else { return };
    // A function that is analysed alone counts as divergent throughout.
    if !facts.follows_calls() {
        return;
    }
    for call in calls {
        if let Op::Builtin(overload) = shader.op(call)
            && facts.is_divergent(call)
        {
            let name = &shader[overload.name()];
            let message =
                format!("`{name}` needs derivatives, but control flow may not be uniform here");
            let warning = Diagnostic::warning(shader.span(call), message)
                .with_code(codes::DIVERGENT_DERIVATIVE);
            warnings.push(warning.with_note("compute it before the branch"));
        }
    }
}

fn needs_derivatives(shader: &Shader, node: NodeId) -> bool {
    let Some(function) = shader.called_builtin(node) else { return false };
    let first = shader.children(node).first();
    let is_lookup = first.is_some_and(|&sampler| shader.ty(sampler).is_opaque());
    function.effect() == Effect::Derivative && (is_lookup || function.is_constant())
}

/// Whether some component of `node` is never within `allowed`.
fn is_outside(precisions: &Precisions<'_>, node: NodeId, allowed: Interval) -> bool {
    let empty = Interval::bottom();
    precisions.ranges(node).iter().any(|range| *range != empty && range.meet(&allowed) == empty)
}

fn index_out_of_range(
    shader: &Shader,
    precisions: &Precisions<'_>,
    node: NodeId,
) -> Option<Diagnostic> {
    let (Op::Index, &[base, index]) = (shader.op(node), shader.children(node)) else { return None };
    let (_, Length::Fixed(length)) = shader.types.element(shader.ty(base))? else { return None };
    if !is_outside(precisions, index, Interval::new(0.0, f64::from(length) - 1.0)) {
        return None;
    }
    let message = format!("this index is never within 0 to {}", length - 1);
    Some(Diagnostic::warning(shader.span(index), message).with_code(codes::INDEX_OUT_OF_RANGE))
}

fn negative_operand(
    shader: &Shader,
    precisions: &Precisions<'_>,
    node: NodeId,
) -> Option<Diagnostic> {
    let function @ (Builtin::Pow | Builtin::Sqrt) = shader.called_builtin(node)? else {
        return None;
    };
    let [operand] = shader.operands(node);
    if !is_outside(precisions, operand, Interval::new(0.0, f64::INFINITY)) {
        return None;
    }
    let message = format!("this is always negative, so `{}` of it is undefined", function.name());
    Some(Diagnostic::warning(shader.span(operand), message).with_code(codes::NEGATIVE_OPERAND))
}

/// Only the innermost such value is reported.
fn beyond_precision(
    shader: &Shader,
    precisions: &Precisions<'_>,
    node: NodeId,
) -> Option<Diagnostic> {
    const LARGEST_HALF: f64 = 65504.0;
    let is_beyond = |node: NodeId| {
        let allowed = match shader.ty(node).scalar() {
            // The specification promises less, but every GPU has at least a half.
            Some(Scalar::Float) => Interval::new(-LARGEST_HALF, LARGEST_HALF),
            Some(scalar) => least_range(shader, scalar, Precision::Medium),
            None => return false,
        };
        is_outside(precisions, node, allowed)
    };
    let is_innermost = is_beyond(node)
        && shader.symbol(node).is_none()
        && !shader.children(node).iter().any(|&operand| is_beyond(operand));
    if !is_innermost || precisions.has(node)? >= Precision::High {
        return None;
    }
    let message = "this value is beyond the range of `mediump`";
    let warning = Diagnostic::warning(shader.span(node), message).with_note("use `highp`");
    Some(warning.with_code(codes::BEYOND_PRECISION))
}
