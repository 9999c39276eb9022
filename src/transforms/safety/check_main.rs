//! Reports a shader that has no `main`.
//!
//! OpenGL compiles such a shader and only fails to link it, and a library of functions has none
//! on purpose. So GLSL or ESSL is still written for it, with a warning.

use crate::diagnostic::{Result, Severity};
use crate::tree::{Shader, find_main, missing_main, misspelled_main};

/// Adds a warning to a shader without `main`.
pub fn warn_of_missing_main(shader: &mut Shader) {
    if find_main(shader).is_none() {
        let warning = missing_main(shader).with_severity(Severity::Warning);
        shader.warnings.push(warning.with_note("without one, it is only a library of functions"));
    }
}

/// Rejects a shader without `main`.
///
/// # Errors
/// If it has none.
pub fn require_main(shader: &Shader) -> Result<()> {
    if find_main(shader).is_none() { Err(missing_main(shader)) } else { Ok(()) }
}

/// Rejects a shader whose `main` has a slip in its name, such as `Main`: that is no library.
///
/// # Errors
/// If it has such a function, and no `main`.
pub fn reject_misspelled_main(shader: &Shader) -> Result<()> {
    if find_main(shader).is_none() && misspelled_main(shader).is_some() {
        return Err(missing_main(shader));
    }
    Ok(())
}
