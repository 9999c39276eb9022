//! The one interpreter. It walks the tree with a fact for each component of each value.
//!
//! Where the facts decide a branch, it takes that path. Elsewhere it takes both, and joins them. So
//! on known values it runs the shader, and on a lattice it is the dataflow analysis.
//!
//! [`Interpreter`] is compiled once for each analysis. So whatever does not depend on the type of
//! the facts belongs in [`budget`], [`operation`], [`plan`] or [`region`], which are compiled once.

mod budget;
mod call;
mod condition;
mod expression;
mod memory;
mod operation;
mod plan;
mod prepared;
mod region;
mod stack;
mod state;
mod statement;

use budget::Budget;
pub(super) use condition::negated;
pub(super) use operation::precision_of_operands;
pub(super) use plan::{Plan, RUNTIME_LENGTH, size_of};
pub(super) use prepared::Application;
use prepared::Prepared;
use stack::Stack;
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
    /// An expression has more than 2²⁴ components.
    #[error("the shader computes with a value that is too large")]
    TooLarge,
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

    /// Whether a run wants to [`observe`](Self::observe) even the values that are known.
    fn traces(&self) -> bool {
        true
    }

    /// [`Application::apply`], for a run.
    fn apply(&self, application: &Application, operands: &[F], result: &mut [F]) -> bool {
        false
    }

    /// Notes, in those of `facts` that have no value and no reason yet, that `node` is the reason.
    fn blame(&self, node: NodeId, facts: &mut [F]) {}

    /// What the indexing `node` of a run reads and writes, with an index that is out of range.
    fn out_of_range(&self, node: NodeId) -> Option<F> {
        None
    }

    /// Sees that `node` of a run has written to `cell`, and perhaps to more of its variable.
    fn observe_store(&mut self, node: NodeId, cell: usize, state: &State<F>) {}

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

    /// Evaluates a call of a built-in function that needs more than its operands. Returns whether
    /// `call` is such a call.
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
    /// The plan's, which a run asks at each node.
    prepared: &'a [Prepared],
    rules: &'a A,
    /// The facts for [`Plan::constants`].
    pub constants: &'a [[A::Fact; 4]],
    pub host: H,
    pub state: State<A::Fact>,
    pub stack: Stack<A::Fact>,
    /// A buffer for the types of the operands of one operation.
    types: Vec<Type>,
    broken: Jumped<A::Fact>,
    continued: Jumped<A::Fact>,
    returned: Jumped<A::Fact>,
    /// Where on the stack the result of the current function lies.
    result: usize,
    /// Top, for what is written or selected under a divergent condition or a lost index. In a run
    /// it says why that was undefined.
    lost: A::Fact,
    /// `true` once `discard` or `demote` is reached, or top if control was divergent there.
    pub discards: Option<A::Fact>,
    pub budget: Budget,
}

impl<'a, A: Analysis, H: Host<A::Fact>> Interpreter<'a, A, H> {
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
            prepared: &plan.prepared,
            rules,
            constants: &[],
            host,
            state: State::filled(plan.size, A::Fact::top()),
            stack: Stack::new(),
            types: Vec::new(),
            broken: Jumped::default(),
            continued: Jumped::default(),
            returned: Jumped::default(),
            result: 0,
            lost: A::Fact::top(),
            discards: None,
            budget: Budget::new(step_limit),
        }
    }

    /// Gives the inputs and outputs that have cells their first values.
    pub fn start(&mut self) -> Step {
        let plan = self.plan;
        // The constant keeps this code out of the analyses, which have no heap.
        if const { H::IS_RUN } && plan.heap_size > 0 {
            self.state.adopt(&State::filled(plan.size, self.rules.unwritten()), plan.heap_size);
        }
        for &variable in &plan.interface {
            let region = self.variable(variable);
            self.budget.spend(region.size)?;
            for component in 0..region.size {
                let fact = match self.shader[variable].storage {
                    Storage::Out | Storage::Shared => self.rules.unwritten(),
                    _ => self.input(variable, component),
                };
                self.state.set(region.start + component, fact);
            }
        }
        Ok(())
    }

    /// Initialises the private globals.
    pub fn declare_globals(&mut self) -> Step {
        let shader = self.shader;
        for (variable, declaration) in shader.globals() {
            if shader[variable].storage == Storage::Global {
                self.execute(declaration)?;
            }
        }
        Ok(())
    }

    /// Shows the host each output as it is now.
    pub fn finish(&mut self) {
        for &variable in &self.plan.interface {
            self.observe_end(variable);
        }
    }

    fn observe_end(&mut self, variable: VariableId) {
        let Some(cells) = self.plan.cells(self.shader, variable) else { return };
        if !self.state.is_live() {
            return;
        }
        let mark = self.stack.len();
        for cell in cells {
            self.stack.push(self.state.get(cell));
        }
        self.host.observe_end(variable, &self.stack[mark..]);
        self.stack.truncate(mark);
    }

    fn input(&mut self, variable: VariableId, component: usize) -> A::Fact {
        match self.host.input(variable, component) {
            Some(fact) => fact,
            None => self.rules.input(&self.shader[variable]),
        }
    }

    /// Notes that what is lost from here on is lost because of `fact`. Under a divergent condition,
    /// that stays the reason.
    fn lose_to(&mut self, fact: A::Fact) {
        if const { H::IS_RUN } && !self.state.is_divergent {
            self.lost = self.rules.stored(fact);
        }
    }

    /// Takes note of a branch on `fact`, which does not decide it.
    fn diverge_on(&mut self, fact: A::Fact) {
        self.lose_to(fact);
        self.state.is_divergent |= self.rules.diverges(fact);
    }

    /// The one integer that `fact` allows.
    #[inline]
    fn integer(&self, fact: A::Fact) -> Option<i64> {
        self.rules.value(fact)?.integer()
    }

    /// Pushes `count` copies of `fact`.
    #[inline]
    fn push(&mut self, fact: A::Fact, count: usize) -> Step {
        self.budget.make_room(self.stack.len(), count)?;
        if count <= 4 {
            self.stack.push_vector([fact; 4], count);
        } else {
            self.stack.grow(count).fill(fact);
        }
        Ok(())
    }

    #[inline]
    fn push_unknown(&mut self, count: usize) -> Step {
        self.push(A::Fact::top(), count)
    }

    #[inline]
    fn size(&self, node: NodeId) -> usize {
        size_of(&self.shader.types, self.shader.ty(node))
    }

    /// Moves the top `count` facts of the stack down to `mark`, and drops what lay between.
    #[inline]
    fn keep_top(&mut self, mark: usize, count: usize) {
        let facts = &mut self.stack[mark..];
        let distance = facts.len() - count;
        if distance != 0 {
            // Most values are too short for a call of `memmove` to pay.
            for component in 0..count {
                facts[component] = facts[distance + component];
            }
            self.stack.truncate(mark + count);
        }
    }

    /// Pops the value that one of several paths has computed, and joins it into the value at
    /// `target` on the stack.
    fn yield_to(&mut self, target: usize, count: usize) {
        let value = self.stack.len() - count;
        if self.state.is_live() {
            let is_divergent = self.state.is_divergent;
            for offset in 0..count {
                let fact = if is_divergent { self.lost } else { self.stack[value + offset] };
                self.stack[target + offset] = self.stack[target + offset].join(&fact);
            }
        }
        self.stack.truncate(value);
    }
}
