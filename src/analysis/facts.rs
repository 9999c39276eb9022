//! Running an analysis, and the side table that comes of it.

use super::Analysis;
use super::interpreter::{Host, Interpreter, Plan, Stop};
use super::lattice::{Lattice, Map};
use crate::tree::{FunctionId, Kind, NodeId, Op, Shader, Storage, VariableId};
use crate::tree_util::find_main;

/// Where the facts of one node lie, if it has any.
#[derive(Clone, Copy, Debug)]
struct Entry {
    node: NodeId,
    start: u32,
    end: u32,
    is_divergent: bool,
}

impl Entry {
    const NONE: Self = Self { node: NodeId::NONE, start: 0, end: 0, is_divergent: false };
}

/// What an [`Analysis`] has found. Each fact holds every time that its node is evaluated.
#[derive(Clone, Debug)]
pub struct Facts<F> {
    /// For each node, its place in `entries`. The first of those has no facts.
    places: Vec<u32>,
    entries: Vec<Entry>,
    facts: Vec<F>,
    ends: Map<VariableId, Entry>,
    follows_calls: bool,
}

impl<F> Facts<F> {
    /// A fact for each component of the value of `node`.
    ///
    /// There are none for code that is never reached, for what is only written, or for the `a` of
    /// `a.b[i]`.
    pub fn of(&self, node: NodeId) -> Option<&[F]> {
        self.slice(self.entry(node))
    }

    /// Each node that has facts, with them.
    pub fn iter(&self) -> impl Iterator<Item = (NodeId, &[F])> {
        self.entries.iter().filter_map(|&entry| Some((entry.node, self.slice(entry)?)))
    }

    /// The facts of an `out` parameter as its function ends, or of an output as `main` does. `None`
    /// if not known.
    pub fn at_end(&self, variable: VariableId) -> Option<&[F]> {
        self.slice(*self.ends.get(&variable)?)
    }

    /// Whether reaching `node` may depend on a condition that [diverges](Analysis::diverges).
    pub fn is_divergent(&self, node: NodeId) -> bool {
        self.entry(node).is_divergent
    }

    /// Whether calls were followed from `main`. If not, each function was taken alone, with unknown
    /// arguments.
    pub fn follows_calls(&self) -> bool {
        self.follows_calls
    }

    fn entry(&self, node: NodeId) -> Entry {
        self.entries[self.places.get(node.index()).map_or(0, |&place| place as usize)]
    }

    fn slice(&self, entry: Entry) -> Option<&[F]> {
        (entry.start < entry.end).then(|| &self.facts[entry.start as usize..entry.end as usize])
    }
}

#[inline]
fn record<F: Lattice>(all: &mut Vec<F>, entry: &mut Entry, facts: &[F]) {
    if entry.start == entry.end {
        (entry.start, entry.end) = (all.len() as u32, (all.len() + facts.len()) as u32);
        all.extend_from_slice(facts);
    } else {
        all[entry.start as usize..]
            .iter_mut()
            .zip(facts)
            .for_each(|(old, new)| *old = old.join(new));
    }
}

impl<F: Lattice> Host<F> for Facts<F> {
    const IS_RUN: bool = false;

    #[inline]
    fn observe(&mut self, node: NodeId, facts: &[F], is_divergent: bool) {
        let place = &mut self.places[node.index()];
        if *place == 0 {
            *place = self.entries.len() as u32;
            self.entries.push(Entry { node, ..Entry::NONE });
        }
        let entry = &mut self.entries[*place as usize];
        entry.is_divergent |= is_divergent;
        record(&mut self.facts, entry, facts);
    }

    fn observe_end(&mut self, variable: VariableId, facts: &[F]) {
        record(&mut self.facts, self.ends.entry(variable).or_insert(Entry::NONE), facts);
    }
}

/// Runs `analysis` over `shader`, in time that is linear in its size.
///
/// It follows each call from `main`. Where that would take too long, or there is no `main`, it
/// takes each function alone. If even that would, as with very deeply nested loops, there is no
/// answer.
pub fn analyze<A: Analysis>(shader: &Shader, analysis: &A) -> Option<Facts<A::Fact>> {
    let attempt = |follows_calls| {
        solve(shader, analysis, &Plan::for_analysis(shader, shader.variable_ids(), follows_calls))
    };
    can_follow_calls(shader).then(|| attempt(true)).flatten().or_else(|| attempt(false))
}

/// [`analyze`] for a pass that asks only about `variables` and `nodes`. It skips the code that has
/// no bearing on them. The plan tells which of the variables were kept.
pub(super) fn analyze_only<A: Analysis>(
    shader: &Shader,
    analysis: &A,
    variables: &[VariableId],
    nodes: &[NodeId],
) -> Option<(Facts<A::Fact>, Plan)> {
    let attempt = |follows_calls| {
        let mut plan = Plan::for_analysis(shader, variables.iter().copied(), follows_calls);
        plan.focus(shader, nodes);
        Some((solve(shader, analysis, &plan)?, plan))
    };
    let has_global =
        variables.iter().any(|&it| matches!(shader[it].storage, Storage::Global | Storage::Out));
    (has_global && can_follow_calls(shader))
        .then(|| attempt(true))
        .flatten()
        .or_else(|| attempt(false))
}

/// A function without a body may be another shader's, and change any global.
fn can_follow_calls(shader: &Shader) -> bool {
    let is_bare = |function: FunctionId| shader[function].definition.is_none();
    let calls_bare = |node| matches!(shader.op(node), Op::Call(callee) if is_bare(callee));
    !shader.may_contain(Kind::CallSubroutine)
        && (!shader.function_ids().any(is_bare)
            || shader.find_where(Kind::Call, calls_bare).is_empty())
        && find_main(shader).is_some()
}

fn solve<A: Analysis>(shader: &Shader, analysis: &A, plan: &Plan) -> Option<Facts<A::Fact>> {
    const STEPS_FOR_ANY: usize = 1 << 18;
    const STEPS_PER_NODE: usize = 64;
    let mut entries = Vec::with_capacity(16);
    entries.push(Entry::NONE);
    let places = vec![0; shader.node_count()];
    let follows_calls = plan.follows_calls;
    let facts =
        Facts { places, entries, facts: Vec::with_capacity(32), ends: Map::new(), follows_calls };
    let mut interpreter = Interpreter::new(
        shader,
        plan,
        analysis,
        facts,
        STEPS_FOR_ANY + STEPS_PER_NODE * shader.node_count(),
    );
    let mut run = || -> Result<(), Stop> {
        interpreter.start()?;
        interpreter.declare_globals()?;
        match find_main(shader).filter(|_| follows_calls) {
            Some((main, _)) => interpreter.function(main).map(|()| interpreter.finish()),
            None => {
                let mut functions = shader.definitions().filter(|&(_, body)| plan.matters(body));
                functions.try_for_each(|(function, _)| interpreter.function_alone(function))
            }
        }
    };
    run().ok().map(|()| interpreter.host)
}
