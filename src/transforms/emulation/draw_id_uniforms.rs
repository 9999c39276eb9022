//! Turns `gl_DrawID`, `gl_BaseVertex` and `gl_BaseInstance` into uniforms, for a host that makes a
//! multi-draw a loop.
//!
//! `gl_DrawID` becomes `cf_DrawID`. Reflection lists the uniforms under their `gl_` names.

use crate::diagnostic::Result;
use crate::tree::{BuiltinVariable, Shader, Type};
use crate::tree_util::{declare_uniform, replace_variable};

/// Replaces those of the three that the shader uses.
pub fn draw_id_uniforms(shader: &mut Shader) -> Result<()> {
    use BuiltinVariable::{BaseInstance, BaseVertex, DrawID};
    for builtin in [DrawID, BaseVertex, BaseInstance] {
        if let Some(variable) = shader.find_builtin(builtin) {
            let uniform = declare_uniform(shader, builtin.name(), Type::INT)?;
            replace_variable(shader, variable, uniform)?;
        }
    }
    Ok(())
}
