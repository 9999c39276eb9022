//! FXC takes an array that holds only copies of inputs for the inputs themselves, and then cannot
//! index it.
//!
//! `a[0] = a_0;` becomes `a[0] = max(a_0, a_0);`, if an index into `a` is computed.

use hashbrown::HashSet;

use crate::diagnostic::Result;
use crate::transforms::legalize::find_rare;
use crate::tree::{Kind, NodeId, Op, Shader, Storage};
use crate::tree_util::{expression, uses_where};

/// Rewrites the copy to the first element of each such array.
pub fn detach_input_arrays(shader: &mut Shader) -> Result<()> {
    let is_computed = |node: NodeId| match *shader.children(node) {
        [base, index] => !shader.ty(base).is_vector() && shader.constant(index).is_none(),
        _ => false,
    };
    let indexed = find_rare(shader, [Kind::Index], is_computed).into_iter();
    let indexed = HashSet::<_>::from_iter(indexed.filter_map(|node| shader.root_variable(node)));
    if indexed.is_empty() {
        return Ok(());
    }
    let mut copies = uses_where(shader, |id| shader[id].storage == Storage::In);
    copies.retain(|&(node, _)| {
        let ty = shader.ty(node);
        (ty.is_scalar() || ty.is_vector())
            && !ty.is_bool()
            && copied_to_first_element(shader, node)
                .and_then(|element| shader.root_variable(element))
                .is_some_and(|id| indexed.contains(&id))
    });
    for (node, input) in copies {
        shader.wrap(node, |shader, _| expression!(shader, "max($input, $input)", input))?;
    }
    Ok(())
}

/// The first element of something, if `value` is assigned to one.
fn copied_to_first_element(shader: &Shader, value: NodeId) -> Option<NodeId> {
    let assignment = shader.parent(value).filter(|&it| shader.op(it) == Op::Assign(None))?;
    let [target] = shader.operands(assignment);
    let is_first =
        shader.op(target) == Op::Index && shader.integer(shader.children(target)[1]) == Some(0);
    is_first.then_some(target)
}
