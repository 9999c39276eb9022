//! OpenGL ignores `gl_FragDepth` if there is no depth buffer. Metal and WebGPU refuse such a
//! pipeline, even if the store never runs, so the host needs a second shader for it.
//!
//! `gl_FragDepth = z;` becomes `cf_FragDepth = z;`, for a private global.

use crate::diagnostic::Result;
use crate::tree::{BuiltinVariable, Layout, Qualifiers, Shader, StaticUse};
use crate::tree_util::divert_to_global;

/// Takes the depth out of the shader's outputs. The shader still reads back what it has written.
pub fn drop_frag_depth(shader: &mut Shader) -> Result<()> {
    let Some(depth) = shader.find_builtin(BuiltinVariable::FragDepth) else { return Ok(()) };
    divert_to_global(shader, depth)?;
    let depth = &mut shader[depth];
    depth.static_use = StaticUse::empty();
    depth.qualifiers = Qualifiers::empty();
    depth.layout = Layout::default();
    Ok(())
}
