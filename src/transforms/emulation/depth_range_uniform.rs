//! Supplies `gl_DepthRange`, which only OpenGL has, from the uniform `depthRange`. That holds near
//! and 1 - far.
//!
//! `gl_DepthRange.far` becomes `1.0 - depthRange.y`.

use crate::diagnostic::Result;
use crate::tree::{BuiltinVariable, Op, Shader, Type};
use crate::tree_util::{declare_uniform, expression, uses_of};

/// `near`, `far` and `diff`.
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
        if let Some(user) = shader.parent(node)
            && let Op::Field(position) = shader.op(user)
        {
            let field = expression!(shader, FIELDS[position as usize], range)?;
            shader.replace(user, field);
            continue;
        }
        let mut fields = Vec::new();
        for text in FIELDS {
            fields.push(expression!(shader, text, range)?);
        }
        let whole = shader.construct(shader.ty(node), fields)?;
        shader.replace(node, whole);
    }
    Ok(())
}
