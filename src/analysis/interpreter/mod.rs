//! The one interpreter. It walks the tree with a fact for each component of each value.
//!
//! Where the facts decide a branch it takes that way, and elsewhere both, and joins. So on known
//! values it runs the shader, and on a lattice it is the dataflow analysis. The steps that it may
//! take and the depth that it may reach are limited, since calls and nested loops can multiply
//! both.

mod call;
mod condition;
mod expression;
mod place;
mod plan;
mod state;
mod statement;

pub(super) use condition::negated;
pub(super) use plan::{Plan, RUNTIME_LENGTH, size_of};
pub(super) use state::State;

use super::Analysis;
use super::lattice::{BoundedLattice, Lattice};
use crate::tree::{NodeId, Shader, Storage, StructId, Type, VariableId};

/// Why the interpreter stopped before the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Halt {
    /// The limit of steps was reached.
    #[error("the shader takes too many steps")]
    OutOfSteps,
    /// Calls and expressions nest too deeply.
    #[error("the shader's calls nest too deeply")]
    TooDeep,
    /// There is no `main`, or it calls a subroutine or a function without a body.
    #[error("the shader lacks code that it needs to run")]
    Incomplete,
}

/// Why one invocation goes no further.
pub(super) enum Stop {
    Halt(Halt),
    /// It waits for others at a barrier.
    Waiting,
}

pub(super) type Step<T = ()> = Result<T, Stop>;

/// A buffer reference whose address is known.
#[derive(Clone, Copy)]
pub(super) struct Reference {
    pub address: u64,
    pub block: StructId,
}

/// What surrounds the interpreter: a table of facts, or the world of one invocation.
#[expect(unused_variables, reason = "the names document the hooks")]
pub(super) trait Host<F> {
    /// Whether this is one run, in which loops go round until they end and every input is known.
    const IS_RUN: bool;

    /// Sees the value of an expression.
    fn observe(&mut self, node: NodeId, facts: &[F], is_divergent: bool);

    /// Sees an `out` parameter as its function ends, or an output as `main` does.
    fn observe_end(&mut self, variable: VariableId, facts: &[F]) {}

    /// A component of what comes from outside.
    fn input(&mut self, variable: VariableId, component: usize) -> Option<F> {
        None
    }

    /// A component of the block that `reference` points to.
    fn load_referenced(
        &mut self,
        reference: Reference,
        component: usize,
        state: &State<F>,
    ) -> Option<F> {
        None
    }

    /// Writes such a component. Without a reference, any memory may have been written.
    fn store_referenced(
        &mut self,
        reference: Option<Reference>,
        component: usize,
        fact: F,
        state: &mut State<F>,
    ) {
    }

    /// Does the work of a call of a built-in function that needs more than its operands. Says
    /// whether it did.
    fn call(
        &mut self,
        call: NodeId,
        operands: &[F],
        result: &mut [F],
        state: &mut State<F>,
    ) -> Step<bool> {
        Ok(false)
    }
}

/// The paths that have jumped, and wait for the interpreter to reach their target.
struct Jumped<F> {
    state: State<F>,
    /// How many did so under a divergent condition. Until they are back, control stays divergent.
    divergent: u32,
}

impl<F> Default for Jumped<F> {
    fn default() -> Self {
        Self { state: State::default(), divergent: 0 }
    }
}

pub(super) struct Interpreter<'a, A: Analysis, H> {
    shader: &'a Shader,
    plan: &'a Plan,
    rules: &'a A,
    pub host: H,
    pub state: State<A::Fact>,
    /// The components of the values under way.
    stack: Vec<A::Fact>,
    /// The types of the operands of one operation.
    types: Vec<Type>,
    broken: Jumped<A::Fact>,
    continued: Jumped<A::Fact>,
    returned: Jumped<A::Fact>,
    /// Where on the stack the result of the current function lies.
    result: usize,
    /// Whether some path has reached `discard` or `demote`.
    pub discards: bool,
    pub steps: usize,
    step_limit: usize,
    depth: usize,
}

