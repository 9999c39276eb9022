//! The part of `retarget-dialect` for the versions in which only a whole input or element can be
//! interpolated.
//!
//! `interpolateAtSample(v.xy, s)` becomes `interpolateAtSample(v, s).xy`.

use crate::diagnostic::Result;
use crate::target::builtins::INTERPOLATIONS;
use crate::tree::{Builtin, NodeId, Op, Shader};
use crate::tree_util::call_builtin;

pub(super) fn swizzle_afterwards(shader: &mut Shader) -> Result<()> {
    for function in INTERPOLATIONS {
        for call in shader.find(function) {
            move_swizzles(shader, function, call)?;
        }
    }
    Ok(())
}

fn move_swizzles(shader: &mut Shader, function: Builtin, call: NodeId) -> Result<()> {
    let mut swizzles = Vec::new();
    let mut interpolant = shader.children(call)[0];
    while let op @ Op::Swizzle(_) = shader.op(interpolant) {
        swizzles.push(op);
        interpolant = shader.children(interpolant)[0];
    }
    if swizzles.is_empty() {
        return Ok(());
    }
    shader.wrap(call, |shader, _| {
        let mut arguments = shader.take_children(call);
        arguments[0] = shader.take(interpolant);
        let mut result = call_builtin(shader, function, arguments)?;
        while let Some(swizzle) = swizzles.pop() {
            result = shader.build(swizzle, [result])?;
        }
        Ok(result)
    })
}
