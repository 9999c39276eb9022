//! Refuses variables so large that they would exhaust a driver.

use crate::diagnostic::Result;
use crate::dialect::Limit;
use crate::tree::{Kind, Namespace, NodeId, Op, Shader, StaticUse, Storage, VariableId};
use crate::tree_util::{Edits, update_tree};

/// Holds each variable, and the private ones together, to their limits. A component counts as four bytes.
///
/// Outside WebGL, a large variable that only a folded `.length()` names is dropped and not refused.
///
/// # Errors
/// At the first variable past a limit.
pub fn limit_variable_sizes(shader: &mut Shader) -> Result<()> {
    let dropped = if shader.dialect.is_webgl() { Vec::new() } else { drop_large_unused(shader)? };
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

/// Returns the variables that it has dropped, sorted.
fn drop_large_unused(shader: &mut Shader) -> Result<Vec<VariableId>> {
    let is_listed =
        |node: NodeId| shader.parent(node).is_some_and(|list| matches!(shader.op(list), Op::Block | Op::Unit));
    let as_large = |node: NodeId| match (shader.op(node), shader.children(node)) {
        (Op::Declaration(id), [])
            if matches!(shader[id].storage, Storage::Local | Storage::Global) && is_listed(node) =>
        {
            (bytes(shader, id) > shader.limits.count(Limit::MaxPrivateVariableBytes)).then_some((id, node))
        }
        _ => None,
    };
    let mut large: Vec<(VariableId, NodeId)> = shader.ever_made(Kind::Declaration).filter_map(as_large).collect();
    if large.is_empty() {
        return Ok(Vec::new());
    }
    let mut used: Vec<VariableId> =
        shader.find(Kind::Symbol).into_iter().filter_map(|node| shader.symbol(node)).collect();
    used.sort_unstable();
    large.retain(|(id, _)| shader[*id].static_use.contains(StaticUse::NAMED) && used.binary_search(id).is_err());
    large.sort_unstable();
    let mut edits = Edits::default();
    large.iter().for_each(|&(_, declaration)| edits.remove(declaration));
    update_tree(shader, edits).map(|()| large.into_iter().map(|(id, _)| id).collect())
}
