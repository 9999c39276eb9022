//! Makes each array or struct that is constructed the initialiser of a variable, for a target that
//! has only initialiser lists.
//!
//! `f(S(a, b))` becomes `S t = S(a, b); f(t)`. A constant one becomes a global.

use super::{find_rare, with_statements};
use crate::diagnostic::Result;
use crate::transforms::normalize::{defer_global_init, global_constant};
use crate::tree::{Kind, NodeId, Op, Precision, Shader};
use crate::tree_util::{declare_global, temporary};

/// Rewrites each such constructor and constant.
pub fn name_aggregates(shader: &mut Shader) -> Result<()> {
    // Moved later, an initialiser would become an assignment.
    defer_global_init(shader)?;
    let is_aggregate = |node: NodeId| shader.ty(node).is_array() || shader.ty(node).is_struct();
    let is_loose = |node: NodeId| {
        let user = shader.parent(node).filter(|&it| match shader.op(it) {
            Op::Declaration(_) => true,
            op => op == Op::Construct && is_aggregate(it),
        });
        user.is_none() && shader.enclosing_function(node).is_some()
    };
    let is_wanted = |node| is_aggregate(node) && is_loose(node);
    for node in find_rare(shader, [Kind::Construct, Kind::Constant], is_wanted) {
        with_statements(shader, node, |shader, value, statements| {
            if shader.op(node) != Op::Construct {
                let constant = global_constant(shader, node, Precision::None);
                let constant = declare_global(shader, constant, Some(value))?;
                return Ok(shader.name(constant));
            }
            let (local, declaration) = temporary(shader, value)?;
            statements.push(declaration);
            Ok(shader.name(local))
        })?;
    }
    Ok(())
}
