//! FXC cannot store by a computed index to a component of a vector, a column of a matrix, or an
//! element of an array in a struct.
//!
//! `v[i] = x` becomes `switch (i) { case 0: v[0] = x; break; default: v[1] = x; }`.

use crate::diagnostic::Result;
use crate::transforms::legalize::find_rare;
use crate::tree::{Kind, NodeId, Op, Shader, Storage, VariableId};
use crate::tree_util::{Choice, choose_elements, is_written};

/// A longer array is left to FXC, which can store to it in a loop that it unrolls.
const LONGEST_MEMBER: u32 = 32;

/// Rewrites each such store, except to a buffer, where the index is part of an offset.
pub fn choose_stored_components(shader: &mut Shader) -> Result<()> {
    choose_elements(shader, Choice::Switch, |shader| {
        find_rare(shader, [Kind::Index], |node| is_computed_store(shader, node))
    })
}

fn is_computed_store(shader: &Shader, node: NodeId) -> bool {
    let &[base, index] = shader.children(node) else { return false };
    let is_short_member =
        shader.selections(base).any(|part| matches!(shader.op(part), Op::Field(_)))
            && shader.types.array_length(shader.ty(base)).is_some_and(|it| it <= LONGEST_MEMBER);
    let is_addressable = |id: VariableId| match shader[id].storage {
        Storage::Shared => is_short_member,
        storage => storage == Storage::Buffer,
    };
    (shader.ty(base).is_numeric() || is_short_member)
        && shader.constant(index).is_none()
        && is_written(shader, node)
        && shader.root_variable(base).is_some_and(|id| !is_addressable(id))
}
