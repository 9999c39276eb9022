//! Makes a plain output of an `inout` colour that the shader overwrites unread, which spares the
//! fetch.
//!
//! `inout vec4 c; void main() { c = v; }` becomes `out vec4 c; void main() { c = v; }`

use crate::dialect::Feature;
use crate::tree::{LayoutKey, NodeId, Op, Shader, Storage, VariableId};
use crate::tree_util::{find_main, globals_of, is_read, uses_of};

/// Demotes each output that nothing reads, and whose every component `main` stores before it can
/// return.
pub fn demote_unread_inout(shader: &mut Shader) {
    let Some((_, body)) =
        shader.dialect.has(Feature::FramebufferFetch).then(|| find_main(shader)).flatten()
    else {
        return;
    };
    let may_return = |&statement: &NodeId| {
        shader.descendants(statement).any(|node| shader.op(node) == Op::Return)
    };
    let certain = shader.children(body).iter().copied().take_while(|it| !may_return(it));
    let stores = certain.filter(|&statement| shader.op(statement) == Op::Assign(None));
    let targets: Vec<NodeId> = stores.map(|store| shader.children(store)[0]).collect();
    let is_overwritten = |&color: &VariableId| {
        let own = targets.iter().filter(|&&target| shader.root_variable(target) == Some(color));
        let mut stored: Vec<u64> =
            own.flat_map(|&target| components(shader, target)).flatten().collect();
        stored.sort_unstable();
        stored.dedup();
        stored.len() as u64 == shader.types.components(shader[color].ty)
            && !uses_of(shader, color).into_iter().any(|node| is_read(shader, node))
    };
    let colors = globals_of(shader, Storage::InOut);
    for color in Vec::from_iter(colors.filter(is_overwritten)) {
        shader[color].storage = Storage::Out;
        shader[color].layout.remove(LayoutKey::Noncoherent);
    }
}

/// Which components of its variable `target` is, if that is known.
fn components(shader: &Shader, target: NodeId) -> Option<Vec<u64>> {
    let count = shader.types.components(shader.ty(target));
    match (shader.op(target), shader.children(target)) {
        (Op::Swizzle(swizzle), &[base]) => components(shader, base)
            .map(|all| swizzle.iter().map(|it| all[usize::from(it)]).collect()),
        (Op::Index, &[base, index]) => components(shader, base)?
            .chunks(count as usize)
            .nth(shader.integer(index)? as usize)
            .map(Vec::from),
        _ => Some((0..count).collect()),
    }
}
