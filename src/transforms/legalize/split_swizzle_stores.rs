//! Rewrites each store to several components of a vector, for a target that has none.
//!
//! - `c.rgb *= k` becomes `c = vec4(c.rgb * k, c.a)`
//! - `v.zx = e` becomes `t = e; v.z = t.x; v.x = t.y`, and so does any such store to memory, where
//!   another invocation may own the other components

use super::{
    STEPS, find_rare, make_repeatable, make_target_repeatable, take_update, with_statements,
};
use crate::diagnostic::Result;
use crate::tree::{Kind, NodeId, Op, Shader, Subtree, Swizzle};
use crate::tree_util::{
    Writers, all_writers, assign, deep_copy, has_side_effects, merge_swizzles, swizzle, temporary,
};

/// Which stores to several components are rewritten.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SwizzleStores {
    /// All.
    All,
    /// Those that other invocations can see.
    InMemory,
}

/// Rewrites each such store, and merges the swizzles under any other. They are all statements by
/// now.
pub fn split_swizzle_stores(shader: &mut Shader, which: SwizzleStores) -> Result<()> {
    let is_swizzled = |update: NodeId| {
        let Some(&target) = shader.children(update).first() else { return false };
        let base_of = |node: NodeId| shader.children(node).first().copied();
        let is_odd = |part: NodeId| match shader.op(part) {
            Op::Swizzle(swizzle) => {
                swizzle.size() > 1 || base_of(part).is_some_and(|it| shader.ty(it).is_scalar())
            }
            _ => false,
        };
        is_odd(target)
            || shader.op(target).is_selection()
                && base_of(target).is_some_and(|it| matches!(shader.op(it), Op::Swizzle(_)))
    };
    let mut updates = find_rare(shader, [Kind::Assign], is_swizzled);
    updates.extend(find_rare(shader, STEPS, is_swizzled));
    for update in updates {
        let [target] = shader.operands(update);
        merge_swizzles(shader, target)?;
        let (Op::Swizzle(components), [vector]) = (shader.op(target), shader.operands(target))
        else {
            continue;
        };
        if components.iter().eq(0..shader.ty(vector).rows() as u8) {
            let vector = shader.take(vector);
            shader.replace(target, vector);
        } else if components.size() > 1
            && (which == SwizzleStores::All || all_writers(shader, vector) > Writers::Invocation)
        {
            with_statements(shader, update, |shader, _, statements| {
                split(shader, update, components, statements)
            })?;
        }
    }
    Ok(())
}

fn split(
    shader: &mut Shader,
    update: NodeId,
    components: Swizzle,
    statements: &mut Vec<Subtree>,
) -> Result<Subtree> {
    make_target_repeatable(shader, update, statements)?;
    let [target] = shader.operands(update);
    let [vector] = shader.operands(target);
    let first = components.get(0);
    let is_run = components.iter().eq(first..first + components.size() as u8);
    let is_private = all_writers(shader, vector) <= Writers::Invocation;
    // The components before the run are read before the value is.
    if let Some(&value) = shader.children(update).get(1)
        && first > 0
        && has_side_effects(shader, value)
    {
        make_repeatable(shader, value, statements)?;
    }
    let (op, mut value) = take_update(shader, update);
    if let Some(op) = op {
        let old = deep_copy(shader, target);
        value = shader.build(Op::Binary(op), [old, value])?;
    }
    if is_run && is_private {
        return rebuild(shader, target, first..first + components.size() as u8, value);
    }
    let (value, declaration) = temporary(shader, value)?;
    let mut last = declaration;
    for (position, component) in components.iter().enumerate() {
        let [whole, source] = [deep_copy(shader, vector), shader.name(value)];
        let part = swizzle(shader, whole, &[component])?;
        let source = swizzle(shader, source, &[position as u8])?;
        statements.push(std::mem::replace(&mut last, assign(shader, part, source)?));
    }
    Ok(last)
}

/// Assigns the whole vector that `target` selects the components in `run` of.
fn rebuild(
    shader: &mut Shader,
    target: NodeId,
    run: std::ops::Range<u8>,
    value: Subtree,
) -> Result<Subtree> {
    let [vector] = shader.operands(target);
    let ty = shader.ty(vector);
    let all = &[0, 1, 2, 3][..ty.rows() as usize];
    let kept = |shader: &mut Shader, components: &[u8]| -> Result<Option<Subtree>> {
        if components.is_empty() {
            return Ok(None);
        }
        let whole = deep_copy(shader, vector);
        let part = swizzle(shader, whole, components)?;
        // The span tells the writer which letters the source has.
        shader.inherit_span(part.id(), target);
        Ok(Some(part))
    };
    let before = kept(shader, &all[..run.start.into()])?;
    let after = kept(shader, &all[run.end.into()..])?;
    let whole = shader.construct(ty, before.into_iter().chain([value]).chain(after))?;
    let vector = shader.take(vector);
    assign(shader, vector, whole)
}
