//! Going over a subtree without recursion or allocation.

use super::{NodeId, Shader};

impl Shader {
    /// `node` and all below it, each parent before its children.
    #[inline]
    pub fn descendants(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.descendants_with_depth(node).map(|(node, _)| node)
    }

    /// The number of nodes on the longest way down from `node`.
    pub fn height(&self, node: NodeId) -> usize {
        self.descendants_with_depth(node).map(|(_, depth)| depth).max().unwrap_or(0)
    }

    #[inline]
    fn descendants_with_depth(&self, top: NodeId) -> impl Iterator<Item = (NodeId, usize)> {
        std::iter::successors(Some((top, 1)), move |&(mut node, mut depth)| {
            let mut skipped = 0;
            loop {
                if let Some(child) =
                    self.children(node)[skipped..].iter().find_map(|child| child.present())
                {
                    return Some((child, depth + 1));
                }
                if node == top {
                    return None;
                }
                (skipped, node, depth) = (self.position(node) + 1, self.parent(node)?, depth - 1);
            }
        })
    }
}
