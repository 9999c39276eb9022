//! Makes a call of an atomic function the initialiser of a variable, where the target needs
//! statements to get its result.
//!
//! `a[atomicAdd(n, 1)] = x` becomes `int t = atomicAdd(n, 1); a[t] = x`. The operands can then be
//! evaluated more than once.

use super::{find_rare, with_statements};
use crate::diagnostic::Result;
use crate::target::builtins::atomic_operation;
use crate::tree::{Builtin, Shader};
use crate::tree_util::{pin_operand, temporary};

/// Rewrites each compare-and-swap, and with `all`, each other call whose result is used.
pub fn name_atomic_results(shader: &mut Shader, all: bool) -> Result<()> {
    let is_swap =
        |function| matches!(function, Builtin::AtomicCompSwap | Builtin::ImageAtomicCompSwap);
    let functions = shader.builtins_ever_called();
    let functions = functions.filter(|&it| is_swap(it) || all && atomic_operation(it).is_some());
    for call in find_rare(shader, functions, |_| true) {
        let function = shader.called_builtin(call).unwrap_or(Builtin::AtomicAdd);
        let exchanges = matches!(function, Builtin::AtomicExchange | Builtin::ImageAtomicExchange);
        let is_statement = shader.is_in_block(call);
        if is_statement && !is_swap(function) && !exchanges {
            continue;
        }
        with_statements(shader, call, |shader, whole, statements| {
            for position in (0..shader.children(call).len()).filter(|_| is_swap(function)) {
                pin_operand(shader, shader.children(call)[position], statements)?;
            }
            let (result, declaration) = temporary(shader, whole)?;
            statements.push(declaration);
            Ok(shader.name(result))
        })?;
    }
    Ok(())
}
