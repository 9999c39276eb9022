//! The ways to change the tree. Each keeps parents and positions right.

use std::collections::BinaryHeap;
use std::ops::Range;

use smallvec::SmallVec;

use super::node::Node;
use super::{Builtin, NodeId, Op, Precision, Shader, Type, typing};
use crate::diagnostic::{Result, Span};
use crate::dialect::Limit;

/// A node that has no parent, with all below it.
///
/// Attaching consumes it, so a second use needs [`deep_copy`](crate::tree_util::deep_copy). Taking
/// one node twice does give two of these, and then [`verify`](super::verify) finds that the node
/// has two parents.
#[derive(Debug, PartialEq, Eq)]
#[must_use = "a subtree does nothing until it is attached"]
pub struct Subtree(pub(crate) NodeId);

impl Subtree {
    /// An absent part of a loop.
    pub const NONE: Self = Self(NodeId::NONE);

    /// Its top node, to read it by.
    #[inline]
    pub const fn id(&self) -> NodeId {
        self.0
    }

    /// `self`, unless it is [`NONE`](Self::NONE).
    pub fn present(self) -> Option<Self> {
        self.0.present().map(Self)
    }
}

/// One statement is a list of statements too.
impl IntoIterator for Subtree {
    type Item = Self;
    type IntoIter = std::iter::Once<Self>;

    fn into_iter(self) -> Self::IntoIter {
        std::iter::once(self)
    }
}

/// Keeps what is generic over the list of children small, since each kind of list gets a copy.
fn ids(subtrees: impl IntoIterator<Item = Subtree>) -> Ids {
    let mut ids = Ids::new();
    for subtree in subtrees {
        ids.push(subtree.0);
    }
    ids
}

type Ids = SmallVec<[NodeId; 16]>;

/// The place that a node has been taken from.
struct Gap {
    node: NodeId,
    parent: NodeId,
    position: usize,
    span: Span,
}

impl Shader {
    /// Adds a node of a type that the caller has checked, over children that have no parent.
    #[inline(always)]
    pub(crate) fn add_node(&mut self, op: Op, ty: Type, span: Span, children: &[NodeId]) -> NodeId {
        let precision = typing::precision(self, op, ty, children);
        self.add_node_with(op, ty, precision, span, children)
    }

    #[inline(always)]
    pub(crate) fn add_node_with(
        &mut self,
        op: Op,
        ty: Type,
        precision: Precision,
        span: Span,
        children: &[NodeId],
    ) -> NodeId {
        let id = NodeId(self.nodes.len() as u32);
        let key = op.key();
        let first = self.links.len() as u32;
        let count = children.len() as u32;
        for (position, &child) in children.iter().enumerate() {
            self.links.push(child);
            self.adopt(id, position, child);
        }
        let earlier = std::mem::replace(&mut self.latest[key.index()], id);
        if let (Op::Builtin(overload), NodeId::NONE) = (op, earlier) {
            self.note_call(overload.function());
        }
        let parent = NodeId::NONE;
        self.nodes.push(Node {
            op,
            ty,
            span,
            first,
            count,
            parent,
            position: 0,
            key,
            earlier,
            precision,
            has_room: false,
        });
        id
    }

    #[inline(never)]
    fn note_call(&mut self, builtin: Builtin) {
        if !self.called.contains(&builtin) {
            self.called.push(builtin);
        }
    }

    #[inline(always)]
    fn adopt(&mut self, parent: NodeId, position: usize, child: NodeId) {
        if child != NodeId::NONE {
            let child = &mut self.nodes[child.index()];
            child.parent = parent;
            child.position = position as u32;
        }
    }

    /// A node that does `op` with `children`, of the type that follows from them.
    ///
    /// # Errors
    /// If `op` does not accept these children. No conversion is implicit.
    pub fn build(
        &mut self,
        op: Op,
        children: impl IntoIterator<Item = Subtree>,
    ) -> Result<Subtree> {
        self.build_from(op, None, &ids(children))
    }

    /// The constructor of `ty`.
    ///
    /// # Errors
    /// If `arguments` do not make a `ty`.
    pub fn construct(
        &mut self,
        ty: Type,
        arguments: impl IntoIterator<Item = Subtree>,
    ) -> Result<Subtree> {
        self.build_from(Op::Construct, Some(ty), &ids(arguments))
    }

    fn build_from(&mut self, op: Op, ty: Option<Type>, children: &[NodeId]) -> Result<Subtree> {
        let ty = typing::result_type(self, op, ty, children)?;
        let node = self.add_node(op, ty, Span::NONE, children);
        if let Op::Function(function) = op {
            self[function].definition = Some(node);
        }
        Ok(Subtree(node))
    }

