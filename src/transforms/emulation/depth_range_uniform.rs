//! Supplies `gl_DepthRange`, which only OpenGL has, from the uniform `depthRange`. That holds near
//! and 1 - far.
//!
//! `gl_DepthRange.far` becomes `1.0 - depthRange.y`.

use crate::diagnostic::Result;
use crate::tree::{BuiltinVariable, Op, Shader, Type};
use crate::tree_util::{declare_uniform, expression, uses_of};

const FIELDS: [&str; 3] = ["$range.x", "1.0 - $range.y", "1.0 - $range.y - $range.x"];

/// Replaces each use.
pub fn depth_range_uniform(shader: &mut Shader) -> Result<()> {
    let Some(builtin) = shader.find_builtin(BuiltinVariable::DepthRange) else { return Ok(()) };
    let uses = uses_of(shader, builtin);
    if uses.is_empty() {
        return Ok(());
    }
    let range = declare_uniform(shader, "depthRange", Type::VEC2)?;
    for node in uses {
        let mut field = |position: usize| expression!(shader, FIELDS[position], range);
        let fields = [field(0)?, field(1)?, field(2)?];
        let (old, new) = match shader.parent(node).map(|user| (user, shader.op(user))) {
            Some((user, Op::Field(position))) => {
                (user, Vec::from(fields).swap_remove(position as usize))
            }
            _ => (node, shader.construct(shader.ty(node), fields)?),
        };
        shader.replace(old, new);
    }
    Ok(())
}
