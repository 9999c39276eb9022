//! Diagnostics for what a run has found.

use super::inputs::unset_uniforms;
use crate::analysis::run::{Fault, Halt, Halted, Setup};
use crate::diagnostic::{Diagnostic, Span};
use crate::tree::{NodeId, Op, Shader, VariableId};

fn span_of(shader: &Shader, node: NodeId) -> Span {
    node.present().map_or(Span::NONE, |node| shader.span(node))
}

/// A warning that says where `subject` became undefined, and why.
pub(super) fn undefined(setup: &Setup<'_>, fault: Fault, subject: &str) -> Diagnostic {
    let shader = setup.shader;
    let reason = match (fault.reason, shader.op(fault.node)) {
        (Some(reason), _) => reason.into(),
        (None, Op::Call(_)) => "a function that ends without `return`".into(),
        (None, Op::Builtin(overload)) => {
            format!("`{}`, which cannot run on the CPU", &shader[overload.name()])
        }
        (None, _) => "a value that cannot be computed on the CPU".into(),
    };
    let output = setup.output.map_or(Span::NONE, |id| shader[id].span);
    Diagnostic::warning(span_of(shader, fault.node), format!("{subject} undefined: {reason}"))
        .or_at(output)
}

/// Adds to `diagnostic` a frequent cause of undefined results and endless loops.
pub(super) fn with_unset_uniforms(diagnostic: Diagnostic, setup: &Setup<'_>) -> Diagnostic {
    const MOST_SHOWN: usize = 8;
    let shader = setup.shader;
    let mut unset = unset_uniforms(setup);
    unset.retain(|&id| !shader.types.innermost(shader[id].ty).is_opaque());
    if unset.is_empty() {
        return diagnostic;
    }
    let name = |&id: &VariableId| format!("`{}`", &shader[shader[id].name]);
    let names: Vec<String> = unset.iter().take(MOST_SHOWN).map(name).collect();
    let more = if unset.len() > MOST_SHOWN { " and more" } else { "" };
    diagnostic.with_note(format!(
        "uniforms that are zero, since no `--uniform` sets them: {}{more}",
        names.join(", ")
    ))
}

/// A warning for each texture that is read and has no picture.
pub(super) fn black_textures(setup: &Setup<'_>) -> Vec<Diagnostic> {
    let shader = setup.shader;
    let mut warnings = Vec::new();
    for id in unset_uniforms(setup) {
        let variable = &shader[id];
        if shader.types.innermost(variable.ty).image().is_some() {
            let message = format!("`{}` has no picture, and so is black", &shader[variable.name]);
            let note = "a `sampler2D` gets one with `--texture NAME=FILE`";
            warnings.push(Diagnostic::warning(variable.span, message).with_note(note));
        }
    }
    warnings
}

/// The error for a run that has stopped in `subject`, such as "pixel 3,4".
pub(super) fn halted(setup: &Setup<'_>, halted: Halted, subject: &str) -> Diagnostic {
    let shader = setup.shader;
    let span = span_of(shader, halted.culprit);
    match (halted.halt, shader.op(halted.culprit)) {
        (Halt::OutOfSteps, op) => {
            let what = if matches!(op, Op::Loop(_)) { "this loop" } else { "the shader" };
            let message =
                format!("{what} has not ended after {} steps, in {subject}", setup.step_limit);
            let error = Diagnostic::error(span, message);
            with_unset_uniforms(error, setup).with_note("if it does end, raise `--max-steps`")
        }
        (Halt::Incomplete, Op::Call(callee)) => {
            Diagnostic::error(span, format!("`{}` has no body", &shader[shader[callee].name]))
        }
        (Halt::Incomplete, Op::CallSubroutine(_)) => {
            Diagnostic::error(span, "a subroutine cannot be called on the CPU")
        }
        (halt, _) => Diagnostic::error(span, halt.to_string()),
    }
}
