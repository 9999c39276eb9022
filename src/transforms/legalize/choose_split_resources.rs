//! Replaces a computed index into an array of resources whose elements are bound one by one.
//!
//! `texture(s[i], p)` becomes
//! `switch (i) { case 0: t = texture(s[0], p); break; default: t = texture(s[1], p); }`.

use crate::diagnostic::Result;
use crate::tree::{Kind, LayoutKey, NodeId, Shader, VariableId};
use crate::tree_util::{Choice, choose_elements};

/// Leaves only constant indices into such arrays.
///
/// # Errors
/// If that takes too much code.
pub fn choose_split_resources(shader: &mut Shader) -> Result<()> {
    let is_split =
        |shader: &Shader, id: VariableId| shader[id].layout.has(LayoutKey::ElementBinding);
    if !shader.types.has_other_than_numeric_arrays()
        || !shader.globals().any(|(id, _)| is_split(shader, id))
    {
        return Ok(());
    }
    let is_computed = |shader: &Shader, node: NodeId| {
        let [base, index] = shader.operands(node);
        shader.symbol(base).is_some_and(|id| is_split(shader, id))
            && shader.constant(index).is_none()
    };
    choose_elements(shader, Choice::Switch, |shader| {
        shader.find_where(Kind::Index, |node| is_computed(shader, node))
    })
}