    /// Takes `node` from its parent. It leaves a gap: fill it with [`set_child`](Self::set_child),
    /// or replace the parent.
    #[inline]
    pub fn take(&mut self, node: NodeId) -> Subtree {
        self.swap(node, Subtree::NONE)
    }

    /// Takes the first `N` children of `node`, to build its replacement from:
    /// `let [x, y] = shader.take_operands(call)`.
    ///
    /// # Panics
    /// If there are fewer.
    pub fn take_operands<const N: usize>(&mut self, node: NodeId) -> [Subtree; N] {
        self.operands(node).map(|operand| self.take(operand))
    }

    /// Takes all children of `node`, which is left with none.
    pub fn take_children(&mut self, node: NodeId) -> Vec<Subtree> {
        self.splice(node, 0..self.children(node).len(), [])
    }

    /// Puts `new` where `old` is, and hands back `old`. If `new` has no span, it gets that of
    /// `old`.
    #[inline]
    pub fn swap(&mut self, old: NodeId, new: Subtree) -> Subtree {
        self.replace(old, new);
        Subtree(old)
    }

    /// Puts `new` where `old` is. If `new` has no span, it gets that of `old`.
    pub fn replace(&mut self, old: NodeId, new: Subtree) {
        self.inherit_span(new.0, old);
        if let Some(parent) = self.parent(old) {
            self.set_child(parent, self.position(old), new);
        }
    }

    /// Takes `node`, and puts what `build` makes of it in its place: `x` may become
    /// `clamp(x, 0.0, 1.0)`.
    ///
    /// # Errors
    /// Those of `build`, which get the span of `node` if they have none.
    ///
    /// # Panics
    /// If `node` has no parent.
    pub fn wrap(
        &mut self,
        node: NodeId,
        build: impl FnOnce(&mut Self, Subtree) -> Result<Subtree>,
    ) -> Result<()> {
        let gap = self.open_gap(node);
        let built = build(self, Subtree(node));
        self.fill_gap(&gap, built)
    }

    fn open_gap(&mut self, node: NodeId) -> Gap {
        let parent = self.parent(node).expect("the node has a parent");
        let gap = Gap { node, parent, position: self.position(node), span: self.span(node) };
        self.set_child(parent, gap.position, Subtree::NONE);
        gap
    }

    fn fill_gap(&mut self, gap: &Gap, built: Result<Subtree>) -> Result<()> {
        let new = built.map_err(|error| error.or_at(gap.span))?;
        self.inherit_span(new.0, gap.node);
        self.set_child(gap.parent, gap.position, new);
        Ok(())
    }

    pub(crate) fn inherit_span(&mut self, heir: NodeId, from: NodeId) {
        if heir != NodeId::NONE && self.node(heir).span == Span::NONE {
            self.nodes[heir.index()].span = self.node(from).span;
        }
    }

    /// Makes `child` the child of `parent` at `position`.
    pub fn set_child(&mut self, parent: NodeId, position: usize, child: Subtree) {
        let old = self.children(parent)[position];
        self.adopt(NodeId::NONE, 0, old);
        let link = self.node(parent).first as usize + position;
        self.links[link] = child.0;
        self.adopt(parent, position, child.0);
    }

    /// Adds `child` after the others.
    pub fn push_child(&mut self, parent: NodeId, child: Subtree) {
        let position = self.children(parent).len();
        self.resize_children(parent, position + 1);
        let link = self.node(parent).first as usize + position;
        self.links[link] = child.0;
        self.adopt(parent, position, child.0);
    }

    /// Puts `new` in the place of a range of the children of `parent`, and hands those back.
    ///
    /// The children after the range move. For many changes to one block, queue them in
    /// [`Edits`](crate::tree_util::Edits).
    pub fn splice(
        &mut self,
        parent: NodeId,
        range: Range<usize>,
        new: impl IntoIterator<Item = Subtree>,
    ) -> Vec<Subtree> {
        self.splice_ids(parent, range, ids(new))
    }

    fn splice_ids(&mut self, parent: NodeId, range: Range<usize>, new: Ids) -> Vec<Subtree> {
        let children = self.children(parent);
        let removed: Vec<Subtree> = children[range.clone()].iter().copied().map(Subtree).collect();
        let mut tail = new;
        tail.extend_from_slice(&children[range.end..]);
        for child in &removed {
            self.adopt(NodeId::NONE, 0, child.0);
        }
        self.resize_children(parent, range.start + tail.len());
        let first = self.node(parent).first as usize;
        for (position, child) in (range.start..).zip(tail) {
            self.links[first + position] = child;
            self.adopt(parent, position, child);
        }
        removed
    }

    /// Drops the children of `parent` that `keep` rejects.
    pub fn retain_children(&mut self, parent: NodeId, mut keep: impl FnMut(&Self, NodeId) -> bool) {
        self.retain(parent, &mut keep);
    }

