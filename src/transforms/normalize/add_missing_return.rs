//! Makes a function return zero where it would run off its end.
//!
//! `float f() { if (c) return 1.0; }` becomes `float f() { if (c) return 1.0; return 0.0; }`

use crate::diagnostic::Result;
use crate::tree::{FunctionId, NodeId, Op, Shader, Type};
use crate::tree_util::{Zeroing, declare_local, store_zero, zero};

/// Appends a `return` to each function that has a result and may lack one.
///
/// # Errors
/// If the result is too large to zero.
pub fn add_missing_return(shader: &mut Shader) -> Result<()> {
    let is_open = |&(function, body): &(FunctionId, NodeId)| {
        shader[function].result != Type::VOID && !shader.always_ends_in(body, |op| op == Op::Return)
    };
    for (function, body) in shader.definitions().filter(is_open).collect::<Vec<_>>() {
        let ty = shader[function].result;
        let mut statements = Vec::new();
        let value = if Zeroing::takes_constant(shader, ty) {
            zero(shader, ty)?
        } else {
            let result =
                declare_local(shader, (ty, shader[function].precision), None, &mut statements)?;
            let target = shader.name(result);
            store_zero(shader, target, Zeroing::Loops, &mut statements)?;
            shader.name(result)
        };
        statements.push(shader.build(Op::Return, [value])?);
        statements.into_iter().for_each(|statement| shader.push_child(body, statement));
    }
    Ok(())
}
