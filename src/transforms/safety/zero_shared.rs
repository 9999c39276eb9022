//! Clears a compute shader's `shared` variables as it starts. One invocation does it, and the
//! others wait.
//!
//! With `shared int n;`, `main` starts with
//! `if (gl_LocalInvocationIndex == 0u) n = 0; memoryBarrierShared(); barrier();`

use crate::diagnostic::Result;
use crate::tree::{Shader, Storage, VariableId};
use crate::tree_util::{
    Zeroing, find_main, globals_of, run_at_start_of_main, statements, store_zero,
};

/// Zeroes shared memory.
///
/// # Errors
/// If that takes too much code.
pub fn zero_shared(shader: &mut Shader, how: Zeroing) -> Result<()> {
    clear_shared(shader, globals_of(shader, Storage::Shared).collect(), how)
}

/// Zeroes the variables of `shared`.
pub(in crate::transforms) fn clear_shared(
    shader: &mut Shader,
    shared: Vec<VariableId>,
    how: Zeroing,
) -> Result<()> {
    if shared.is_empty() || find_main(shader).is_none() {
        return Ok(());
    }
    let mut stores = Vec::new();
    for variable in shared {
        let target = shader.name(variable);
        store_zero(shader, target, how, &mut stores)?;
    }
    let text = "if (gl_LocalInvocationIndex == 0u) { $stores; } memoryBarrierShared(); barrier();";
    let clear = statements!(shader, text, stores)?;
    run_at_start_of_main(shader, clear)
}
