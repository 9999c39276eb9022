//! New locals, and the loops that count with them.

use super::{block, boolean, declare, int};
use crate::diagnostic::Result;
use crate::tree::{
    BinaryOp, LoopKind, Name, Op, Precision, Shader, Storage, Subtree, Type, UnaryOp, Variable,
    VariableId,
};

/// A new local that starts as `value` and has its precision, with its declaration.
///
/// # Errors
/// If `value` is no expression.
pub fn temporary(shader: &mut Shader, value: Subtree) -> Result<(VariableId, Subtree)> {
    let ty = shader.ty(value.id());
    let precision = shader.precision(value.id());
    let variable = Variable::internal(Name::TEMPORARY, ty, precision, Storage::Local);
    declare(shader, variable, Some(value))
}

/// Declares a new local at the end of `statements`.
///
/// # Errors
/// If `value` has another type.
pub fn declare_local(
    shader: &mut Shader,
    (ty, precision): (Type, Precision),
    value: Option<Subtree>,
    statements: &mut Vec<Subtree>,
) -> Result<VariableId> {
    let variable = Variable::internal(Name::TEMPORARY, ty, precision, Storage::Local);
    let (local, declaration) = declare(shader, variable, value)?;
    statements.push(declaration);
    Ok(local)
}

/// Declares a `bool` that starts as `false`, at the end of `statements`.
pub fn declare_flag(shader: &mut Shader, statements: &mut Vec<Subtree>) -> Result<VariableId> {
    let no = boolean(shader, false);
    declare_local(shader, (Type::BOOL, Precision::None), Some(no), statements)
}

/// A loop from 0 up to `count` in the form that ESSL 1.00 accepts. `body` gets its index.
///
/// # Errors
/// Those of `body`, or if `count` is no `int`.
pub fn counting_loop(
    shader: &mut Shader,
    count: Subtree,
    body: impl FnOnce(&mut Shader, VariableId) -> Result<Vec<Subtree>>,
) -> Result<Subtree> {
    let first = int(shader, 0);
    let (i, start) = temporary(shader, first)?;
    let body = body(shader, i)?;
    finish_loop(shader, i, start, count, body)
}

fn finish_loop(
    shader: &mut Shader,
    i: VariableId,
    start: Subtree,
    count: Subtree,
    body: Vec<Subtree>,
) -> Result<Subtree> {
    let [tested, stepped] = [shader.name(i), shader.name(i)];
    let test = shader.build(Op::Binary(BinaryOp::Less), [tested, count])?;
    let step = shader.build(Op::Unary(UnaryOp::PreIncrement), [stepped])?;
    let body = block(shader, body)?;
    shader.build(Op::Loop(LoopKind::For), [start, test, step, body])
}