    fn retain(&mut self, parent: NodeId, keep: &mut dyn FnMut(&Self, NodeId) -> bool) {
        let first = self.node(parent).first as usize;
        let mut kept = 0;
        for position in 0..self.children(parent).len() {
            let child = self.links[first + position];
            if keep(self, child) {
                if kept != position {
                    self.links[first + kept] = child;
                    self.adopt(parent, kept, child);
                }
                kept += 1;
            } else {
                self.adopt(NodeId::NONE, 0, child);
            }
        }
        self.nodes[parent.index()].count = kept as u32;
    }

    fn resize_children(&mut self, parent: NodeId, count: usize) {
        let node = &mut self.nodes[parent.index()];
        let first = node.first as usize;
        let old = node.count as usize;
        let capacity = if node.has_room { old.next_power_of_two() } else { old };
        if count > capacity {
            node.first = self.links.len() as u32;
            node.has_room = true;
            self.links.extend_from_within(first..first + old);
            self.links.resize(node.first as usize + count.next_power_of_two(), NodeId::NONE);
        }
        node.count = count as u32;
    }

    /// Changes what each node does, and keeps its children. Then types follow as with
    /// [`retype`](Self::retype).
    ///
    /// # Errors
    /// If some node no longer accepts its children.
    pub fn set_ops(&mut self, changes: impl IntoIterator<Item = (NodeId, Op)>) -> Result<()> {
        let mut stale = Vec::new();
        for (node, op) in changes {
            self.set_op(node, op, &mut stale);
        }
        self.retype_all(&stale)
    }

    /// Changes what `node` does, and adds it to `stale` if its type or precision may change.
    fn set_op(&mut self, node: NodeId, op: Op, stale: &mut Vec<NodeId>) {
        if op.key() != self.node(node).key {
            self.rekeyed.entry(op.key()).or_default().push(node);
        }
        if let Op::Builtin(overload) = op {
            self.note_call(overload.function());
        }
        let keeps_type = matches!(op, Op::Symbol(id)
            if self[id].ty == self.ty(node) && self[id].precision == self.precision(node));
        if !keeps_type {
            stale.push(node);
        }
        let entry = &mut self.nodes[node.index()];
        entry.op = op;
        entry.key = op.key();
    }

    /// Computes the types and precisions of `nodes` anew, and of their ancestors for as long as
    /// they change.
    ///
    /// # Errors
    /// If some node no longer accepts its children.
    pub fn retype(&mut self, nodes: impl IntoIterator<Item = NodeId>) -> Result<()> {
        self.retype_all(&Vec::from_iter(nodes))
    }

    fn retype_all(&mut self, nodes: &[NodeId]) -> Result<()> {
        // The deepest go first, so that all operands of a node are up to date when its turn comes.
        let mut pending = BinaryHeap::with_capacity(nodes.len());
        for &node in nodes {
            pending.push((self.ancestors(node).count(), node));
        }
        let mut previous = None;
        while let Some((depth, node)) = pending.pop() {
            let is_repeated = previous.replace(node) == Some(node);
            if !is_repeated
                && self.retype_one(node)?
                && let Some(parent) = self.parent(node)
            {
                pending.push((depth - 1, parent));
            }
        }
        Ok(())
    }

    /// Returns whether the type or the precision of `node` has changed.
    fn retype_one(&mut self, node: NodeId) -> Result<bool> {
        let op = self.op(node);
        if matches!(op, Op::Constant(_) | Op::Block | Op::Unit) {
            return Ok(false);
        }
        let children = self.children(node);
        let ty = typing::result_type(self, op, Some(self.ty(node)), children)
            .map_err(|error| error.or_at(self.span(node)))?;
        let precision = typing::precision(self, op, ty, children);
        let entry = &mut self.nodes[node.index()];
        let has_changed = ty != entry.ty || precision != entry.precision;
        entry.ty = ty;
        entry.precision = precision;
        Ok(has_changed)
    }

    /// Checks that passes have not made the tree larger than [`Limit::MaxGeneratedNodes`] and the
    /// source allow. A pass that can multiply code calls this as it goes.
    ///
    /// # Errors
    /// `message`, if they have.
    #[inline]
    pub fn check_growth(&self, message: &str) -> Result<()> {
        const USUAL_GROWTH: usize = 4;
        let beyond_source = self.nodes.len().saturating_sub(USUAL_GROWTH * self.source_size);
        self.limits.check(beyond_source, Limit::MaxGeneratedNodes, Span::NONE, message)
    }

    #[inline]
    pub(crate) fn set_span(&mut self, node: NodeId, span: Span) {
        self.nodes[node.index()].span = span;
    }
}
