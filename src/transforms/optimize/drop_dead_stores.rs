//! Removes each statement that no output or side effect depends on.
//!
//! `float a = u, b = 0.0; for (int i = 0; i < 4; i++) b += a; o = a;` becomes `float a = u; o = a;`

use crate::analysis::Effects;
use crate::diagnostic::Result;
use crate::transforms::normalize::{drop_unused, prune_no_ops};
use crate::tree::{Direction, Jump, Known, NodeId, Op, Shader, Storage, VariableId};
use crate::tree_util::{find_main, is_written, jump_target};

/// Drops dead stores, the branches and loops that hold nothing else, and the functions that only
/// they called.
pub fn drop_dead_stores(shader: &mut Shader) -> Result<()> {
    drop_unused(shader)?;
    let mut liveness = Liveness {
        shader,
        effects: Effects::new(shader),
        has_main: find_main(shader).is_some(),
        is_specialized: shader
            .variable_ids()
            .any(|id| matches!(shader[id].known, Known::Specialized(_))),
        is_live: vec![false; shader.node_count()],
        is_needed: vec![false; shader.variable_ids().len()],
        stores: Vec::new(),
        jumps: Vec::new(),
        blocks: Vec::new(),
        pending: Vec::new(),
    };
    liveness.solve();
    let Liveness { is_live, blocks, .. } = liveness;
    for block in blocks.into_iter().filter(|block| is_live[block.index()]) {
        shader.retain_children(block, |_, statement| is_live[statement.index()]);
    }
    shader.retain_children(Shader::ROOT, |shader, node| {
        is_live[node.index()] || matches!(shader.op(node), Op::Function(_))
    });
    prune_no_ops(shader)?;
    drop_unused(shader)
}

struct Liveness<'a> {
    shader: &'a Shader,
    effects: Effects,
    has_main: bool,
    /// Whether it has specialisation constants. Then the size of an array may name any constant.
    is_specialized: bool,
    is_live: Vec<bool>,
    is_needed: Vec<bool>,
    /// The statements that declare or write each private variable.
    stores: Vec<(VariableId, NodeId)>,
    /// Each loop or `switch`, with a jump that it is the target of.
    jumps: Vec<(NodeId, NodeId)>,
    blocks: Vec<NodeId>,
    /// Statements that are found to be live.
    pending: Vec<NodeId>,
}

/// The nodes of `statement` that are not in one of its blocks.
fn own_nodes(shader: &Shader, statement: NodeId) -> impl Iterator<Item = NodeId> {
    let parts =
        shader.children(statement).iter().filter(move |_| shader.op(statement) != Op::Block);
    let is_compound = !shader.op(statement).is_expression();
    let parts = parts.filter(move |&&part| {
        part != NodeId::NONE && !(is_compound && shader.op(part) == Op::Block)
    });
    [statement].into_iter().chain(parts.flat_map(|&part| shader.descendants(part)))
}

/// What `pairs`, which are sorted, list under `key`.
fn listed<K: Copy + Ord>(pairs: &[(K, NodeId)], key: K) -> impl Iterator<Item = NodeId> {
    pairs[pairs.partition_point(|pair| pair.0 < key)..]
        .iter()
        .take_while(move |pair| pair.0 == key)
        .map(|pair| pair.1)
}

impl Liveness<'_> {
    fn solve(&mut self) {
        let shader = self.shader;
        for (id, declaration) in shader.globals() {
            if self.is_private(id) {
                self.classify(declaration)
            } else {
                self.pending.push(declaration)
            }
        }
        let mut statements: Vec<NodeId> = shader.definitions().map(|(_, body)| body).collect();
        self.pending.extend(&statements);
        while let Some(statement) = statements.pop() {
            match shader.op(statement) {
                Op::Block => {
                    self.blocks.push(statement);
                    statements.extend(shader.children(statement));
                }
                op if op.is_expression() => self.classify(statement),
                _ => {
                    statements.extend(
                        shader.children(statement).iter().filter(|&&it| shader.op(it) == Op::Block),
                    );
                    self.classify(statement);
                }
            }
        }
        self.stores.sort_unstable();
        self.jumps.sort_unstable();
        while let Some(statement) = self.pending.pop() {
            if !std::mem::replace(&mut self.is_live[statement.index()], true) {
                self.revive(statement);
            }
        }
    }

    /// Finds what `statement` is needed for.
    fn classify(&mut self, statement: NodeId) {
        let shader = self.shader;
        for node in own_nodes(shader, statement) {
            match shader.op(node) {
                _ if self.effects.reaches_out(shader, node) => self.pending.push(statement),
                Op::Declaration(id)
                    if shader[id].known == Known::Nothing || !self.is_specialized =>
                {
                    self.stores.push((id, statement))
                }
                Op::Symbol(_) if !is_written(shader, node) => {}
                Op::Symbol(id) if self.is_private(id) => self.stores.push((id, statement)),
                Op::Jump(Jump::Break | Jump::Continue) => {
                    self.jumps.extend(jump_target(shader, node).map(|target| (target, statement)))
                }
                Op::Symbol(_) | Op::Declaration(_) | Op::Return => self.pending.push(statement),
                _ => {}
            }
        }
    }

    fn is_private(&self, id: VariableId) -> bool {
        match self.shader[id].storage {
            Storage::Local | Storage::Parameter(Direction::In) => true,
            storage => storage == Storage::Global && self.has_main,
        }
    }

    /// Finds what `statement` needs.
    fn revive(&mut self, statement: NodeId) {
        let shader = self.shader;
        for id in own_nodes(shader, statement).filter_map(|node| shader.symbol(node)) {
            if !std::mem::replace(&mut self.is_needed[id.index()], true) {
                self.pending.extend(listed(&self.stores, id));
            }
        }
        if matches!(shader.op(statement), Op::If | Op::Switch | Op::Loop(_)) {
            let blocks =
                shader.children(statement).iter().filter(|&&it| shader.op(it) == Op::Block);
            let labels = blocks
                .clone()
                .flat_map(|&it| shader.children(it))
                .filter(|&&it| shader.op(it).is_label());
            self.pending
                .extend(blocks.chain(labels).copied().chain(listed(&self.jumps, statement)));
        }
        self.pending.extend(
            shader
                .parent(statement)
                .filter(|&it| !matches!(shader.op(it), Op::Function(_) | Op::Unit)),
        );
    }
}
