//! FXC cannot store to a component of a vector, or a column of a matrix, by a computed index.
//!
//! `v[i] = x` becomes `switch (i) { case 0: v[0] = x; break; default: v[1] = x; }`.

use crate::diagnostic::Result;
use crate::transforms::legalize::find_rare;
use crate::tree::{Kind, NodeId, Shader, Storage};
use crate::tree_util::{Choice, choose_elements, is_written};

/// Rewrites each such store, except to a buffer, where the index is part of an offset.
pub fn choose_stored_components(shader: &mut Shader) -> Result<()> {
    choose_elements(shader, Choice::Switch, |shader| {
        find_rare(shader, [Kind::Index], |node| is_computed_store(shader, node))
    })
}

fn is_computed_store(shader: &Shader, node: NodeId) -> bool {
    let &[base, index] = shader.children(node) else { return false };
    shader.ty(base).is_numeric()
        && shader.constant(index).is_none()
        && is_written(shader, node)
        && shader.root_variable(base).is_some_and(|id| shader[id].storage != Storage::Buffer)
}
