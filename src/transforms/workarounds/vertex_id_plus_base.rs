//! Apple's driver for AMD leaves the base vertex of a draw out of `gl_VertexID`.
//!
//! `gl_VertexID` becomes `gl_VertexID + baseVertex`, with the uniform that reflection lists as
//! `gl_BaseVertex`.

use crate::diagnostic::Result;
use crate::tree::{BuiltinVariable, Shader, Type};
use crate::tree_util::{declare_uniform, rewrite};

/// Adds the base to each use.
pub fn vertex_id_plus_base(shader: &mut Shader) -> Result<()> {
    if !shader.uses(BuiltinVariable::VertexID) {
        return Ok(());
    }
    let base = declare_uniform(shader, BuiltinVariable::BaseVertex.name(), Type::INT)?;
    rewrite!(shader, "gl_VertexID => gl_VertexID + $base;", base)
}
