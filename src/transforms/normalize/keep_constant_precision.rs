//! Names each folded constant that decides the precision of an operation, since a literal has no
//! precision.
//!
//! With a `highp` constant `k` and a `mediump` `m`, `k * 2.0 * m` is folded to `4.0 * m`, which
//! would be `mediump`. It becomes `const highp float t = 4.0;` and `t * m`.

use crate::diagnostic::Result;
use crate::tree::{
    Kind, Known, Name, NodeId, Op, Precision, Qualifiers, Shader, Storage, Variable,
};
use crate::tree_util::declare;

/// Declares the constants whose precision would be lost.
pub fn keep_constant_precision(shader: &mut Shader) -> Result<()> {
    let mut declarations = Vec::new();
    let has_precision =
        |&node: &NodeId| shader.precision(node) != Precision::None && shader.is_attached(node);
    let constants: Vec<NodeId> =
        shader.find_including_detached(Kind::Constant).filter(has_precision).collect();
    for node in constants.into_iter().rev() {
        if !decides_precision(shader, node) {
            continue;
        }
        let Op::Constant(value) = shader.op(node) else { continue };
        let constant = Variable::internal(
            Name::TEMPORARY,
            shader.ty(node),
            shader.precision(node),
            Storage::Global,
        );
        let constant =
            Variable { qualifiers: Qualifiers::CONST, known: Known::Constant(value), ..constant };
        shader.wrap(node, |shader, value| {
            let (constant, declaration) = declare(shader, constant, Some(value))?;
            declarations.push(declaration);
            Ok(shader.name(constant))
        })?;
    }
    if !declarations.is_empty() {
        shader.splice(Shader::ROOT, 0..0, declarations);
    }
    Ok(())
}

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
