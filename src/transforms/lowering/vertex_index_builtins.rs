//! Replaces `gl_VertexID` with `gl_VertexIndex`, and `gl_InstanceID` with
//! `gl_InstanceIndex - gl_BaseInstance`.
//!
//! Both vertex numbers include the base vertex, but only Vulkan's instance number includes the
//! first instance. `gl_BaseInstance` is a uniform here, since the built-in needs a feature that
//! devices may lack.

use crate::diagnostic::Result;
use crate::tree::BuiltinVariable::{
    BaseInstance, InstanceID, InstanceIndex, VertexID, VertexIndex,
};
use crate::tree::{Shader, Type};
use crate::tree_util::{builtin_variable, declare_uniform, expression, replace_builtin};

/// Replaces those of the two that the shader uses.
pub fn vertex_index_builtins(shader: &mut Shader) -> Result<()> {
    replace_builtin(shader, VertexID, |shader| Ok(builtin_variable(shader, VertexIndex)))?;
    if !shader.uses(InstanceID) {
        return Ok(());
    }
    let base = declare_uniform(shader, BaseInstance.name(), Type::INT)?;
    replace_builtin(shader, InstanceID, |shader| {
        let index = builtin_variable(shader, InstanceIndex);
        expression!(shader, "$index - $base", index, base)
    })
}

/// Replaces `gl_InstanceID` with `gl_InstanceIndex`, for a host whose draws start at instance 0.
pub fn instance_id_as_index(shader: &mut Shader) -> Result<()> {
    replace_builtin(shader, InstanceID, |shader| Ok(builtin_variable(shader, InstanceIndex)))
}
