//! Stores that plainly come before every read. They spare most shaders the analysis of
//! initialisation.

use crate::dialect::Stage;
use crate::tree::{Direction, Kind, NodeId, Op, Shader, Storage, Variable, VariableId};

/// So many stores of a variable, and returns of a function, are looked at. That keeps the time
/// linear.
const MOST: usize = 8;

/// A statement after which a whole variable has been written.
#[derive(Clone, Copy)]
struct Store {
    block: NodeId,
    position: usize,
    /// The place of the variable's next store.
    next: usize,
}

struct Stores<'a> {
    shader: &'a Shader,
    /// For each variable that is asked about, the place of its first store. A place past the end is
    /// none.
    firsts: Vec<Option<u32>>,
    all: Vec<Store>,
}

/// Whether others read `variable` when its function ends.
pub(super) fn is_handed_on(variable: &Variable) -> bool {
    matches!(variable.storage, Storage::Out | Storage::Parameter(Direction::Out))
}

/// Drops from `variables` those whose every read follows a store to the whole, in the same block or
/// one around it.
pub(super) fn drop_plainly_written(shader: &Shader, variables: &mut Vec<VariableId>) {
    let mut stores = Stores {
        shader,
        firsts: vec![None; shader.variable_ids().len()],
        all: Vec::with_capacity(MOST),
    };
    // Other stages share their outputs, or lose them with each vertex.
    let keeps_outputs = matches!(shader.stage(), Stage::Vertex | Stage::Fragment);
    for variable in variables
        .iter()
        .filter(|&&variable| keeps_outputs || shader[variable].storage != Storage::Out)
    {
        stores.firsts[variable.index()] = Some(u32::MAX);
    }
    let mut reads = Vec::new();
    for node in shader.find_including_detached(Kind::Symbol) {
        let Some(variable) = shader.symbol(node).filter(|it| stores.firsts[it.index()].is_some())
        else {
            continue;
        };
        match shader
            .parent(node)
            .filter(|&user| shader.op(user) == Op::Assign(None) && shader.position(node) == 0)
        {
            Some(assignment) => stores.add(variable, assignment),
            None => reads.push((variable, node)),
        }
    }
    for (variable, node) in reads {
        if stores.firsts[variable.index()].is_some()
            && !stores.precede(variable, node)
            && shader.is_attached(node)
        {
            stores.firsts[variable.index()] = None;
        }
    }
    let mut returns = Vec::new();
    if variables.iter().any(|&variable| is_handed_on(&shader[variable])) {
        let with_body = |node| Some((shader.body(shader.enclosing_function(node)?)?, node));
        returns.extend(shader.find_including_detached(Kind::Return).filter_map(with_body));
        returns.sort_unstable();
    }
    variables.retain(|&variable| {
        stores.firsts[variable.index()].is_none()
            || is_handed_on(&shader[variable]) && !stores.precede_each_exit(variable, &returns)
    });
}

impl Stores<'_> {
    #[inline]
    fn of(&self, variable: VariableId) -> impl Iterator<Item = &Store> {
        self.all_of(variable).take(MOST)
    }

    /// In parsed code, they come in the order of the source.
    #[inline]
    fn all_of(&self, variable: VariableId) -> impl Iterator<Item = &Store> {
        let first = self.firsts[variable.index()].and_then(|first| self.all.get(first as usize));
        std::iter::successors(first, |store| self.all.get(store.next))
    }

    /// Notes that `statement` writes `variable`, and so do the blocks around it, and an `if` whose
    /// arms all do.
    fn add(&mut self, variable: VariableId, mut statement: NodeId) {
        let shader = self.shader;
        while let Some(block) = shader.parent(statement).filter(|&it| shader.op(it) == Op::Block)
            // A label may lead past a statement.
            && let Some(holder) = shader.parent(block).filter(|&it| shader.op(it) != Op::Switch)
        {
            let next = self.firsts[variable.index()]
                .replace(self.all.len() as u32)
                .unwrap_or(u32::MAX) as usize;
            self.all.push(Store { block, position: shader.position(statement), next });
            let arms = shader.children(holder);
            let mut stores = self.all_of(variable);
            let writes = |arm: &[NodeId]| {
                stores.by_ref().take(MOST).any(|store| store.block == arm[arm.len() - 1])
            };
            statement = match shader.op(holder) {
                Op::Block => block,
                Op::If if arms.len() % 2 == 1 && arms.chunks(2).all(writes) => holder,
                _ => break,
            };
        }
    }

    fn precede(&self, variable: VariableId, mut node: NodeId) -> bool {
        while let Some(parent) = self.shader.parent(node) {
            let is_before = |store: &Store| {
                store.block == parent && store.position < self.shader.position(node)
            };
            if self.shader.op(parent) == Op::Block && self.of(variable).any(is_before) {
                return true;
            }
            node = parent;
        }
        false
    }

    /// Whether `variable` is written as `main`, or the function whose parameter it is, ends.
    /// `returns` are by body.
    fn precede_each_exit(&self, variable: VariableId, returns: &[(NodeId, NodeId)]) -> bool {
        let shader = self.shader;
        let is_body = |&block: &NodeId| match shader.parent(block).map(|holder| shader.op(holder)) {
            Some(Op::Function(function)) => {
                shader[variable].storage != Storage::Out || shader[function].is_main()
            }
            _ => false,
        };
        let Some(body) = self.of(variable).map(|store| store.block).find(is_body) else {
            return false;
        };
        let own = returns[returns.partition_point(|it| it.0 < body)..]
            .iter()
            .take_while(|it| it.0 == body);
        own.enumerate().all(|(count, &(_, node))| count < MOST && self.precede(variable, node))
    }
}
