//! Cuts each long chain of `else if`, for a target that counts every link as a level of nesting.
//!
//! A flag leads from one piece to the next. `flatten-sequences` makes that, for any condition that
//! is a sequence.

use super::find_rare;
use crate::diagnostic::Result;
use crate::tree::{Kind, Op, Shader};

const LONGEST: usize = 16;

/// Marks where to cut.
pub fn split_long_chains(shader: &mut Shader) -> Result<()> {
    for node in find_rare(shader, [Kind::If], |node| shader.children(node).len() > 2 * LONGEST + 1)
    {
        for position in (2 * LONGEST..shader.children(node).len() - 1).step_by(2 * LONGEST) {
            let condition = shader.children(node)[position];
            shader.wrap(condition, |shader, condition| shader.build(Op::Sequence, [condition]))?;
        }
    }
    Ok(())
}
