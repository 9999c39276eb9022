//! Refuses variables so large that they would exhaust a driver.

use crate::diagnostic::Result;
use crate::dialect::Limit;
use crate::tree::{Namespace, Shader, Storage};

/// Holds each variable, and the private ones together, to their limits. A component counts as four bytes.
///
/// # Errors
/// At the first variable past a limit.
pub fn limit_variable_sizes(shader: &mut Shader) -> Result<()> {
    let (limits, mut total) = (&shader.limits, 0_usize);
    for variable in shader.variable_ids().map(|id| &shader[id]).filter(|it| it.namespace == Namespace::User) {
        let bytes = usize::try_from(shader.types.components(variable.ty).saturating_mul(4)).unwrap_or(usize::MAX);
        limits.check(bytes, Limit::MaxVariableBytes, variable.span, "this variable is too large")?;
        if !matches!(variable.storage, Storage::Uniform | Storage::Buffer) {
            total += bytes;
            limits.check(bytes, Limit::MaxPrivateVariableBytes, variable.span, "this variable is too large")?;
            limits.check(
                total,
                Limit::MaxPrivateBytes,
                variable.span,
                "the variables up to this one are too large together",
            )?;
        }
    }
    Ok(())
}
