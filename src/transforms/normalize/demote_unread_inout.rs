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
    if !shader.dialect.has(Feature::FramebufferFetch) {
        return;
    }
    let Some((_, body)) = find_main(shader) else { return };
    let targets = certain_targets(shader, body);
    let colors: Vec<VariableId> = globals_of(shader, Storage::InOut).collect();
    for color in colors {
        if is_overwritten(shader, color, &targets)
            && !uses_of(shader, color).iter().any(|&node| is_read(shader, node))
        {
            shader[color].storage = Storage::Out;
            shader[color].layout.remove(LayoutKey::Noncoherent);
        }
    }
}

/// The left sides of the assignments that `body` makes before it can return.
fn certain_targets(shader: &Shader, body: NodeId) -> Vec<NodeId> {
    let mut targets = Vec::new();
    for &statement in shader.children(body) {
        if shader.descendants(statement).any(|node| shader.op(node) == Op::Return) {
            break;
        }
        if shader.op(statement) == Op::Assign(None) {
            targets.push(shader.children(statement)[0]);
        }
    }
    targets
}

/// Whether `targets` cover every component of `color`.
fn is_overwritten(shader: &Shader, color: VariableId, targets: &[NodeId]) -> bool {
    let mut stored = Vec::new();
    for &target in targets {
        if shader.root_variable(target) == Some(color) {
            stored.extend(components(shader, target).unwrap_or_default());
        }
    }
    tiny_sort::unstable::sort(&mut stored);
    stored.dedup();
    stored.len() as u64 == shader.types.components(shader[color].ty)
}

/// Which components of its variable `target` is, if that is known.
fn components(shader: &Shader, target: NodeId) -> Option<Vec<u64>> {
    let count = shader.types.components(shader.ty(target));
    match (shader.op(target), shader.children(target)) {
        (Op::Swizzle(swizzle), &[base]) => {
            let all = components(shader, base)?;
            Some(swizzle.iter().map(|component| all[usize::from(component)]).collect())
        }
        (Op::Index, &[base, index]) => {
            let all = components(shader, base)?;
            let element = all.chunks(count as usize).nth(shader.integer(index)? as usize)?;
            Some(element.to_vec())
        }
        _ => Some((0..count).collect()),
    }
}
