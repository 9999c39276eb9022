//! Removes each statement that no output or side effect depends on.
//!
//! `float a = u, b = 0.0; for (int i = 0; i < 4; i++) b += a; o = a;` becomes `float a = u; o = a;`

use crate::analysis::Effects;
use crate::diagnostic::Result;
use crate::transforms::normalize::{drop_unused, prune_no_ops};
use crate::tree::{Direction, Jump, Known, NodeId, Op, Shader, Storage, Variable, VariableId};
use crate::tree_util::{Visitor, find_main, is_written, jump_target, visit_children};

/// Drops dead stores, the branches and loops that hold nothing else, and the functions that only
/// they called.
pub fn drop_dead_stores(shader: &mut Shader) -> Result<()> {
    drop_unused(shader)?;
    let dependencies = Dependencies::of(shader);
    let is_live = live_statements(shader, &dependencies);
    for block in dependencies.blocks {
        if is_live[block.index()] {
            shader.retain_children(block, |_, statement| is_live[statement.index()]);
        }
    }
    shader.retain_children(Shader::ROOT, |shader, node| {
        is_live[node.index()] || matches!(shader.op(node), Op::Function(_))
    });
    prune_no_ops(shader)?;
    drop_unused(shader)
}

/// What each statement of a shader is needed for.
struct Dependencies {
    effects: Effects,
    has_main: bool,
    /// Whether it has specialisation constants. Then the size of an array may name any constant.
    is_specialized: bool,
    /// The statements that are live whatever else is.
    roots: Vec<NodeId>,
    /// Each private variable with a statement that declares or writes it, sorted.
    stores: Vec<(VariableId, NodeId)>,
    /// Each loop or `switch` with a statement that jumps out of it or continues it, sorted.
    jumps: Vec<(NodeId, NodeId)>,
    blocks: Vec<NodeId>,
}

impl Visitor for Dependencies {
    fn visit(&mut self, shader: &Shader, statement: NodeId) {
        if shader.op(statement) == Op::Block {
            self.blocks.push(statement);
            return visit_children(self, shader, statement);
        }
        for_own_nodes(shader, statement, |node| self.classify(shader, statement, node));
        for &child in shader.children(statement) {
            if is_body(shader, statement, child) {
                self.visit(shader, child);
            }
        }
    }
}

impl Dependencies {
    fn of(shader: &Shader) -> Self {
        let is_specialized = |id: VariableId| matches!(shader[id].known, Known::Specialized(_));
        let mut this = Self {
            effects: Effects::new(shader),
            has_main: find_main(shader).is_some(),
            is_specialized: shader.variable_ids().any(is_specialized),
            roots: Vec::new(),
            stores: Vec::new(),
            jumps: Vec::new(),
            blocks: Vec::new(),
        };
        for (id, declaration) in shader.globals() {
            if this.is_private(&shader[id]) {
                this.visit(shader, declaration);
            } else {
                this.roots.push(declaration);
            }
        }
        for (_, body) in shader.definitions() {
            this.roots.push(body);
            this.visit(shader, body);
        }
        tiny_sort::stable::sort(&mut this.stores);
        tiny_sort::stable::sort(&mut this.jumps);
        this
    }

    /// Notes what `node` makes its `statement` needed for.
    fn classify(&mut self, shader: &Shader, statement: NodeId, node: NodeId) {
        if self.effects.has_outside_effect(shader, node) {
            return self.roots.push(statement);
        }
        match shader.op(node) {
            Op::Declaration(id) if self.is_specialized && shader[id].known != Known::Nothing => {
                self.roots.push(statement);
            }
            Op::Declaration(id) => self.stores.push((id, statement)),
            Op::Symbol(id) if is_written(shader, node) => {
                if self.is_private(&shader[id]) {
                    self.stores.push((id, statement));
                } else {
                    self.roots.push(statement);
                }
            }
            Op::Jump(Jump::Break | Jump::Continue) => {
                if let Some(target) = jump_target(shader, node) {
                    self.jumps.push((target, statement));
                }
            }
            Op::Return => self.roots.push(statement),
            _ => {}
        }
    }

    /// Whether only this shader's own statements can read `variable`. Whoever links with a library
    /// can read its globals.
    fn is_private(&self, variable: &Variable) -> bool {
        match variable.storage {
            Storage::Local | Storage::Parameter(Direction::In) => true,
            Storage::Global => self.has_main,
            _ => false,
        }
    }
}

/// For each node, whether it is a statement that some root depends on.
fn live_statements(shader: &Shader, dependencies: &Dependencies) -> Vec<bool> {
    let mut is_live = vec![false; shader.node_count()];
    let mut is_needed = vec![false; shader.variable_ids().len()];
    let mut pending = dependencies.roots.clone();
    while let Some(statement) = pending.pop() {
        if std::mem::replace(&mut is_live[statement.index()], true) {
            continue;
        }
        for_own_nodes(shader, statement, |node| {
            if let Some(id) = shader.symbol(node)
                && !std::mem::replace(&mut is_needed[id.index()], true)
            {
                push_listed(&dependencies.stores, id, &mut pending);
            }
        });
        if matches!(shader.op(statement), Op::If | Op::Switch | Op::Loop(_)) {
            push_bodies_and_labels(shader, statement, &mut pending);
            push_listed(&dependencies.jumps, statement, &mut pending);
        }
        if let Some(parent) = shader.parent(statement)
            && !matches!(shader.op(parent), Op::Function(_) | Op::Unit)
        {
            pending.push(parent);
        }
    }
    is_live
}

/// Whether `child` is one of the blocks that `statement` controls.
fn is_body(shader: &Shader, statement: NodeId, child: NodeId) -> bool {
    !shader.op(statement).is_expression() && shader.op(child) == Op::Block
}

/// Calls `work` with `statement` and each node below it, apart from the statements that it holds.
fn for_own_nodes(shader: &Shader, statement: NodeId, mut work: impl FnMut(NodeId)) {
    if shader.op(statement) == Op::Block {
        return;
    }
    work(statement);
    for &child in shader.children(statement) {
        if child != NodeId::NONE && !is_body(shader, statement, child) {
            shader.descendants(child).for_each(&mut work);
        }
    }
}

fn push_bodies_and_labels(shader: &Shader, statement: NodeId, pending: &mut Vec<NodeId>) {
    for &child in shader.children(statement) {
        if is_body(shader, statement, child) {
            pending.push(child);
            pending.extend(shader.children(child).iter().filter(|&&it| shader.op(it).is_label()));
        }
    }
}

/// Pushes the statements that the sorted `pairs` list under `key`.
fn push_listed<K: Copy + Ord>(pairs: &[(K, NodeId)], key: K, pending: &mut Vec<NodeId>) {
    let first = pairs.partition_point(|&(other, _)| other < key);
    for &(other, statement) in &pairs[first..] {
        if other != key {
            break;
        }
        pending.push(statement);
    }
}
