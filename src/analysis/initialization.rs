//! Definite initialisation.

use super::Analysis;
use super::facts::analyze_only;
use super::lattice::Flat;
use crate::dialect::Stage;
use crate::tree::{Direction, Kind, NodeId, Op, Shader, Storage, Type, Value, Variable, VariableId};

/// Finds whether each component that is read from a variable has been written: surely, surely not, or perhaps.
#[derive(Clone, Copy, Debug)]
pub struct Initialization;

const WRITTEN: Flat<bool> = Flat::One(true);

impl Analysis for Initialization {
    type Fact = Flat<bool>;

    fn follows(&self, _: Type) -> bool {
        false
    }

    fn constant(&self, _: Value) -> Self::Fact {
        WRITTEN
    }

    fn input(&self, _: &Variable) -> Self::Fact {
        WRITTEN
    }

    fn unwritten(&self) -> Self::Fact {
        Flat::One(false)
    }

    fn stored(&self, _: Self::Fact) -> Self::Fact {
        WRITTEN
    }
}

/// Leaves of `variables` those that may be read before they are written. An output is read as `main` ends, and an `out`
/// parameter as its function does.
pub fn retain_read_unwritten(shader: &Shader, variables: &mut Vec<VariableId>) {
    if !variables.is_empty() {
        drop_plainly_written(shader, variables);
    }
    if variables.is_empty() {
        return;
    }
    let Some((facts, plan)) = analyze_only(shader, &Initialization, variables, &[]) else { return };
    let is_written = |facts: &[Flat<bool>]| facts.iter().all(|&fact| fact == WRITTEN);
    let doubtful = facts.iter().filter(|(_, facts)| !is_written(facts));
    let mut exposed = Vec::from_iter(doubtful.filter_map(|(node, _)| shader.root_variable(node)));
    exposed.sort_unstable();
    variables.retain(|&variable| {
        !plan.keeps(variable)
            || exposed.binary_search(&variable).is_ok()
            || is_handed_on(&shader[variable]) && !facts.at_end(variable).is_some_and(is_written)
    });
}

fn is_handed_on(variable: &Variable) -> bool {
    matches!(variable.storage, Storage::Out | Storage::Parameter(Direction::Out))
}

/// Spares most shaders the analysis: it is enough that one of a function's own statements assigns to the whole
/// variable, and that only later ones read it or return.
fn drop_plainly_written(shader: &Shader, variables: &mut Vec<VariableId>) {
    #[derive(Clone, Copy)]
    struct First {
        store: usize,
        function: NodeId,
        read: usize,
    }
    let mut firsts = vec![None; shader.variable_ids().len()];
    let unseen = First { store: usize::MAX, function: NodeId::NONE, read: usize::MAX };
    variables.iter().for_each(|variable| firsts[variable.index()] = Some(unseen));
    for node in shader.ever_made(Kind::Symbol) {
        let Some(id) = shader.symbol(node) else { continue };
        let Some(first) = &mut firsts[id.index()] else { continue };
        let is_own = |function: NodeId| match (shader[id].storage, shader.op(function)) {
            (Storage::Local | Storage::Parameter(_), _) => true,
            (Storage::Out, _) if !matches!(shader.stage(), Stage::Vertex | Stage::Fragment) => false,
            (Storage::Global | Storage::Out, Op::Function(function)) => shader[function].is_main(),
            _ => false,
        };
        match outermost_statement(shader, node).filter(|&(function, _)| is_own(function)) {
            Some((function, it)) if shader.op(it) == Op::Assign(None) && shader.children(it)[0] == node => {
                (first.store, first.function) = (first.store.min(shader.position(it)), function);
            }
            statement => first.read = first.read.min(statement.map_or(0, |(_, it)| shader.position(it))),
        }
    }
    let hands_on = variables.iter().any(|&variable| is_handed_on(&shader[variable]));
    let returns =
        shader.ever_made(Kind::Return).take_while(|_| hands_on).filter_map(|it| outermost_statement(shader, it));
    let mut returns = Vec::from_iter(returns.map(|(function, it)| (function, shader.position(it))));
    returns.sort_unstable();
    variables.retain(|&variable| {
        let First { store, function, read } = firsts[variable.index()].unwrap_or(unseen);
        let first_return = returns.get(returns.partition_point(|it| it.0 < function)).filter(|it| it.0 == function);
        read <= store || is_handed_on(&shader[variable]) && first_return.is_some_and(|it| it.1 < store)
    });
}

/// The definition that holds `node`, and the statement of its body that does.
#[inline]
fn outermost_statement(shader: &Shader, node: NodeId) -> Option<(NodeId, NodeId)> {
    let (mut statement, mut body) = (node, shader.parent(node)?);
    loop {
        let above = shader.parent(body)?;
        if matches!(shader.op(above), Op::Function(_)) {
            return Some((above, statement));
        }
        (statement, body) = (body, above);
    }
}
