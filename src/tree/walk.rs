//! Going over a subtree without recursion or allocation.

use smallvec::{SmallVec, smallvec};

use super::{NodeId, Shader};

impl Shader {
    /// `node` and all below it, each parent before its children.
    #[inline]
    pub fn descendants(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        Walk::new(self, node)
    }

    /// The number of nodes on the longest way down from `node`.
    pub fn height(&self, node: NodeId) -> usize {
        let mut walk = Walk::new(self, node);
        let mut height = 0;
        while walk.upcoming.is_some() {
            height = height.max(walk.depth);
            walk.next();
        }
        height
    }

    /// Whether some node, in the tree or not, may have more than `most` ancestors. It reads the
    /// arena in order, which is far quicker than a walk. `false` is certain.
    pub(crate) fn may_be_deeper_than(&self, most: u8) -> bool {
        let mut depths: SmallVec<[u8; 256]> = smallvec![0; self.nodes.len()];
        let depths = depths.as_mut_slice();
        for (index, node) in self.nodes.iter().enumerate().rev() {
            // Nearly every node is older than its parent, whose depth is then known.
            let mut ancestor = node.parent;
            let mut steps = 1;
            while ancestor > Self::ROOT && ancestor.index() < index {
                ancestor = self.node(ancestor).parent;
                steps += 1;
            }
            let depth = steps + usize::from(depths[ancestor.index()]);
            if depth > most.into() {
                return true;
            }
            depths[index] = depth as u8;
        }
        false
    }
}

struct Walk<'a> {
    shader: &'a Shader,
    top: NodeId,
    upcoming: Option<NodeId>,
    /// The depth of `upcoming`, where `top` has 1.
    depth: usize,
}

impl<'a> Walk<'a> {
    #[inline]
    fn new(shader: &'a Shader, top: NodeId) -> Self {
        Self { shader, top, upcoming: Some(top), depth: 1 }
    }

    /// The first child of `node`, or else the next sibling of the nearest node that has one.
    fn successor(&mut self, mut node: NodeId) -> Option<NodeId> {
        let mut visited_children = 0;
        loop {
            let unvisited = &self.shader.children(node)[visited_children..];
            if let Some(child) = unvisited.iter().find_map(|child| child.present()) {
                self.depth += 1;
                return Some(child);
            }
            if node == self.top {
                return None;
            }
            visited_children = self.shader.position(node) + 1;
            node = self.shader.parent(node)?;
            self.depth -= 1;
        }
    }
}

impl Iterator for Walk<'_> {
    type Item = NodeId;

    #[inline]
    fn next(&mut self) -> Option<NodeId> {
        let node = self.upcoming?;
        self.upcoming = self.successor(node);
        Some(node)
    }
}
