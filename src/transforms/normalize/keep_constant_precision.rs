//! Names each folded constant that decides the precision of an operation, since a literal has no
//! precision.
//!
//! With a `highp` constant `k` and a `mediump` `m`, `k * 2.0 * m` is folded to `4.0 * m`, which
//! would be `mediump`. It becomes `const highp float t = 4.0;` and `t * m`.

use crate::diagnostic::Result;
use crate::tree::{
    Kind, Known, Name, NodeId, Op, Precision, Qualifiers, Shader, Storage, Subtree, Variable,
};
use crate::tree_util::declare;

/// Declares the constants whose precision would be lost.
pub fn keep_constant_precision(shader: &mut Shader) -> Result<()> {
    let mut constants = Vec::new();
    for node in shader.find_including_detached(Kind::Constant) {
        if shader.precision(node) != Precision::None && shader.is_attached(node) {
            constants.push(node);
        }
    }
    let mut declarations = Vec::new();
    for node in constants.into_iter().rev() {
        if decides_precision(shader, node) {
            shader.wrap(node, |shader, value| name_constant(shader, value, &mut declarations))?;
        }
    }
    if !declarations.is_empty() {
        shader.splice(Shader::ROOT, 0..0, declarations);
    }
    Ok(())
}

fn name_constant(
    shader: &mut Shader,
    value: Subtree,
    declarations: &mut Vec<Subtree>,
) -> Result<Subtree> {
    let variable = global_constant(shader, value.id(), shader.precision(value.id()));
    let (constant, declaration) = declare(shader, variable, Some(value))?;
    declarations.push(declaration);
    Ok(shader.name(constant))
}

/// A new `const` global that has the value of the constant expression `value`.
pub(in crate::transforms) fn global_constant(
    shader: &Shader,
    value: NodeId,
    precision: Precision,
) -> Variable {
    Variable {
        qualifiers: Qualifiers::CONST,
        known: shader.constant_id(value).map_or(Known::Nothing, Known::Constant),
        ..Variable::internal(Name::TEMPORARY, shader.ty(value), precision, Storage::Global)
    }
}

/// Whether the user of `constant` takes its precision from it, and from no operand that has a name.
fn decides_precision(shader: &Shader, constant: NodeId) -> bool {
    let Some(user) = shader.parent(constant) else {
        return false;
    };
    let operands = match (shader.op(user), shader.children(user)) {
        (Op::Binary(op), operands) if op.is_shift() => &operands[..1],
        (Op::Construct, operands) if shader.ty(user).is_numeric() => operands,
        (Op::Builtin(overload), operands) if overload.function().is_constant() => operands,
        (Op::Binary(_) | Op::Assign(Some(_)) | Op::Ternary, operands) => operands,
        (Op::Index, operands) => &operands[..1],
        _ => return false,
    };
    let is_enough = |&other: &NodeId| {
        !matches!(shader.op(other), Op::Constant(_))
            && shader.precision(other) >= shader.precision(constant)
    };
    operands.contains(&constant) && !operands.iter().any(is_enough)
}
