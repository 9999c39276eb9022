//! `main`, and code that runs as it starts or ends.

use super::{block, define_function, find_main};
use crate::diagnostic::{Diagnostic, Result, Span, codes};
use crate::tree::{Function, FunctionId, Namespace, NodeId, Op, Shader, Subtree};

fn require_main(shader: &Shader) -> Result<(FunctionId, NodeId)> {
    find_main(shader).ok_or_else(|| {
        Diagnostic::error(Span::NONE, "the shader has no `main`").with_code(codes::NO_MAIN)
    })
}

/// Makes `statements` the first that the shader runs. One [`Subtree`] will do too.
///
/// # Errors
/// If there are statements but no `main`.
pub fn run_at_start_of_main(
    shader: &mut Shader,
    statements: impl IntoIterator<Item = Subtree>,
) -> Result<()> {
    prepend_to_main(shader, statements.into_iter().collect())
}

fn prepend_to_main(shader: &mut Shader, statements: Vec<Subtree>) -> Result<()> {
    if !statements.is_empty() {
        let (_, body) = require_main(shader)?;
        shader.splice(body, 0..0, statements);
    }
    Ok(())
}

/// Makes `statements` the last that the shader runs, however `main` is left.
///
/// If `main` holds a `return` or a `discard`, it becomes an internal function that a new `main`
/// calls.
///
/// # Errors
/// If there are statements but no `main`.
pub fn run_at_end_of_main(
    shader: &mut Shader,
    statements: impl IntoIterator<Item = Subtree>,
) -> Result<()> {
    append_to_main(shader, statements.into_iter().collect())
}

fn append_to_main(shader: &mut Shader, mut statements: Vec<Subtree>) -> Result<()> {
    if statements.is_empty() {
        return Ok(());
    }
    let (main, body) = require_main(shader)?;
    let leaves_main = |node| match shader.op(node) {
        Op::Return => true,
        Op::Jump(jump) => jump.leaves() && jump.stage().is_some(),
        _ => false,
    };
    if !shader.descendants(body).any(leaves_main) {
        let end = shader.children(body).len();
        shader.splice(body, end..end, statements);
        return Ok(());
    }
    let new_main = Function { definition: None, ..shader[main].clone() };
    shader[main].namespace = Namespace::Internal;
    statements.insert(0, shader.build(Op::Call(main), [])?);
    let body = block(shader, statements)?;
    define_function(shader, new_main, body)?;
    Ok(())
}
