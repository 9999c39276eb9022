//! Clears a compute shader's `shared` variables as it starts. One invocation does it, and the
//! others wait.
//!
//! With `shared int n;`, `main` starts with
//! `if (gl_LocalInvocationIndex == 0u) n = 0; memoryBarrierShared(); barrier();`

use crate::diagnostic::Result;
use crate::tree::{Shader, Storage};
use crate::tree_util::{Zeroing, clear_shared, globals_of};

/// Zeroes shared memory.
///
/// # Errors
/// If that takes too much code.
pub fn zero_shared(shader: &mut Shader, how: Zeroing) -> Result<()> {
    clear_shared(shader, globals_of(shader, Storage::Shared).collect(), how)
}
