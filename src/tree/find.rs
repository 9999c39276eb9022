//! Looking nodes up by what they do, without a walk of the tree.
//!
//! The nodes that were made with one [`Key`] form a chain. A node whose operation has been changed
//! stays in its old chain, and is listed in `rekeyed` under its new key. If that key has no chain
//! yet, it gets one of the root alone.

use super::{Builtin, Key, NodeId, Shader};

impl Shader {
    /// Whether a node with this key was ever made. This is a flag test, and `false` is certain.
    #[inline]
    pub fn may_contain(&self, key: impl Into<Key>) -> bool {
        self.latest[key.into().index()] != NodeId::NONE
    }

    /// The nodes of the tree that have this key, oldest first. So in parsed code, operands come
    /// before their users.
    #[inline]
    pub fn find(&self, key: impl Into<Key>) -> Vec<NodeId> {
        let key = key.into();
        if self.may_contain(key) { self.find_matching(key, None) } else { Vec::new() }
    }

    /// Those nodes of [`find`](Self::find) that `is_wanted` accepts.
    #[inline]
    pub fn find_where(
        &self,
        key: impl Into<Key>,
        is_wanted: impl Fn(NodeId) -> bool,
    ) -> Vec<NodeId> {
        let key = key.into();
        if self.may_contain(key) { self.find_matching(key, Some(&is_wanted)) } else { Vec::new() }
    }

    fn find_matching(&self, key: Key, is_wanted: Option<&dyn Fn(NodeId) -> bool>) -> Vec<NodeId> {
        let mut found = Vec::new();
        for node in self.find_including_detached(key) {
            if self.is_attached(node) && is_wanted.is_none_or(|is_wanted| is_wanted(node)) {
                found.push(node);
            }
        }
        found.reverse();
        if !self.rekeyed.is_empty() {
            found.sort_unstable();
            found.dedup();
        }
        found
    }

    /// The nodes of the tree that have any of `keys`, oldest first.
    pub fn find_any(&self, keys: &[Key]) -> Vec<NodeId> {
        let mut found = Vec::new();
        for &key in keys {
            found.extend(self.find_including_detached(key).filter(|&id| self.is_attached(id)));
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The nodes that have this key, in no order, with those that are gone from the tree and may
    /// lack their children. It is quicker than [`find`](Self::find) where a test of the node alone
    /// rules most out.
    #[inline]
    pub fn find_including_detached(&self, key: impl Into<Key>) -> impl Iterator<Item = NodeId> {
        let key = key.into();
        NodesWithKey {
            shader: self,
            key,
            next: self.latest[key.index()],
            rekeyed: self.rekeyed_as(key),
        }
    }

    /// The built-in functions that the shader [may contain](Self::may_contain) a call of.
    pub fn builtins_ever_called(&self) -> impl Iterator<Item = Builtin> {
        self.called.iter().copied()
    }

    #[inline]
    fn rekeyed_as(&self, key: Key) -> &[NodeId] {
        if self.rekeyed.is_empty() { &[] } else { self.look_up_rekeyed(key) }
    }

    #[inline(never)]
    fn look_up_rekeyed(&self, key: Key) -> &[NodeId] {
        self.rekeyed.get(&key).map_or(&[], Vec::as_slice)
    }
}

struct NodesWithKey<'a> {
    shader: &'a Shader,
    key: Key,
    /// The rest of the key's chain.
    next: NodeId,
    rekeyed: &'a [NodeId],
}

impl Iterator for NodesWithKey<'_> {
    type Item = NodeId;

    #[inline]
    fn next(&mut self) -> Option<NodeId> {
        loop {
            let mut node = self.next;
            if node == NodeId::NONE {
                node = *self.rekeyed.split_off_first()?;
            } else {
                self.next = self.shader.node(node).earlier;
            }
            if self.shader.key(node) == self.key {
                return Some(node);
            }
        }
    }
}
