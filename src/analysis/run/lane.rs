//! One invocation of a run: its inputs, its outputs, and the built-ins that reach beyond it.

use hashbrown::HashMap;

use super::arithmetic::{Fact, contents, known, value_of, values_of};
use super::leaves::{Leaf, leaf};
use super::seeded::hash;
use super::world::World;
use super::{Content, Input, Invocation, texture};
use crate::analysis::Operation;
use crate::analysis::constants::evaluated;
use crate::analysis::interpreter::{Host, Reference, State, Step, Stop};
use crate::analysis::lattice::Flat;
use crate::tree::evaluate::{convert, float};
use crate::tree::{
    BinaryOp, Builtin, BuiltinVariable, Effect, NodeId, Op, Precision, Requirement, Scalar, Shader,
    Storage, Type, Value, VariableId,
};

/// One invocation in progress.
pub(super) struct Lane<'a, 'w> {
    world: &'w mut World<'a>,
    number: usize,
    is_last: bool,
    invocation: Invocation,
    inputs: HashMap<(VariableId, usize), Fact>,
    /// How often each derivative has run.
    derivatives: HashMap<NodeId, u32>,
    /// The number of barriers that it has passed.
    phase: usize,
    /// Whether this is the first time that it has come this far.
    is_phase_new: bool,
    events: usize,
}

impl<'a, 'w> Lane<'a, 'w> {
    pub fn new(world: &'w mut World<'a>, number: usize, is_last: bool) -> Self {
        Self {
            world,
            number,
            is_last,
            invocation: Invocation::default(),
            inputs: HashMap::new(),
            derivatives: HashMap::new(),
            phase: 0,
            is_phase_new: false,
            events: 0,
        }
    }

    pub fn enter_phase(&mut self, state: &mut State<Fact>) {
        let World { phases, memory, plan, .. } = &mut *self.world;
        let key = (self.number, self.phase);
        self.is_phase_new = !phases.contains_key(&key);
        let shared = phases.entry(key).or_insert_with(|| memory.clone());
        state.adopt(shared, plan.shared_end);
    }

    pub fn finish(mut self, state: &State<Fact>, discards: bool) -> Invocation {
        if state.is_live() {
            self.world.memory = state.clone();
        }
        if self.is_last && state.is_live() {
            self.world.heap.report(state, &mut self.invocation.outputs);
        }
        let is_discarded = if state.is_live() && discards { None } else { Some(discards) };
        Invocation { is_discarded, ..self.invocation }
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
        let size = self.world.group_size;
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
                return known(Value::Uint(texture));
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
        let unread = || vec![Content::Undefined; ty.components() as usize];
        let listed = self.invocation.inputs.entry(name).or_insert_with(unread);
        listed[component] = Content::Known(value);
        known(value)
    }

    fn derivative(
        &mut self,
        call: NodeId,
        function: Builtin,
        operands: &[Fact],
        result: &mut [Fact],
    ) {
        use Builtin::*;
        // The bits of an invocation's number that give its position in the quad.
        const X: usize = 1;
        const Y: usize = 2;
        let count = self.derivatives.entry(call).or_default();
        let key = (call, *count);
        *count += 1;
        self.world.exchange.entry(key).or_default()[self.number % 4] = operands.to_vec();
        let Some(quad) = self.world.last_exchange.get(&key) else { return };
        let origin = if matches!(function, DFdxCoarse | DFdyCoarse | FwidthCoarse) {
            0
        } else {
            self.number % 4
        };
        let scalar = self.world.shader.ty(call).scalar().unwrap_or(Scalar::Float);
        for (component, fact) in result.iter_mut().enumerate() {
            let at = |lane: usize| Some(float(value_of(*quad[lane].get(component)?)?));
            let along = |axis: usize| Some(at(origin | axis)? - at(origin & !axis)?);
            let derivative = match function {
                DFdx | DFdxFine | DFdxCoarse => along(X),
                DFdy | DFdyFine | DFdyCoarse => along(Y),
                _ => along(X).zip(along(Y)).map(|(x, y)| x.abs() + y.abs()),
            };
            *fact = match derivative {
                Some(slope) => known(convert(Value::Float(slope), scalar)),
                None => Flat::Top,
            };
        }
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

    fn read_texture(&self, call: NodeId, operands: &[Fact], result: &mut [Fact]) -> Option<()> {
        let values = values_of(operands)?;
        let shader = self.world.shader;
        let name = self.world.textures.get(&values[0].bits())?;
        let texel =
            texture::read(shader, call, self.world.environment.textures, name, &values[1..])?;
        let scalar = shader.ty(call).scalar()?;
        for (fact, &channel) in result.iter_mut().zip(&texel) {
            *fact = known(convert(Value::Float(channel), scalar));
        }
        Some(())
    }
}

/// What an atomic function leaves in memory.
fn atomic(shader: &Shader, function: Builtin, ty: Type, operands: &[Fact]) -> Option<Value> {
    let values = values_of(operands)?;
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
    let (result, _) = evaluated(shader, &operation, &values)?;
    Some(result[0])
}

impl Host<Fact> for Lane<'_, '_> {
    const IS_RUN: bool = true;

    fn observe(&mut self, node: NodeId, facts: &[Fact], is_divergent: bool) {
        if self.world.environment.traces && !is_divergent {
            self.invocation.trace.push((node, contents(facts)));
        }
    }

    fn observe_end(&mut self, variable: VariableId, facts: &[Fact]) {
        match self.world.shader[variable].storage {
            Storage::Out | Storage::InOut => self.report("", variable, facts),
            Storage::Buffer if self.is_last => self.report("", variable, facts),
            _ => {}
        }
    }

    fn input(&mut self, variable: VariableId, component: usize) -> Option<Fact> {
        // Only the first invocation to run needs the first contents of a buffer.
        if self.world.shader[variable].storage == Storage::Buffer
            && self.world.memory.is_live()
            && self.number > 0
        {
            return None;
        }
        if let Some(&fact) = self.inputs.get(&(variable, component)) {
            return Some(fact);
        }
        let fact = self.fetch(variable, component);
        self.inputs.insert((variable, component), fact);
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
            (_, Requirement::Memory) => {
                let stored = atomic(shader, function, overload.result(), operands);
                result.copy_from_slice(&[operands[0], stored.map_or(Flat::Top, known)]);
            }
            _ if function == Builtin::Barrier && shader.stage().has_work_groups() => {
                self.barrier(state)?
            }
            // Running in turn, the invocations see each other's writes at once.
            (Effect::SideEffect, _) if function.name().to_lowercase().contains("barrier") => {}
            (Effect::SideEffect, _) if state.is_divergent => {
                self.event(function, &[Flat::Top], state)
            }
            (Effect::SideEffect, _) => self.event(function, operands, state),
            _ if first.is_some_and(|it| it.ty.is_opaque()) => {
                _ = self.read_texture(call, operands, result)
            }
            (Effect::Derivative, _) if function.is_constant() && !state.is_divergent => {
                self.derivative(call, function, operands, result)
            }
            (effect, _) => return Ok(effect != Effect::Pure),
        }
        Ok(true)
    }
}
