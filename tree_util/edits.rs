//! Changes that are queued while the tree is read, and applied together.

use hashbrown::HashMap;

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
    statements: HashMap<NodeId, Surroundings>,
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
    let Some(parent) = shader.parent(node) else { return false };
    match shader.op(parent) {
        Op::Block | Op::Unit => true,
        // The last child of a sequence is its value.
        Op::Sequence => shader.position(node) + 1 < shader.children(parent).len(),
        _ => false,
    }
}

/// The innermost statement that is or holds `node`, and that stands in a block, a sequence or the
/// root.
pub fn enclosing_statement(shader: &Shader, mut node: NodeId) -> Option<NodeId> {
    while !is_listed(shader, node) {
        node = shader.parent(node)?;
    }
    Some(node)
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
            if shader.parent(node).is_none() {
                changes.push((node, change));
                continue;
            }
            match change {
                Change::Replace(new) => shader.replace(node, new),
                Change::Wrap(build) => shader.wrap(node, build)?,
            }
        }
        if changes.len() + statements.len() == waiting {
            return Ok(());
        }
    }
}

/// Applies and removes the entries of `statements` whose statement has a parent.
fn update_lists(shader: &mut Shader, statements: &mut HashMap<NodeId, Surroundings>) -> Result<()> {
    for list in lists_to_update(shader, statements)? {
        let mut updated = Vec::new();
        for statement in shader.take_children(list) {
            let mut around = statements.remove(&statement.id()).unwrap_or_default();
            updated.append(&mut around.before);
            if !around.is_removed {
                updated.push(statement);
            }
            updated.append(&mut around.after);
        }
        shader.splice(list, 0..0, updated);
    }
    Ok(())
}

/// The blocks and sequences that hold one of `statements`, each once.
fn lists_to_update(
    shader: &Shader,
    statements: &HashMap<NodeId, Surroundings>,
) -> Result<Vec<NodeId>> {
    // Sorted, so that which error is reported does not depend on the hash.
    let mut nodes: Vec<NodeId> = statements.keys().copied().collect();
    nodes.sort_unstable();
    let mut lists = Vec::new();
    for statement in nodes {
        let Some(list) = shader.parent(statement) else { continue };
        if !is_listed(shader, statement) {
            let message = "statements can only go around a statement of a block";
            return Err(Diagnostic::error(shader.span(statement), message));
        }
        lists.push(list);
    }
    lists.sort_unstable();
    lists.dedup();
    Ok(lists)
}
