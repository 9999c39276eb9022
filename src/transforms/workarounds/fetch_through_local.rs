//! On Qualcomm's driver, reading an `inout` colour gives the framebuffer's, whatever the shader has
//! written since.
//!
//! `inout vec4 c;` becomes a global, which is loaded as `main` starts and stored at exit.

use crate::diagnostic::Result;
use crate::tree::{Shader, Storage, VariableId};
use crate::tree_util::{
    expression, globals_of, run_at_end_of_main, run_at_start_of_main, stand_in_for,
};

/// Gives each `inout` output a private copy.
///
/// # Errors
/// If the shader has no `main`.
pub fn fetch_through_local(shader: &mut Shader) -> Result<()> {
    let colors: Vec<VariableId> = globals_of(shader, Storage::InOut).collect();
    let mut loads = Vec::new();
    let mut stores = Vec::new();
    for own in colors {
        let color = stand_in_for(shader, own)?;
        loads.push(expression!(shader, "$own = $color", own, color)?);
        stores.push(expression!(shader, "$color = $own", own, color)?);
    }
    run_at_start_of_main(shader, loads)?;
    run_at_end_of_main(shader, stores)
}