impl<'a, A: Analysis, H: Host<A::Fact>> Interpreter<'a, A, H> {
    /// Leaves room for the frames of a debug build in a stack of 2 MiB.
    const DEEPEST: usize = 800;

    pub fn new(
        shader: &'a Shader,
        plan: &'a Plan,
        rules: &'a A,
        host: H,
        step_limit: usize,
    ) -> Self {
        Self {
            shader,
            plan,
            rules,
            host,
            state: State::filled(plan.size, A::Fact::top()),
            stack: Vec::with_capacity(64),
            types: Vec::new(),
            broken: Jumped::default(),
            continued: Jumped::default(),
            returned: Jumped::default(),
            result: 0,
            discards: false,
            steps: 0,
            step_limit,
            depth: 0,
        }
    }

    /// Gives the inputs and outputs that have a place in memory their first values.
    pub fn start(&mut self) -> Step {
        if self.plan.heap_size > 0 {
            self.state
                .adopt(&State::filled(self.plan.size, self.rules.unwritten()), self.plan.heap_size);
        }
        for &variable in &self.plan.interface {
            let (start, size) =
                self.plan.slot(self.shader, variable).expect("the plan lists only what it places");
            self.spend(size)?;
            for component in 0..size {
                let fact = match self.shader[variable].storage {
                    Storage::Out | Storage::Shared => self.rules.unwritten(),
                    _ => self.input(variable, component),
                };
                self.state.set(start + component, fact);
            }
        }
        Ok(())
    }

    /// Initialises the globals.
    pub fn declare_globals(&mut self) -> Step {
        let shader = self.shader;
        let mut globals =
            shader.globals().filter(|&(variable, _)| shader[variable].storage == Storage::Global);
        globals.try_for_each(|(_, declaration)| self.execute(declaration))
    }

    /// Shows the host each output as it is now.
    pub fn finish(&mut self) {
        self.plan.interface.iter().for_each(|&variable| self.observe_end(variable));
    }

    fn observe_end(&mut self, variable: VariableId) {
        if let Some((start, size)) =
            self.plan.slot(self.shader, variable).filter(|_| self.state.is_live())
        {
            let mark = self.stack.len();
            self.stack.extend((start..start + size).map(|cell| self.state.get(cell)));
            self.host.observe_end(variable, &self.stack[mark..]);
            self.stack.truncate(mark);
        }
    }

    fn input(&mut self, variable: VariableId, component: usize) -> A::Fact {
        self.host
            .input(variable, component)
            .unwrap_or_else(|| self.rules.input(&self.shader[variable]))
    }

    #[inline]
    fn spend(&mut self, steps: usize) -> Step {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > self.step_limit { Err(Stop::Halt(Halt::OutOfSteps)) } else { Ok(()) }
    }

    /// Goes one level down. The caller comes back up, unless all has stopped.
    #[inline]
    fn descend(&mut self) -> Step {
        self.depth += 1;
        if self.depth > Self::DEEPEST { Err(Stop::Halt(Halt::TooDeep)) } else { self.spend(1) }
    }

    /// Pushes `count` times `fact`.
    #[inline]
    fn push(&mut self, fact: A::Fact, count: usize) -> Step {
        self.spend(count)?;
        self.stack.resize(self.stack.len() + count, fact);
        Ok(())
    }

    #[inline]
    fn size(&self, node: NodeId) -> usize {
        size_of(&self.shader.types, self.shader.ty(node))
    }

    /// Drops what lies on the stack between `mark` and its top `count` facts.
    #[inline]
    fn keep(&mut self, mark: usize, count: usize) {
        self.stack.drain(mark..self.stack.len() - count);
    }

    /// Moves the value on top of the stack, which one of several paths gave, into the join of all
    /// at `target`.
    fn yield_to(&mut self, target: usize, count: usize) {
        let value = self.stack.len() - count;
        for offset in (0..count).filter(|_| self.state.is_live()) {
            let fact =
                if self.state.is_divergent { A::Fact::top() } else { self.stack[value + offset] };
            self.stack[target + offset] = self.stack[target + offset].join(&fact);
        }
        self.stack.truncate(value);
    }
}
