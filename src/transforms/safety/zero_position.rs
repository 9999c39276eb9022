//! Some drivers link no vertex shader that never writes its position.
//!
//! `main` starts with `gl_Position = vec4(0.0);`

use crate::analysis::retain_read_unwritten;
use crate::diagnostic::Result;
use crate::dialect::Stage;
use crate::tree::{BuiltinVariable, Shader, Type};
use crate::tree_util::{assign, find_main, run_at_start_of_main, zero};

/// Zeroes the position, unless it is surely written.
pub fn zero_position(shader: &mut Shader) -> Result<()> {
    if shader.stage() != Stage::Vertex || find_main(shader).is_none() {
        return Ok(());
    }
    let mut unwritten = vec![shader.builtin(BuiltinVariable::Position)];
    retain_read_unwritten(shader, &mut unwritten);
    let Some(position) = unwritten.pop() else { return Ok(()) };
    let position = shader.name(position);
    let zero = zero(shader, Type::VEC4)?;
    let store = assign(shader, position, zero)?;
    run_at_start_of_main(shader, store)
}
