//! Walking the tree in the order of evaluation.

use super::Edits;
use crate::diagnostic::Result;
use crate::tree::{NodeId, Op, Shader, Subtree};

/// Reads the tree recursively. An implementation does its work, and calls [`visit_children`] where
/// it wants to go on.
pub trait Visitor {
    /// Sees one node.
    fn visit(&mut self, shader: &Shader, node: NodeId);
}

/// Shows `visitor` each child of `node`.
#[inline]
pub fn visit_children(visitor: &mut (impl Visitor + ?Sized), shader: &Shader, node: NodeId) {
    for child in shader.children(node).iter().filter_map(|child| child.present()) {
        visitor.visit(shader, child);
    }
}

/// Whether a [`Traverser`] wants to see a node's children.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Descend {
    /// It does, and then leaves the node.
    Yes,
    /// It does not, and `leave` is not called.
    No,
}

/// Hooks for [`traverse`]. They may build nodes and take children, and queue their changes in
/// `edits`.
///
/// The shader knows each node's [`parent`](Shader::parent) and [`ancestors`](Shader::ancestors).
#[expect(unused_variables, reason = "the names document the hooks")]
pub trait Traverser {
    /// Before the children of `node`.
    ///
    /// # Errors
    /// Any error ends the walk.
    fn enter(&mut self, shader: &mut Shader, node: NodeId, edits: &mut Edits) -> Result<Descend> {
        Ok(Descend::Yes)
    }

    /// After the children of `node`.
    ///
    /// # Errors
    /// Any error ends the walk.
    fn leave(&mut self, shader: &mut Shader, node: NodeId, edits: &mut Edits) -> Result<()> {
        Ok(())
    }
}

/// Walks `node` and all below it. Pass the result to [`update_tree`](super::update_tree).
///
/// # Errors
/// The first error of a hook, which gets the span of its node if it has none.
pub fn traverse(
    shader: &mut Shader,
    node: NodeId,
    traverser: &mut (impl Traverser + ?Sized),
) -> Result<Edits> {
    let mut edits = Edits::default();
    walk(shader, node, traverser, &mut edits).map(|()| edits)
}

fn walk(
    shader: &mut Shader,
    node: NodeId,
    traverser: &mut (impl Traverser + ?Sized),
    edits: &mut Edits,
) -> Result<()> {
    if traverser.enter(shader, node, edits).map_err(|error| error.or_at(shader.span(node)))?
        == Descend::No
    {
        return Ok(());
    }
    each_child(shader, node, |shader, _, child| walk(shader, child, traverser, edits))?;
    traverser.leave(shader, node, edits).map_err(|error| error.or_at(shader.span(node)))
}

/// Hands `work` each child of `node` with its position. Children that it adds, such as helper
/// functions, are left out.
#[inline]
fn each_child(
    shader: &mut Shader,
    node: NodeId,
    mut work: impl FnMut(&mut Shader, usize, NodeId) -> Result<()>,
) -> Result<()> {
    for position in 0..shader.children(node).len() {
        if let Some(child) = shader.children(node).get(position).and_then(|child| child.present()) {
            work(shader, position, child)?;
        }
    }
    Ok(())
}

/// Rewrites the tree recursively: each method returns what is to stand in the place of its node, or
/// `None` to keep it.
///
/// Start it with [`transform_children`] on [`Shader::ROOT`], and call that wherever you want to go
/// on. A node is still in the tree when a method gets it, and the method may [`take`](Shader::take)
/// it or its children. The replacement gets its parent and its span, and is not walked.
///
/// ```
/// use chamfer::diagnostic::Result;
/// use chamfer::testing::TransformTest;
/// use chamfer::tree::{Builtin, NodeId, Shader, Subtree};
/// use chamfer::tree_util::{Transformer, expression, transform_children};
///
/// struct SafeRoots;
///
/// impl Transformer for SafeRoots {
///     fn expression(&mut self, shader: &mut Shader, node: NodeId) -> Result<Option<Subtree>> {
///         transform_children(self, shader, node)?;
///         if shader.called_builtin(node) != Some(Builtin::Sqrt) {
///             return Ok(None);
///         }
///         let [x] = shader.take_operands(node);
///         expression!(shader, "sqrt(abs($x))", x).map(Some)
///     }
/// }
///
/// TransformTest::new(chamfer::Stage::Vertex, |shader| transform_children(&mut SafeRoots, shader, Shader::ROOT))
///     .prelude("float x;")
///     .turns("x = sqrt(sqrt(x));", "x = sqrt(abs(sqrt(abs(x))));");
/// ```
pub trait Transformer {
    /// What replaces an expression, also one that stands as a statement.
    ///
    /// # Errors
    /// Any error ends the walk.
    fn expression(&mut self, shader: &mut Shader, node: NodeId) -> Result<Option<Subtree>> {
        transform_children(self, shader, node).map(|()| None)
    }

    /// What replaces any other node. [`Subtree::NONE`] takes it out of its block, or out of the
    /// root.
    ///
    /// # Errors
    /// Any error ends the walk.
    fn statement(&mut self, shader: &mut Shader, node: NodeId) -> Result<Option<Subtree>> {
        transform_children(self, shader, node).map(|()| None)
    }
}

/// Replaces each child of `node` by what `transformer` makes of it. The type and precision of
/// `node` follow.
///
/// # Errors
/// The first error of a method, which gets the span of its node if it has none, or if `node`
/// refuses its new children.
pub fn transform_children(
    transformer: &mut (impl Transformer + ?Sized),
    shader: &mut Shader,
    node: NodeId,
) -> Result<()> {
    let mut is_changed = false;
    each_child(shader, node, |shader, position, child| {
        let new = match shader.op(child).is_expression() {
            true => transformer.expression(shader, child),
            false => transformer.statement(shader, child),
        };
        if let Some(new) =
            new.map_err(|error| error.or_at(shader.span(child)).or_at(shader.span(node)))?
        {
            shader.inherit_span(new.id(), child);
            shader.set_child(node, position, new);
            is_changed = true;
        }
        Ok(())
    })?;
    if !is_changed {
        return Ok(());
    }
    if matches!(shader.op(node), Op::Block | Op::Unit | Op::Sequence) {
        shader.retain_children(node, |_, child| child != NodeId::NONE);
    }
    shader.retype([node])
}
