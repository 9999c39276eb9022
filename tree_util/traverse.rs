//! Walking the tree in the order of evaluation.
//!
//! | To | Implement | As in the pass |
//! |---|---|---|
//! | read | [`Visitor`] | `merge_functions`, `drop_dead_stores` |
//! | replace nodes | [`Transformer`] | `split_variables` |
//! | act before and after a node's children | [`Traverser`] | `forward_values` |
//!
//! A pass that wants only the nodes of one kind needs no walk: [`Shader::find`] is quicker.

use super::{Edits, update_tree};
use crate::diagnostic::Result;
use crate::tree::{NodeId, Op, Precision, Shader, Subtree, Type};

/// Reads the tree recursively. An implementation does its work, and calls [`visit_children`] where
/// it wants to go on.
pub trait Visitor {
    /// Sees one node.
    fn visit(&mut self, shader: &Shader, node: NodeId);
}

/// Shows `visitor` each child of `node`.
#[inline]
pub fn visit_children(visitor: &mut (impl Visitor + ?Sized), shader: &Shader, node: NodeId) {
    for &child in shader.children(node) {
        if child != NodeId::NONE {
            visitor.visit(shader, child);
        }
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

/// Hooks that run before and after the children of each node. Start them with
/// [`apply`](Self::apply).
///
/// A hook may build nodes, take children, and change at once what the walk has passed or will skip.
/// It queues any other change in `edits`.
///
/// The walk carries no context, since any node can be asked for it: see [`Shader::ancestors`],
/// [`is_written`](super::is_written) and [`is_read`](super::is_read).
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

    /// Walks `node` and all below it, and then applies the queued edits.
    ///
    /// # Errors
    /// Those of [`traverse`] and [`update_tree`].
    fn apply(&mut self, shader: &mut Shader, node: NodeId) -> Result<()> {
        let edits = traverse(shader, node, self)?;
        update_tree(shader, edits)
    }
}

/// Walks `node` and all below it, and returns the queued edits for [`update_tree`].
///
/// # Errors
/// The first error of a hook, which gets the span of its node if it has none.
pub fn traverse(
    shader: &mut Shader,
    node: NodeId,
    traverser: &mut (impl Traverser + ?Sized),
) -> Result<Edits> {
    let mut edits = Edits::default();
    walk(shader, node, traverser, &mut edits)?;
    Ok(edits)
}

fn walk(
    shader: &mut Shader,
    node: NodeId,
    traverser: &mut (impl Traverser + ?Sized),
    edits: &mut Edits,
) -> Result<()> {
    let entered = traverser.enter(shader, node, edits);
    if entered.map_err(|error| error.or_at(shader.span(node)))? == Descend::No {
        return Ok(());
    }
    // The count is taken first, so children that a hook adds, such as functions, are not walked.
    for position in 0..shader.children(node).len() {
        if let Some(child) = child_at(shader, node, position) {
            walk(shader, child, traverser, edits)?;
        }
    }
    traverser.leave(shader, node, edits).map_err(|error| error.or_at(shader.span(node)))
}

/// The child of `node` at `position`, unless it is absent or a hook has taken it.
fn child_at(shader: &Shader, node: NodeId, position: usize) -> Option<NodeId> {
    shader.children(node).get(position)?.present()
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
/// let transform = |shader: &mut Shader| transform_children(&mut SafeRoots, shader, Shader::ROOT);
/// TransformTest::new(chamfer::Stage::Vertex, transform)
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
/// rejects its new children.
pub fn transform_children(
    transformer: &mut (impl Transformer + ?Sized),
    shader: &mut Shader,
    node: NodeId,
) -> Result<()> {
    let mut has_new_types = false;
    for position in 0..shader.children(node).len() {
        let Some(child) = child_at(shader, node, position) else { continue };
        let old_type = (shader.ty(child), shader.precision(child));
        let replacement = if shader.op(child).is_expression() {
            transformer.expression(shader, child)
        } else {
            transformer.statement(shader, child)
        };
        let replacement = replacement
            .map_err(|error| error.or_at(shader.span(child)).or_at(shader.span(node)))?;
        if let Some(new) = replacement {
            // The method may have retyped `child`, and with it `node`, before it replaced it.
            has_new_types |= !is_expression_of(shader, child, old_type)
                || !is_expression_of(shader, new.id(), old_type);
            shader.inherit_span(new.id(), child);
            shader.set_child(node, position, new);
        }
    }
    if !has_new_types {
        return Ok(());
    }
    if matches!(shader.op(node), Op::Block | Op::Unit | Op::Sequence) {
        shader.retain_children(node, |_, child| child != NodeId::NONE);
    }
    shader.retype([node])
}

fn is_expression_of(shader: &Shader, node: NodeId, (ty, precision): (Type, Precision)) -> bool {
    shader.op(node).is_expression() && shader.ty(node) == ty && shader.precision(node) == precision
}
