//! Checking what the user has made of a tree, before chamfer's own passes rely on it.

use crate::diagnostic::{Result, Severity, codes};
use crate::interface;
use crate::tree::{Shader, verify};
use crate::tree_util::{check_names, forget_static_use, record_static_use};

/// Holds a shader that may have been edited since it was parsed to the parser's rules.
pub(super) fn review_parsed(shader: &mut Shader) -> Result<()> {
    let checked = check_parsed(shader).map_err(|error| error.with_code(codes::ILL_FORMED));
    checked.map_err(|error| {
        error.with_note("an edit did this, before the shader was given to `translate_parsed`")
    })?;
    forget_static_use(shader);
    record_static_use(shader);
    Ok(())
}

fn check_parsed(shader: &Shader) -> Result<()> {
    verify(shader)?;
    check_names(shader)?;
    let mut findings = interface::check(shader).into_iter();
    findings.find(|finding| finding.severity() == Severity::Error).map_or(Ok(()), Err)
}

/// Checks what the user's pass `name` has made of `shader`.
///
/// The lowering makes names that the source could not have, so they are checked only if they were
/// right before.
pub(super) fn review_pass(name: &str, shader: &mut Shader, had_valid_names: bool) -> Result<()> {
    let checked =
        verify(shader).and_then(|()| if had_valid_names { check_names(shader) } else { Ok(()) });
    let checked = checked.map_err(|error| error.with_code(codes::ILL_FORMED));
    checked.map_err(|error| error.with_note(format!("the pass `{name}` did this")))?;
    record_static_use(shader);
    Ok(())
}
