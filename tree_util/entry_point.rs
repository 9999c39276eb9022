//! `main`, and code that runs as it starts or ends.

use super::{block, define_function, find_main};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::tree::{Function, FunctionId, Jump, Namespace, NodeId, Op, Shader, Subtree};

fn require_main(shader: &Shader) -> Result<(FunctionId, NodeId)> {
    find_main(shader).ok_or_else(|| Diagnostic::error(Span::NONE, "the shader has no `main`"))
}

/// Makes `statements` the first that the shader runs. One [`Subtree`] will do too.
///
/// # Errors
/// If there are statements but no `main`.
pub fn run_at_start_of_main(
    shader: &mut Shader,
    statements: impl IntoIterator<Item = Subtree>,
) -> Result<()> {
    let mut statements = statements.into_iter().peekable();
    if statements.peek().is_some() {
        shader.splice(require_main(shader)?.1, 0..0, statements);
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
    let mut statements = statements.into_iter().peekable();
    if statements.peek().is_none() {
        return Ok(());
    }
    let (main, body) = require_main(shader)?;
    if !shader
        .descendants(body)
        .any(|node| matches!(shader.op(node), Op::Return | Op::Jump(Jump::Discard)))
    {
        let end = shader.children(body).len();
        shader.splice(body, end..end, statements);
        return Ok(());
    }
    let new_main = Function { definition: None, ..shader[main].clone() };
    shader[main].namespace = Namespace::Internal;
    let call = shader.build(Op::Call(main), [])?;
    let body = block(shader, [call].into_iter().chain(statements))?;
    define_function(shader, new_main, body).map(|_| ())
}
