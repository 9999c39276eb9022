//! What the position of an expression lets a rule put there.

use crate::tree::{NodeId, Op, Shader, StaticUse};
use crate::tree_util::once::is_constant_index;
use crate::tree_util::{find_main, needs_lvalue};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Site {
    /// Anything of the right type.
    Free,
    /// Only operators and built-in functions: no statements, and no other calls or variables.
    Constant,
}

/// The site of `node` and its depth. `None` if the tree does not have it, or if it must stay as it
/// is.
pub(super) fn site(shader: &Shader, node: NodeId) -> Option<(Site, usize)> {
    let is_expression = shader.op(node).is_expression();
    if !shader.is_attached(node)
        || is_expression && (needs_lvalue(shader, node) || shader.is_constant_expression(node))
    {
        return None;
    }
    let has_appendix_a = shader.dialect.version.number == 100;
    let mut site = Site::Free;
    let mut depth = 0;
    let mut child = node;
    for parent in shader.ancestors(node) {
        let parent_op = shader.op(parent);
        let child_op = shader.op(child);
        let is_loop_header = matches!(parent_op, Op::Loop(_)) && child_op != Op::Block;
        if has_appendix_a && is_loop_header && is_counted(shader, parent) {
            return None;
        }
        let must_be_constant = match parent_op {
            Op::Index => {
                has_appendix_a && shader.position(child) == 1 && is_constant_index(shader, child)
            }
            // Without a `main`, the statements of an initialiser have nowhere to go.
            Op::Unit => matches!(child_op, Op::Declaration(_)) && find_main(shader).is_none(),
            _ => false,
        };
        if must_be_constant {
            site = Site::Constant;
        }
        depth += 1;
        child = parent;
    }
    Some((site, depth))
}

/// Whether the loop `node` has the form of ESSL 1.00's Appendix A.
fn is_counted(shader: &Shader, node: NodeId) -> bool {
    let start = shader.children(node)[0];
    let Op::Declaration(index) = shader.op(start) else { return false };
    shader[index].static_use.contains(StaticUse::LOOP_INDEX)
}
