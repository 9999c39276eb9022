//! What the invocations of a run share: inputs, textures, memory and the operands of derivatives.

use std::ops::Range;

use hashbrown::HashMap;

use super::Environment;
use super::exchange::Exchange;
use super::fact::Fact;
use super::heap::Heap;
use super::sampling::Texture;
use super::shading::Write;
use crate::analysis::interpreter::{Plan, State};
use crate::tree::{NodeId, Shader, Value, VariableId};

/// What is wanted of each invocation.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    /// Its inputs and outputs, by name.
    Lists,
    /// The last value of this variable.
    Output(VariableId),
    /// What `main` returns.
    Result,
}

/// What one invocation writes to some variables.
#[derive(Default)]
pub(super) struct Watch {
    lane: usize,
    variables: Vec<(VariableId, Range<usize>)>,
    pub writes: Vec<Write>,
    components: usize,
    pub is_complete: bool,
}

impl Watch {
    /// Keeps the memory of an endless loop small.
    const MOST_COMPONENTS: usize = 1 << 16;

    #[inline]
    pub fn is_on(&self) -> bool {
        !self.variables.is_empty()
    }

    pub fn note(&mut self, lane: usize, node: NodeId, cell: usize, state: &State<Fact>) {
        let watched = self.variables.iter().find(|(_, cells)| cells.contains(&cell));
        let Some((variable, cells)) = watched else { return };
        if lane != self.lane || !state.is_live() {
            return;
        }
        self.is_complete = self.components < Self::MOST_COMPONENTS;
        if self.is_complete {
            self.components += cells.len();
            let value = cells.clone().map(|cell| state.get(cell).content()).collect();
            self.writes.push(Write { node, variable: *variable, value });
        }
    }

    fn restart(&mut self) {
        self.writes.clear();
        self.components = 0;
        self.is_complete = true;
    }
}

pub(super) struct World<'a> {
    pub shader: &'a Shader,
    pub plan: &'a Plan,
    pub environment: Environment<'a>,
    pub goal: Goal,
    pub watch: Watch,
    /// The initialiser of each uniform, by its index. It is empty if there is none.
    defaults: Vec<&'a [Value]>,
    /// The components of uniforms and inputs that need not be asked for again.
    pub settled: HashMap<(VariableId, usize), Fact>,
    /// The name of each of the environment's textures. Its value is the hash of its name.
    pub textures: HashMap<u64, String>,
    /// The textures that the run filters itself. The value of each is its position here.
    pub filtered: &'a [&'a Texture],
    pub heap: Heap<'a>,
    /// The operands of derivatives.
    pub derivatives: Exchange,
    /// The positions of the lookups whose level of detail is implicit.
    pub lookups: Exchange,
    /// The rounds in which only `lookups` had anything new.
    rounds_for_lookups: u32,
    /// Shared memory and buffers, as the last invocation to run left them.
    pub memory: State<Fact>,
    /// The same, as each invocation found them after each of its barriers.
    pub phases: HashMap<(usize, usize), State<Fact>>,
}

impl<'a> World<'a> {
    pub fn new(shader: &'a Shader, plan: &'a Plan, environment: Environment<'a>) -> Self {
        let mut defaults = vec![&[][..]; shader.variable_ids().len()];
        for (id, declaration) in shader.globals() {
            if let &[initializer] = shader.children(declaration) {
                defaults[id.index()] = shader.constant(initializer).unwrap_or_default();
            }
        }
        Self {
            shader,
            plan,
            environment,
            goal: Goal::Lists,
            watch: Watch::default(),
            defaults,
            settled: HashMap::new(),
            textures: HashMap::new(),
            filtered: &[],
            heap: Heap::new(shader, plan, environment.inputs),
            derivatives: Exchange::default(),
            lookups: Exchange::default(),
            rounds_for_lookups: 0,
            memory: State::default(),
            phases: HashMap::new(),
        }
    }

    pub fn provide(&mut self, given: &[(VariableId, usize, Value)], textures: &'a [&'a Texture]) {
        for &(variable, component, value) in given {
            self.settled.insert((variable, component), Fact::known(value));
        }
        self.filtered = textures;
    }

    pub fn watch(&mut self, lane: usize, variables: &[VariableId]) {
        let cells = |&id: &VariableId| Some((id, self.plan.cells(self.shader, id)?));
        let variables = variables.iter().filter_map(cells).collect();
        self.watch = Watch { lane, variables, ..Watch::default() };
    }

    /// A component of the initialiser of `uniform`.
    pub fn default_value(&self, uniform: VariableId, component: usize) -> Option<Value> {
        self.defaults[uniform.index()].get(component).copied()
    }

    pub fn start_quad(&mut self) {
        self.derivatives.clear();
        self.lookups.clear();
        self.rounds_for_lookups = 0;
    }

    pub fn start_group(&mut self) {
        self.memory = State::default();
        self.phases.clear();
        self.watch.restart();
    }

    /// Ends a round, and returns whether it has learnt anything new about derivatives.
    pub fn next_round(&mut self) -> bool {
        // Each lookup whose position depends on another's result would take one more round. GPUs
        // only approximate the level of detail, so deeper in such a chain an estimate will do.
        const MOST_ROUNDS_FOR_LOOKUPS: u32 = 3;
        let has_new_derivatives = self.derivatives.advance();
        if self.rounds_for_lookups == MOST_ROUNDS_FOR_LOOKUPS {
            self.lookups.stay();
            return has_new_derivatives;
        }
        self.rounds_for_lookups += u32::from(!has_new_derivatives);
        self.lookups.advance() || has_new_derivatives
    }
}
