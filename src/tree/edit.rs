//! The ways to change the tree. Each keeps parents and positions right.

use std::collections::BTreeSet;

use super::node::Node;
use super::{Builtin, NodeId, Op, Precision, Shader, Type, VariableId, typing};
use crate::diagnostic::{Result, Span};
use crate::dialect::Limit;

/// A node that has no parent, with all below it.
///
/// Attaching consumes it, so a node cannot get two parents. A second use needs
/// [`deep_copy`](crate::tree_util::deep_copy).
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
            (child.parent, child.position) = (parent, position as u32);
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
        self.build_typed(op, None, children)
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
        self.build_typed(Op::Construct, Some(ty), arguments)
    }

    fn build_typed(
        &mut self,
        op: Op,
        ty: Option<Type>,
        children: impl IntoIterator<Item = Subtree>,
    ) -> Result<Subtree> {
        let children: Vec<NodeId> = children.into_iter().map(|child| child.0).collect();
        let ty = typing::result_type(self, op, ty, &children)?;
        let node = self.add_node(op, ty, Span::NONE, &children);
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
        let parent = self.parent(node).expect("the node has a parent");
        let position = self.position(node);
        let span = self.span(node);
        let taken = self.take(node);
        let new = build(self, taken).map_err(|error| error.or_at(span))?;
        self.inherit_span(new.0, node);
        self.set_child(parent, position, new);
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
        let end = self.children(parent).len();
        self.splice(parent, end..end, [child]);
    }

    /// Puts `new` in the place of a range of the children of `parent`, and hands those back.
    ///
    /// The children after the range move. For many changes to one block, queue them in
    /// [`Edits`](crate::tree_util::Edits).
    pub fn splice(
        &mut self,
        parent: NodeId,
        range: std::ops::Range<usize>,
        new: impl IntoIterator<Item = Subtree>,
    ) -> Vec<Subtree> {
        let children = self.children(parent);
        let removed: Vec<Subtree> = children[range.clone()].iter().copied().map(Subtree).collect();
        let tail: Vec<NodeId> =
            new.into_iter().map(|it| it.0).chain(children[range.end..].iter().copied()).collect();
        removed.iter().for_each(|child| self.adopt(NodeId::NONE, 0, child.0));
        self.resize_children(parent, range.start + tail.len());
        let first = self.node(parent).first as usize;
        for (position, child) in (range.start..).zip(tail) {
            self.links[first + position] = child;
            self.adopt(parent, position, child);
        }
        removed
    }

    /// Drops the children of `parent` that `keep` refuses.
    pub fn retain_children(&mut self, parent: NodeId, mut keep: impl FnMut(&Self, NodeId) -> bool) {
        let first = self.node(parent).first as usize;
        let mut kept = 0;
        for position in 0..self.children(parent).len() {
            let child = self.links[first + position];
            if keep(self, child) {
                self.links[first + kept] = child;
                self.adopt(parent, kept, child);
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
        if count > if node.has_room { old.next_power_of_two() } else { old } {
            (node.first, node.has_room) = (self.links.len() as u32, true);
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
        let mut changed = Vec::new();
        for (node, op) in changes {
            if op.key() != self.node(node).key {
                self.rekeyed.entry(op.key()).or_default().push(node);
            }
            if let Op::Builtin(overload) = op {
                self.note_call(overload.function());
            }
            let is_alike = |id: VariableId| {
                (self[id].ty, self[id].precision) == (self.ty(node), self.precision(node))
            };
            changed.extend((!matches!(op, Op::Symbol(id) if is_alike(id))).then_some(node));
            let entry = &mut self.nodes[node.index()];
            (entry.op, entry.key) = (op, op.key());
        }
        self.retype(changed)
    }

    /// Computes the types and precisions of `nodes` anew, and of their ancestors for as long as
    /// they change.
    ///
    /// # Errors
    /// If some node no longer accepts its children.
    pub fn retype(&mut self, nodes: impl IntoIterator<Item = NodeId>) -> Result<()> {
        // The deepest go first, so that a node is looked at only when all its operands are up to
        // date.
        let mut pending: BTreeSet<(usize, NodeId)> =
            nodes.into_iter().map(|it| (self.ancestors(it).count(), it)).collect();
        while let Some((depth, node)) = pending.pop_last() {
            let op = self.op(node);
            let children = self.children(node);
            if matches!(op, Op::Constant(_) | Op::Block | Op::Unit) {
                continue;
            }
            let ty = typing::result_type(self, op, Some(self.ty(node)), children)
                .map_err(|it| it.or_at(self.span(node)))?;
            let new = (ty, typing::precision(self, op, ty, children));
            if new != (self.ty(node), self.precision(node)) {
                pending.extend(self.parent(node).map(|parent| (depth - 1, parent)));
            }
            let entry = &mut self.nodes[node.index()];
            (entry.ty, entry.precision) = new;
        }
        Ok(())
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
