//! One invocation of a run: its inputs, its outputs, and the built-ins that reach beyond it.

use hashbrown::HashMap;

use super::fact::{Fact, Reasons, contents, values_of};
use super::leaves::{Leaf, leaf};
use super::seeded::hash;
use super::world::{Goal, World};
use super::{Content, Ending, Input, Invocation};
use crate::analysis::Operation;
use crate::analysis::constants::evaluated;
use crate::analysis::interpreter::{Application, Host, Reference, State, Step, Stop};
use crate::tree::evaluate::convert;
use crate::tree::{
    BinaryOp, Builtin, BuiltinVariable, Effect, NodeId, Op, Precision, Requirement, Scalar, Shader,
    Storage, Type, Value, VariableId,
};

/// One invocation in progress.
pub(super) struct Lane<'a, 'w> {
    pub world: &'w mut World<'a>,
    pub reasons: &'w Reasons,
    pub number: usize,
    is_last: bool,
    traces: bool,
    invocation: Invocation,
    inputs: HashMap<(VariableId, usize), Fact>,
    /// How often each call that compares it with its neighbours has run.
    pub call_counts: HashMap<NodeId, u32>,
    /// The number of barriers that it has passed.
    phase: usize,
    /// Whether this is the first time that it has come this far.
    is_phase_new: bool,
    events: usize,
}

impl<'a, 'w> Lane<'a, 'w> {
    pub fn new(
        world: &'w mut World<'a>,
        reasons: &'w Reasons,
        number: usize,
        is_last: bool,
    ) -> Self {
        Self {
            traces: world.environment.traces,
            world,
            reasons,
            number,
            is_last,
            invocation: Invocation::default(),
            inputs: HashMap::new(),
            call_counts: HashMap::new(),
            phase: 0,
            is_phase_new: false,
            events: 0,
        }
    }

    pub fn enter_phase(&mut self, state: &mut State<Fact>) {
        let World { phases, memory, plan, shader, .. } = &mut *self.world;
        if plan.shared_end == 0 && !shader.stage().has_work_groups() {
            return;
        }
        let key = (self.number, self.phase);
        self.is_phase_new = !phases.contains_key(&key);
        let shared = phases.entry(key).or_insert_with(|| memory.clone());
        state.adopt(shared, plan.shared_end);
    }

    /// `result` is what `main` has returned.
    pub fn finish(
        mut self,
        state: &State<Fact>,
        result: &[Fact],
        discards: Option<Fact>,
    ) -> Invocation {
        if state.is_live() {
            self.world.memory = state.clone();
        }
        // Control may have diverged, and all its paths have been discarded even so.
        let undecided = discards.filter(|fact| state.is_live() && !fact.is_known());
        let is_discarded = undecided.is_none().then_some(discards.is_some());
        if self.world.goal == Goal::Lists {
            if self.is_last && state.is_live() {
                self.world.heap.report(state, &mut self.invocation.outputs);
            }
            return Invocation { is_discarded, ..self.invocation };
        }
        let explain = |fact| self.reasons.explain(fact);
        let ending = match (undecided.map(explain), self.world.goal) {
            (Some(Err(fault)), _) => Ending::Undecided(fault),
            _ if discards.is_some() => Ending::Discarded,
            (_, Goal::Output(variable)) => {
                let cells = self.world.plan.cells(self.world.shader, variable).unwrap_or_default();
                Ending::Value(cells.map(|cell| explain(state.get(cell))).collect())
            }
            _ => Ending::Value(result.iter().copied().map(explain).collect()),
        };
        Invocation { ending: Some(ending), ..self.invocation }
    }

    #[cold]
    fn trace(&mut self, node: NodeId, facts: &[Fact]) {
        self.invocation.trace.push((node, contents(facts)));
    }

    fn report(&mut self, prefix: &str, variable: VariableId, mut facts: &[Fact]) {
        let size = facts.len();
        while !facts.is_empty() {
            let Leaf { name, ty, .. } = leaf(self.world.shader, variable, size - facts.len());
            let values = facts.split_off(..ty.components() as usize).unwrap_or_default();
            self.invocation.outputs.insert(format!("{prefix}{name}"), contents(values));
        }
    }

