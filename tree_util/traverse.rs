//! Walking the tree in the order of evaluation.

use super::Edits;
use crate::diagnostic::Result;
use crate::tree::{NodeId, Shader};

/// Reads the tree recursively. An implementation does its work, and calls [`visit_children`] where it wants to go on.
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

/// Hooks for [`traverse`]. They may build nodes and take children, and queue their changes in `edits`.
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
pub fn traverse(shader: &mut Shader, node: NodeId, traverser: &mut (impl Traverser + ?Sized)) -> Result<Edits> {
    let mut edits = Edits::default();
    walk(shader, node, traverser, &mut edits).map(|()| edits)
}

fn walk(shader: &mut Shader, node: NodeId, traverser: &mut (impl Traverser + ?Sized), edits: &mut Edits) -> Result<()> {
    if traverser.enter(shader, node, edits).map_err(|error| error.or_at(shader.span(node)))? == Descend::No {
        return Ok(());
    }
    // Children that a hook adds, such as helper functions, are not walked.
    for position in 0..shader.children(node).len() {
        if let Some(child) = shader.children(node).get(position).and_then(|child| child.present()) {
            walk(shader, child, traverser, edits)?;
        }
    }
    traverser.leave(shader, node, edits).map_err(|error| error.or_at(shader.span(node)))
}
