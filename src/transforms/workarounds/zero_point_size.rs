//! Some drivers draw points of any size for a vertex shader that does not set one.
//!
//! `main` starts with `gl_PointSize = 0.0;`

use crate::diagnostic::Result;
use crate::dialect::Stage;
use crate::tree::Shader;
use crate::tree_util::{find_main, run_at_start_of_main, statement};

/// Zeroes the size in a vertex shader.
pub fn zero_point_size(shader: &mut Shader) -> Result<()> {
    if shader.stage() != Stage::Vertex || find_main(shader).is_none() {
        return Ok(());
    }
    let store = statement!(shader, "gl_PointSize = 0.0;")?;
    run_at_start_of_main(shader, store)
}
