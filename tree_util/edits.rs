//! Changes that are queued while the tree is read, and applied together.

use std::collections::BTreeMap;

use crate::diagnostic::{Diagnostic, Result};
use crate::tree::{NodeId, Op, Shader, Subtree};

type Wrapper = Box<dyn FnOnce(&mut Shader, Subtree) -> Result<Subtree>>;

enum Change {
    Replace(Subtree),
    Wrap(Wrapper),
}

/// What happens around one statement.
#[derive(Default)]
struct Surroundings {
    before: Vec<Subtree>,
    is_removed: bool,
    after: Vec<Subtree>,
}

/// Queued changes. Nothing happens until [`update_tree`].
///
/// Changes may nest: a node that has been moved into the replacement of its ancestor is changed
/// where it now is.
#[derive(Default)]
#[must_use = "edits do nothing until `update_tree`"]
pub struct Edits {
    changes: Vec<(NodeId, Change)>,
    statements: BTreeMap<NodeId, Surroundings>,
}

impl Edits {
    /// Puts `new` where `old` is.
    pub fn replace(&mut self, old: NodeId, new: Subtree) {
        self.changes.push((old, Change::Replace(new)));
    }

    /// Puts what `build` makes of `node` in its place.
    pub fn wrap(
        &mut self,
        node: NodeId,
        build: impl FnOnce(&mut Shader, Subtree) -> Result<Subtree> + 'static,
    ) {
        self.changes.push((node, Change::Wrap(Box::new(build))));
    }

    /// Puts `new` before `statement`, which is a child of a block, of a sequence or of the root.
    ///
    /// To run statements just before an *expression*, and only if that is reached, wrap it in a
    /// [`sequence`](super::sequence).
    pub fn insert_before(&mut self, statement: NodeId, new: impl IntoIterator<Item = Subtree>) {
        self.statements.entry(statement).or_default().before.extend(new);
    }

    /// Puts `new` after `statement`.
    pub fn insert_after(&mut self, statement: NodeId, new: impl IntoIterator<Item = Subtree>) {
        self.statements.entry(statement).or_default().after.extend(new);
    }

    /// Takes `statement` out. What is inserted around it stays.
    pub fn remove(&mut self, statement: NodeId) {
        self.statements.entry(statement).or_default().is_removed = true;
    }

    /// Puts any number of statements where `statement` is.
    pub fn replace_statement(&mut self, statement: NodeId, new: impl IntoIterator<Item = Subtree>) {
        self.insert_before(statement, new);
        self.remove(statement);
    }
}

/// Whether `node` is one of a list of statements, so that others can go around it.
fn is_listed(shader: &Shader, node: NodeId) -> bool {
    shader.parent(node).is_some_and(|parent| match shader.op(parent) {
        Op::Block | Op::Unit => true,
        Op::Sequence => shader.position(node) + 1 < shader.children(parent).len(),
        _ => false,
    })
}

/// The innermost statement that is or holds `node`, and that stands in a block, a sequence or the
/// root.
pub fn enclosing_statement(shader: &Shader, node: NodeId) -> Option<NodeId> {
    [node].into_iter().chain(shader.ancestors(node)).find(|&it| is_listed(shader, it))
}

/// Applies `edits`, in time that is linear in the blocks that they touch. A change to a node that
/// is gone is dropped.
///
/// # Errors
/// Those of a wrapper, or if statements are to go around a node that is in no list of statements.
pub fn update_tree(shader: &mut Shader, edits: Edits) -> Result<()> {
    let Edits { mut changes, mut statements } = edits;
    // A node that is the top of a replacement has no parent until that is in place, so it waits for
    // a later round.
    loop {
        let waiting = changes.len() + statements.len();
        update_lists(shader, &mut statements)?;
        for (node, change) in std::mem::take(&mut changes) {
            match change {
                _ if shader.parent(node).is_none() => changes.push((node, change)),
                Change::Replace(new) => shader.replace(node, new),
                Change::Wrap(build) => shader.wrap(node, build)?,
            }
        }
        if changes.len() + statements.len() == waiting {
            return Ok(());
        }
    }
}

fn update_lists(
    shader: &mut Shader,
    statements: &mut BTreeMap<NodeId, Surroundings>,
) -> Result<()> {
    if let Some(&node) =
        statements.keys().find(|&&node| shader.parent(node).is_some() && !is_listed(shader, node))
    {
        return Err(Diagnostic::error(
            shader.span(node),
            "statements can only go around a statement of a block",
        ));
    }
    let mut lists: Vec<NodeId> =
        statements.keys().filter_map(|&statement| shader.parent(statement)).collect();
    lists.sort_unstable();
    lists.dedup();
    for list in lists {
        let mut new = Vec::new();
        for statement in shader.take_children(list) {
            let around = statements.remove(&statement.id()).unwrap_or_default();
            new.extend(
                around
                    .before
                    .into_iter()
                    .chain((!around.is_removed).then_some(statement))
                    .chain(around.after),
            );
        }
        shader.splice(list, 0..0, new);
    }
    Ok(())
}
