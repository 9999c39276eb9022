//! Makes a function return zero where it would run off its end.
//!
//! `float f() { if (c) return 1.0; }` becomes `float f() { if (c) return 1.0; return 0.0; }`

use crate::diagnostic::Result;
use crate::tree::{Function, FunctionId, Op, Shader, Subtree, Type};
use crate::tree_util::{Zeroing, declare_local, store_zero, zero};

/// Appends a `return` to each function that has a result and may lack one.
///
/// # Errors
/// If the result is too large to zero.
pub fn add_missing_return(shader: &mut Shader) -> Result<()> {
    let mut open = Vec::new();
    for (function, body) in shader.definitions() {
        let has_result = shader[function].result != Type::VOID;
        if has_result && !shader.always_ends_in(body, |op| op == Op::Return) {
            open.push((function, body));
        }
    }
    for (function, body) in open {
        for statement in return_zero(shader, function)? {
            shader.push_child(body, statement);
        }
    }
    Ok(())
}

fn return_zero(shader: &mut Shader, function: FunctionId) -> Result<Vec<Subtree>> {
    let Function { result: ty, precision, .. } = shader[function];
    let mut statements = Vec::new();
    let value = if Zeroing::uses_constant(shader, ty) {
        zero(shader, ty)?
    } else {
        let result = declare_local(shader, (ty, precision), None, &mut statements)?;
        let target = shader.name(result);
        store_zero(shader, target, Zeroing::Loops, &mut statements)?;
        shader.name(result)
    };
    statements.push(shader.build(Op::Return, [value])?);
    Ok(statements)
}
