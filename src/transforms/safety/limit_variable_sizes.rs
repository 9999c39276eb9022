//! Refuses variables so large that they would exhaust a driver.

use crate::diagnostic::Result;
use crate::dialect::Limit;
use crate::transforms::normalize::drop_unnamed;
use crate::tree::{Kind, Namespace, Shader, StaticUse, Storage, Variable, VariableId};

/// Holds each variable, and the private ones together, to their limits. A component counts as four bytes.
///
/// Outside WebGL, an array that only a folded `.length()` names does not count.
///
/// # Errors
/// At the first variable past a limit.
pub fn limit_variable_sizes(shader: &mut Shader) -> Result<()> {
    let dropped = drop_measured(shader);
    let (limits, mut total) = (&shader.limits, 0_usize);
    for id in shader
        .variable_ids()
        .filter(|id| shader[*id].namespace == Namespace::User && dropped.binary_search(id).is_err())
    {
        let (bytes, span) = (bytes(shader, id), shader[id].span);
        limits.check(bytes, Limit::MaxVariableBytes, span, "this variable is too large")?;
        if !matches!(shader[id].storage, Storage::Uniform | Storage::Buffer) {
            total += bytes;
            limits.check(bytes, Limit::MaxPrivateVariableBytes, span, "this variable is too large")?;
            limits.check(total, Limit::MaxPrivateBytes, span, "the variables up to this one are too large together")?;
        }
    }
    Ok(())
}

fn bytes(shader: &Shader, variable: VariableId) -> usize {
    usize::try_from(shader.types.components(shader[variable].ty).saturating_mul(4)).unwrap_or(usize::MAX)
}

/// Does early what `drop-unused` would do to such arrays, so that none that is spared can reach a driver.
/// Returns those that went, sorted.
fn drop_measured(shader: &mut Shader) -> Vec<VariableId> {
    let is_measured = |variable: &Variable| variable.static_use.contains(StaticUse::MEASURED);
    if shader.dialect.is_webgl() || !shader.variable_ids().any(|id| is_measured(&shader[id])) {
        return Vec::new();
    }
    drop_unnamed(shader, is_measured);
    let gone = shader.ever_made(Kind::Declaration).filter(|&node| !shader.is_attached(node));
    let mut dropped = Vec::from_iter(gone.filter_map(|node| shader.declared(node)));
    dropped.sort_unstable();
    dropped
}
