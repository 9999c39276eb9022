//! Replaces a computed index into an array of resources whose elements are bound one by one.
//!
//! `texture(s[i], p)` becomes
//! `switch (i) { case 0: t = texture(s[0], p); break; default: t = texture(s[1], p); }`.

use super::split_resources::is_split;
use crate::diagnostic::Result;
use crate::tree::{Kind, NodeId, Shader, has_side_effects};
use crate::tree_util::{Choice, choose_elements};

/// Leaves only constant indices into such arrays. The index of an array's only element may stay
/// computed, unless it has side effects.
///
/// # Errors
/// If that takes too much code.
pub fn choose_split_resources(shader: &mut Shader) -> Result<()> {
    if !shader.types.has_other_than_numeric_arrays()
        || !shader.globals().any(|(id, _)| is_split(shader, &shader[id]))
    {
        return Ok(());
    }
    let needs_choice = |shader: &Shader, node: NodeId| {
        let [base, index] = shader.operands(node);
        shader.symbol(base).is_some_and(|id| is_split(shader, &shader[id]))
            && shader.constant(index).is_none()
            && (shader.types.part_count(shader.ty(base)) > 1 || has_side_effects(shader, index))
    };
    choose_elements(shader, Choice::Switch, |shader| {
        shader.find_where(Kind::Index, |node| needs_choice(shader, node))
    })
}
