//! Gives `discard` the meaning that glslang gives it from SPIR-V 1.6 on: the invocation goes on as
//! a helper, so that the derivatives of its neighbours stay defined.
//!
//! `discard;` becomes `demote;`.

use crate::diagnostic::Result;
use crate::tree::{Jump, Op, Shader};

/// Replaces each `discard`. No pass may have removed the code that follows one.
///
/// # Errors
/// Never, for a well-formed tree.
pub fn discard_to_demote(shader: &mut Shader) -> Result<()> {
    let discards = shader.find(Jump::Discard);
    shader.set_ops(discards.into_iter().map(|node| (node, Op::Jump(Jump::Demote))))
}
