//! What the place of an expression lets a rule put there.

use crate::tree::{NodeId, Op, Shader, StaticUse};
use crate::tree_util::once::is_constant_index;
use crate::tree_util::{find_main, is_place};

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
        || is_expression && (is_place(shader, node) || shader.is_constant_expression(node))
    {
        return None;
    }
    let has_appendix_a = shader.dialect.version.number == 100;
    let mut site = Site::Free;
    let mut depth = 0;
    let mut child = node;
    for parent in shader.ancestors(node) {
        match shader.op(parent) {
            Op::Loop(_)
                if has_appendix_a
                    && shader.op(child) != Op::Block
                    && is_counted(shader, parent) =>
            {
                return None;
            }
            Op::Index
                if has_appendix_a
                    && shader.position(child) == 1
                    && is_constant_index(shader, child) =>
            {
                site = Site::Constant
            }
            // Without a `main`, the statements of an initialiser have nowhere to go.
            Op::Unit
                if matches!(shader.op(child), Op::Declaration(_))
                    && find_main(shader).is_none() =>
            {
                site = Site::Constant
            }
            _ => {}
        }
        (depth, child) = (depth + 1, parent);
    }
    Some((site, depth))
}

fn is_counted(shader: &Shader, node: NodeId) -> bool {
    matches!(shader.op(shader.children(node)[0]), Op::Declaration(index) if shader[index].static_use.contains(StaticUse::LOOP_INDEX))
}
