//! Running an analysis, and the side table that comes of it.

use hashbrown::HashMap;

use super::Analysis;
use super::interpreter::{Host, Interpreter, Plan, Step};
use super::lattice::Lattice;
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
    index: Index,
    facts: Vec<F>,
}

/// Says where in [`Facts::facts`] the facts of each node and variable are.
#[derive(Clone, Debug)]
struct Index {
    /// For each node, its position in `entries`. The first entry has no facts.
    positions: Vec<u32>,
    entries: Vec<Entry>,
    ends: HashMap<VariableId, Entry>,
    follows_calls: bool,
}

impl Index {
    fn new(shader: &Shader, follows_calls: bool) -> Self {
        let mut entries = Vec::with_capacity(16);
        entries.push(Entry::NONE);
        Self {
            positions: vec![0; shader.node_count()],
            entries,
            ends: HashMap::new(),
            follows_calls,
        }
    }

    fn entry(&self, node: NodeId) -> Entry {
        let position = self.positions.get(node.index()).copied().unwrap_or(0);
        self.entries[position as usize]
    }

    #[inline]
    fn entry_mut(&mut self, node: NodeId) -> &mut Entry {
        let position = &mut self.positions[node.index()];
        if *position == 0 {
            *position = self.entries.len() as u32;
            self.entries.push(Entry { node, ..Entry::NONE });
        }
        &mut self.entries[*position as usize]
    }

    fn end_mut(&mut self, variable: VariableId) -> &mut Entry {
        self.ends.entry(variable).or_insert(Entry::NONE)
    }
}

impl<F> Facts<F> {
    /// A fact for each component of the value of `node`.
    ///
    /// There are none for code that is never reached, for what is only written, or for the `a` of
    /// `a.b[i]`.
    pub fn of(&self, node: NodeId) -> Option<&[F]> {
        self.slice(self.index.entry(node))
    }

    /// Each node that has facts, with them.
    pub fn iter(&self) -> impl Iterator<Item = (NodeId, &[F])> {
        self.index.entries.iter().filter_map(|&entry| Some((entry.node, self.slice(entry)?)))
    }

    /// The facts of an `out` parameter as its function ends, or of an output as `main` does. `None`
    /// if not known.
    pub fn at_end(&self, variable: VariableId) -> Option<&[F]> {
        self.slice(*self.index.ends.get(&variable)?)
    }

    /// Whether reaching `node` may depend on a condition that [diverges](Analysis::diverges).
    pub fn is_divergent(&self, node: NodeId) -> bool {
        self.index.entry(node).is_divergent
    }

    /// Whether calls were followed from `main`. If not, each function was analysed alone, with
    /// unknown arguments.
    pub fn follows_calls(&self) -> bool {
        self.index.follows_calls
    }

    fn slice(&self, entry: Entry) -> Option<&[F]> {
        if entry.start == entry.end {
            return None;
        }
        Some(&self.facts[entry.start as usize..entry.end as usize])
    }
}

/// Joins `facts` into those of `entry`.
#[inline]
fn record<F: Lattice>(all: &mut Vec<F>, entry: &mut Entry, facts: &[F]) {
    if entry.start == entry.end {
        entry.start = all.len() as u32;
        all.extend_from_slice(facts);
        entry.end = all.len() as u32;
    } else {
        for (old, new) in all[entry.start as usize..].iter_mut().zip(facts) {
            *old = old.join(new);
        }
    }
}

impl<F: Lattice> Host<F> for Facts<F> {
    const IS_RUN: bool = false;

    #[inline]
    fn observe(&mut self, node: NodeId, facts: &[F], is_divergent: bool) {
        let entry = self.index.entry_mut(node);
        entry.is_divergent |= is_divergent;
        record(&mut self.facts, entry, facts);
    }

    fn observe_end(&mut self, variable: VariableId, facts: &[F]) {
        record(&mut self.facts, self.index.end_mut(variable), facts);
    }
}

/// Runs `analysis` over `shader`, in time that is linear in its size.
///
/// It follows each call from `main`. Where that would take too long, or there is no `main`, it
/// analyses each function alone. If even that would, as with very deeply nested loops, there is no
/// answer.
pub fn analyze<A: Analysis>(shader: &Shader, analysis: &A) -> Option<Facts<A::Fact>> {
    if can_follow_calls(shader)
        && let Some(facts) = solve(shader, analysis, &whole_plan(shader, true))
    {
        return Some(facts);
    }
    solve(shader, analysis, &whole_plan(shader, false))
}

fn whole_plan(shader: &Shader, follows_calls: bool) -> Plan {
    let variables: Vec<VariableId> = shader.variable_ids().collect();
    Plan::for_analysis(shader, &variables, follows_calls)
}

/// [`analyze`] for a pass that asks only about `variables` and `nodes`. It skips the code that does
/// not affect them. The plan says which of the variables were tracked.
pub(super) fn analyze_only<A: Analysis>(
    shader: &Shader,
    analysis: &A,
    variables: &[VariableId],
    nodes: &[NodeId],
) -> Option<(Facts<A::Fact>, Plan)> {
    let attempt = |follows_calls| {
        let mut plan = Plan::for_analysis(shader, variables, follows_calls);
        plan.focus(shader, nodes);
        Some((solve(shader, analysis, &plan)?, plan))
    };
    if has_global(shader, variables)
        && can_follow_calls(shader)
        && let Some(answer) = attempt(true)
    {
        return Some(answer);
    }
    attempt(false)
}

fn has_global(shader: &Shader, variables: &[VariableId]) -> bool {
    variables.iter().any(|&id| matches!(shader[id].storage, Storage::Global | Storage::Out))
}

/// A function without a body may be another shader's, and may change any global.
fn can_follow_calls(shader: &Shader) -> bool {
    if shader.may_contain(Kind::CallSubroutine) || shader.may_contain(Kind::Callback) {
        return false;
    }
    let lacks_body = |function: FunctionId| shader[function].definition.is_none();
    let calls_prototype = |node| matches!(shader.op(node), Op::Call(callee) if lacks_body(callee));
    if shader.function_ids().any(lacks_body)
        && !shader.find_where(Kind::Call, calls_prototype).is_empty()
    {
        return false;
    }
    find_main(shader).is_some()
}

fn solve<A: Analysis>(shader: &Shader, analysis: &A, plan: &Plan) -> Option<Facts<A::Fact>> {
    const BASE_STEPS: usize = 1 << 18;
    const STEPS_PER_NODE: usize = 64;
    let step_limit = BASE_STEPS + STEPS_PER_NODE * shader.node_count();
    let index = Index::new(shader, plan.follows_calls);
    let facts = Facts { index, facts: Vec::with_capacity(32) };
    let mut interpreter = Interpreter::new(shader, plan, analysis, facts, step_limit);
    interpret(shader, plan, &mut interpreter).ok()?;
    Some(interpreter.host)
}

fn interpret<A: Analysis>(
    shader: &Shader,
    plan: &Plan,
    interpreter: &mut Interpreter<'_, A, Facts<A::Fact>>,
) -> Step {
    interpreter.start()?;
    interpreter.declare_globals()?;
    if plan.follows_calls
        && let Some((main, _)) = find_main(shader)
    {
        interpreter.function(main)?;
        interpreter.finish();
        return Ok(());
    }
    for (function, body) in shader.definitions() {
        if plan.matters(body) {
            interpreter.function_alone(function)?;
        }
    }
    Ok(())
}