    /// What tells the invocations of the first work group apart.
    fn identity(&self, builtin: BuiltinVariable, axis: usize) -> Option<usize> {
        use BuiltinVariable::*;
        let size = self.world.shader.properties.work_group_size().map(|size| size as usize);
        match builtin {
            LocalInvocationID | GlobalInvocationID => {
                let stride: usize = size[..axis].iter().product();
                Some(self.number / stride % size[axis])
            }
            LocalInvocationIndex => Some(self.number),
            WorkGroupID | HelperInvocation => Some(0),
            NumWorkGroups => Some(1),
            _ => None,
        }
    }

    fn fetch(&mut self, id: VariableId, offset: usize) -> Fact {
        let variable = &self.world.shader[id];
        let Leaf { name, ty, component } = leaf(self.world.shader, id, offset);
        let scalar = match ty.scalar() {
            Some(scalar) => scalar,
            None if ty.is_reference() => Scalar::Uint64,
            None => {
                let texture = hash(0, &name);
                self.world.textures.insert(texture, name);
                return Fact::known(Value::Uint(texture));
            }
        };
        let identity = variable.builtin.and_then(|builtin| self.identity(builtin, component));
        let given = if let Some(identity) = identity {
            Some(Value::Uint(identity as u64))
        } else {
            let input = Input { variable, name: &name, component, scalar, invocation: self.number };
            self.world.environment.inputs.value(&input).or(self.world.default_value(id, offset))
        };
        let value = convert(given.unwrap_or(Value::Int(0)), scalar);
        if self.world.goal == Goal::Lists {
            let unread = || vec![Content::Undefined; ty.components() as usize];
            let listed = self.invocation.inputs.entry(name).or_insert_with(unread);
            listed[component] = Content::Known(value);
        }
        Fact::known(value)
    }

    fn barrier(&mut self, state: &mut State<Fact>) -> Step {
        if self.is_phase_new {
            self.world.memory = state.clone();
            return Err(Stop::Waiting);
        }
        self.phase += 1;
        self.enter_phase(state);
        Ok(())
    }

    /// Lists an image store, an emitted vertex or the like among the outputs.
    fn event(&mut self, function: Builtin, operands: &[Fact], state: &State<Fact>) {
        if self.world.goal != Goal::Lists {
            return;
        }
        let name = format!("#{} {}", self.events, function.name());
        self.events += 1;
        if matches!(function, Builtin::EmitVertex | Builtin::EmitStreamVertex) {
            let World { shader, plan, .. } = *self.world;
            let prefix = format!("{name} ");
            for &variable in &plan.interface {
                let Some(cells) = plan.cells(shader, variable) else { continue };
                let facts: Vec<Fact> = cells.map(|cell| state.get(cell)).collect();
                self.report(&prefix, variable, &facts);
            }
        }
        self.invocation.outputs.insert(name, contents(operands));
    }
}

/// What an atomic function leaves in memory.
fn atomic(shader: &Shader, function: Builtin, ty: Type, operands: &[Fact]) -> Option<Value> {
    let values = values_of(operands).ok()?;
    let op = match function {
        Builtin::AtomicAdd => Op::Binary(BinaryOp::Add),
        Builtin::AtomicAnd => Op::Binary(BinaryOp::BitAnd),
        Builtin::AtomicOr => Op::Binary(BinaryOp::BitOr),
        Builtin::AtomicXor => Op::Binary(BinaryOp::BitXor),
        Builtin::AtomicMin => Op::Builtin(Builtin::Min.resolve(&[ty, ty])?),
        Builtin::AtomicMax => Op::Builtin(Builtin::Max.resolve(&[ty, ty])?),
        Builtin::AtomicCompSwap => {
            return Some(if values[0] == values[1] { values[2] } else { values[0] });
        }
        _ => return Some(values[1]),
    };
    let operation = Operation { op, ty, precision: Precision::High, operands: &[ty, ty] };
    let mut result = Vec::new();
    evaluated(shader, &operation, &values, &mut result)?;
    Some(result[0])
}

impl Host<Fact> for Lane<'_, '_> {
    const IS_RUN: bool = true;

    #[inline(always)]
    fn observe(&mut self, node: NodeId, facts: &[Fact], is_divergent: bool) {
        if self.traces && !is_divergent {
            self.trace(node, facts);
        }
    }

    #[inline(always)]
    fn traces(&self) -> bool {
        self.traces
    }

