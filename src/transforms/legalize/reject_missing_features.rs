//! Rejects the stages and the buffer references that a target lacks, before any pass meets them.

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::StageSet;
use crate::target::operands;
use crate::tree::{Holds, Shader, find_main};

/// Checks `shader` for `language`, which has `stages`, and perhaps buffer references.
///
/// # Errors
/// If it has another stage, or uses a buffer reference.
pub fn reject_missing_features(
    shader: &Shader,
    language: &str,
    stages: StageSet,
    has_references: bool,
) -> Result<()> {
    if !stages.contains(shader.stage()) {
        let span = find_main(shader).map_or(Span::NONE, |(main, _)| shader[main].span);
        return Err(Diagnostic::error(
            span,
            format!("{language} has no {} shaders", shader.stage()),
        ));
    }
    if has_references || !operands::has_references(shader) {
        return Ok(());
    }
    let holds_reference =
        |&node: &_| shader.types.holds(shader.ty(node)).contains(Holds::REFERENCE);
    match shader.descendants(Shader::ROOT).find(holds_reference) {
        Some(node) => Err(Diagnostic::error(
            shader.span(node),
            format!("{language} has no buffer references"),
        )),
        None => Ok(()),
    }
}
