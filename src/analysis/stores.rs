//! Stores that plainly come before every read. They spare most shaders the analysis of
//! initialisation.

use crate::dialect::Stage;
use crate::tree::{Direction, Kind, NodeId, Op, Shader, Storage, Variable, VariableId};

/// How many stores of a variable, and returns of a function, are examined. That keeps the time
/// linear.
const MOST_EXAMINED: usize = 8;

/// The index that ends a list of stores.
const END: u32 = u32::MAX;

/// A statement after which a whole variable has been written.
#[derive(Clone, Copy)]
struct Store {
    block: NodeId,
    position: usize,
    /// The index of the variable's next store.
    next: u32,
}

/// A linked list of stores for each variable.
struct Stores<'a> {
    shader: &'a Shader,
    /// The index of each variable's first store. `None` if the variable is not a candidate.
    firsts: Vec<Option<u32>>,
    all: Vec<Store>,
}

/// Whether others read `variable` when its function ends.
pub(super) fn is_read_at_exit(variable: &Variable) -> bool {
    matches!(variable.storage, Storage::Out | Storage::Parameter(Direction::Out))
}

/// Drops from `variables` those whose every read follows a store to the whole, in the same block or
/// in an enclosing one.
pub(super) fn drop_plainly_written(shader: &Shader, variables: &mut Vec<VariableId>) {
    let mut stores = Stores::new(shader, variables);
    let mut reads = Vec::new();
    for node in shader.find_including_detached(Kind::Symbol) {
        if let Some(variable) = shader.symbol(node)
            && stores.is_candidate(variable)
        {
            match assignment_to(shader, node) {
                Some(assignment) => stores.add(variable, assignment),
                None => reads.push((variable, node)),
            }
        }
    }
    for (variable, read) in reads {
        if stores.is_candidate(variable)
            && !stores.precede(variable, read)
            && shader.is_attached(read)
        {
            stores.firsts[variable.index()] = None;
        }
    }
    let needs_returns = variables.iter().any(|&variable| is_read_at_exit(&shader[variable]));
    let returns = if needs_returns { returns_by_body(shader) } else { Vec::new() };
    variables.retain(|&variable| {
        !stores.is_candidate(variable)
            || is_read_at_exit(&shader[variable]) && !stores.precede_each_exit(variable, &returns)
    });
}

/// The plain assignment whose whole target is `node`.
#[inline]
fn assignment_to(shader: &Shader, node: NodeId) -> Option<NodeId> {
    let user = shader.parent(node)?;
    let is_target = shader.op(user) == Op::Assign(None) && shader.position(node) == 0;
    is_target.then_some(user)
}

/// Each function body with each of its `return`s, sorted by body.
fn returns_by_body(shader: &Shader) -> Vec<(NodeId, NodeId)> {
    let mut returns = Vec::new();
    for node in shader.find_including_detached(Kind::Return) {
        if let Some(function) = shader.enclosing_function(node)
            && let Some(body) = shader.body(function)
        {
            returns.push((body, node));
        }
    }
    tiny_sort::unstable::sort(&mut returns);
    returns
}

impl<'a> Stores<'a> {
    fn new(shader: &'a Shader, variables: &[VariableId]) -> Self {
        let mut firsts = vec![None; shader.variable_ids().len()];
        // Other stages share their outputs, or lose them with each vertex.
        let keeps_outputs = matches!(shader.stage(), Stage::Vertex | Stage::Fragment);
        for &variable in variables {
            if keeps_outputs || shader[variable].storage != Storage::Out {
                firsts[variable.index()] = Some(END);
            }
        }
        Self { shader, firsts, all: Vec::with_capacity(MOST_EXAMINED) }
    }

    #[inline]
    fn is_candidate(&self, variable: VariableId) -> bool {
        self.firsts[variable.index()].is_some()
    }

    /// The stores of `variable`. In parsed code, they come in the order of the source.
    #[inline]
    fn of(&self, variable: VariableId) -> impl Iterator<Item = &Store> {
        let first = self.firsts[variable.index()].unwrap_or(END);
        std::iter::successors(self.all.get(first as usize), |store| {
            self.all.get(store.next as usize)
        })
    }

    /// Records that `statement` writes `variable`. So do the blocks around it, and an `if` whose
    /// arms all do.
    fn add(&mut self, variable: VariableId, mut statement: NodeId) {
        let shader = self.shader;
        while let Some(block) = shader.parent(statement)
            && shader.op(block) == Op::Block
            && let Some(owner) = shader.parent(block)
            // A label may lead past a statement.
            && shader.op(owner) != Op::Switch
        {
            let index = self.all.len() as u32;
            let next = self.firsts[variable.index()].replace(index).unwrap_or(END);
            self.all.push(Store { block, position: shader.position(statement), next });
            statement = match shader.op(owner) {
                Op::Block => block,
                Op::If if self.cover_all_arms(variable, shader.children(owner)) => owner,
                _ => break,
            };
        }
    }

    /// Whether an `if` with these `parts` has an `else`, and writes `variable` in every arm.
    fn cover_all_arms(&self, variable: VariableId, parts: &[NodeId]) -> bool {
        let has_else = parts.len() % 2 == 1;
        let mut stores = self.of(variable);
        has_else
            && parts.chunks(2).all(|arm| {
                let block = arm[arm.len() - 1];
                stores.by_ref().take(MOST_EXAMINED).any(|store| store.block == block)
            })
    }

    /// Whether a store of `variable` comes before `node`, in a block that contains it.
    fn precede(&self, variable: VariableId, mut node: NodeId) -> bool {
        let shader = self.shader;
        while let Some(parent) = shader.parent(node) {
            if shader.op(parent) == Op::Block {
                for store in self.of(variable).take(MOST_EXAMINED) {
                    if store.block == parent && store.position < shader.position(node) {
                        return true;
                    }
                }
            }
            node = parent;
        }
        false
    }

    /// Whether `variable` is written when `main`, or the function whose parameter it is, ends.
    fn precede_each_exit(&self, variable: VariableId, returns: &[(NodeId, NodeId)]) -> bool {
        let shader = self.shader;
        let is_in_body = |store: &&Store| {
            let Some(owner) = shader.parent(store.block) else { return false };
            let Op::Function(function) = shader.op(owner) else { return false };
            shader[variable].storage != Storage::Out || shader[function].is_main()
        };
        let Some(store) = self.of(variable).take(MOST_EXAMINED).find(is_in_body) else {
            return false;
        };
        let first = returns.partition_point(|&(body, _)| body < store.block);
        for (count, &(body, exit)) in returns[first..].iter().enumerate() {
            if body != store.block {
                break;
            }
            if count == MOST_EXAMINED || !self.precede(variable, exit) {
                return false;
            }
        }
        true
    }
}