    // Without optimisation, its locals would enlarge each frame of the recursion.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply(&self, application: &Application, operands: &[Fact], result: &mut [Fact]) -> bool {
        application.apply(operands, result)
    }

    #[inline(always)]
    fn blame(&self, node: NodeId, facts: &mut [Fact]) {
        for fact in facts {
            if !fact.is_known() {
                *fact = fact.blamed_on(node);
            }
        }
    }

    fn out_of_range(&self, node: NodeId) -> Option<Fact> {
        Some(self.reasons.undefined("an index out of range").blamed_on(node))
    }

    #[inline]
    fn observe_store(&mut self, node: NodeId, cell: usize, state: &State<Fact>) {
        if self.world.watch.is_on() {
            self.world.watch.note(self.number, node, cell, state);
        }
    }

    fn observe_end(&mut self, variable: VariableId, facts: &[Fact]) {
        match self.world.shader[variable].storage {
            _ if self.world.goal != Goal::Lists => {}
            Storage::Out | Storage::InOut => self.report("", variable, facts),
            Storage::Buffer if self.is_last => self.report("", variable, facts),
            _ => {}
        }
    }

    fn input(&mut self, variable: VariableId, component: usize) -> Option<Fact> {
        const MOST_CACHED: usize = 1 << 20;
        let key = (variable, component);
        if let Some(&fact) = self.world.settled.get(&key).or_else(|| self.inputs.get(&key)) {
            return Some(fact);
        }
        let storage = self.world.shader[variable].storage;
        // Only the first invocation to run needs the first contents of a buffer.
        if storage == Storage::Buffer && self.world.memory.is_live() && self.number > 0 {
            return None;
        }
        let fact = self.fetch(variable, component);
        // A list has the uniforms that this invocation reads.
        let is_shared = storage == Storage::Uniform && self.world.goal != Goal::Lists;
        let cache = if is_shared { &mut self.world.settled } else { &mut self.inputs };
        if cache.len() < MOST_CACHED {
            cache.insert(key, fact);
        }
        Some(fact)
    }

    fn load_referenced(
        &mut self,
        reference: Reference,
        component: usize,
        state: &State<Fact>,
    ) -> Option<Fact> {
        self.world.heap.load(reference, component, state)
    }

    fn store_referenced(
        &mut self,
        reference: Option<Reference>,
        component: usize,
        fact: Fact,
        state: &mut State<Fact>,
    ) {
        self.world.heap.store(reference, component, fact, state);
    }

    fn call(
        &mut self,
        call: NodeId,
        operands: &[Fact],
        result: &mut [Fact],
        state: &mut State<Fact>,
    ) -> Step<bool> {
        let shader = self.world.shader;
        let Op::Builtin(overload) = shader.op(call) else { return Ok(false) };
        let function = overload.function();
        let first = overload.parameters().first();
        match (function.effect(), first.map_or(Requirement::None, |it| it.requirement)) {
            (_, Requirement::Interpolant) => result.copy_from_slice(&operands[..result.len()]),
            _ if function == Builtin::AtomicStore => result.fill(operands[1]),
            _ if function == Builtin::AtomicLoad => result.fill(operands[0]),
            // It has no result here, and leaves its array as it is.
            _ if function == Builtin::Length64 => result[1..].copy_from_slice(operands),
            (_, Requirement::Memory) => {
                let stored = atomic(shader, function, overload.result(), operands);
                result.copy_from_slice(&[operands[0], stored.map_or(Fact::UNDEFINED, Fact::known)]);
            }
            _ if function == Builtin::Barrier && shader.stage().has_work_groups() => {
                self.barrier(state)?
            }
            // Running in turn, the invocations see each other's writes at once.
            (Effect::SideEffect, _) if function.name().to_ascii_lowercase().contains("barrier") => {
            }
            (Effect::SideEffect, _) if state.is_divergent => {
                self.event(function, &[Fact::UNDEFINED], state)
            }
            (Effect::SideEffect, _) => self.event(function, operands, state),
            _ if first.is_some_and(|it| it.ty.is_opaque()) => {
                self.read_texture(call, overload, operands, result)
            }
            (Effect::Derivative, _) if function.is_constant() && !state.is_divergent => {
                self.derivative(call, function, operands, result)
            }
            (Effect::Pure, _) => return Ok(false),
            _ => self.invocation.has_guessed = true,
        }
        Ok(true)
    }
}
