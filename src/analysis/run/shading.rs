//! Running one shader many times, for one value of each invocation and why it may be undefined.

use super::arithmetic::Leeway;
use super::fact::Fault;
use super::sampling::Texture;
use super::scheduler::{Halted, Scheduler};
use super::world::Goal;
use super::{Content, Environment, Inputs, Lookup, Textures};
use crate::analysis::interpreter::Plan;
use crate::dialect::Stage;
use crate::tree::{NodeId, Shader, Value, VariableId};

pub(crate) type Component = Result<Value, Fault>;

/// What all runs of a shader have in common.
pub(crate) struct Setup<'a> {
    pub shader: &'a Shader,
    /// The variable whose last value is wanted. Without one, `main` returns the value.
    pub output: Option<VariableId>,
    /// Components of uniforms and inputs that are the same throughout. That of a sampler is a
    /// position in `textures`. All other textures are black.
    pub given: Vec<(VariableId, usize, Value)>,
    pub textures: Vec<&'a Texture>,
    /// Whether undefined operations give what GPUs most plausibly do.
    pub is_lenient: bool,
    /// For each quad.
    pub step_limit: usize,
}

/// How an invocation has ended.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Ending {
    Value(Vec<Component>),
    Discarded,
    /// Whether it is discarded is undefined.
    Undecided(Fault),
}

/// One assignment to a watched variable.
pub(crate) struct Write {
    /// The declaration, assignment or call.
    pub node: NodeId,
    pub variable: VariableId,
    /// The whole variable afterwards.
    pub value: Vec<Content>,
}

/// A shader that is ready to run. Threads may share it.
pub(crate) struct Shading<'a> {
    pub setup: Setup<'a>,
    plan: Plan,
}

impl<'a> Shading<'a> {
    pub fn new(setup: Setup<'a>) -> Self {
        let mut plan = Plan::for_run(setup.shader);
        plan.prepare(setup.shader);
        Self { setup, plan }
    }

    /// `inputs` is asked for each uniform once, and for the inputs in each invocation.
    pub fn worker<'b>(&'b self, inputs: &'b dyn Inputs) -> Worker<'b> {
        let Setup { shader, output, is_lenient, step_limit, .. } = self.setup;
        let mut environment = Environment::new(inputs, &Black);
        environment.step_limit = step_limit;
        environment.leeway = if is_lenient { Leeway::Plausible } else { Leeway::None };
        let mut scheduler = Scheduler::new(shader, &self.plan, environment);
        scheduler.world.goal = output.map_or(Goal::Result, Goal::Output);
        scheduler.world.provide(&self.setup.given, &self.setup.textures);
        Worker { scheduler }
    }
}

/// What one thread needs to run a [`Shading`].
pub(crate) struct Worker<'a> {
    scheduler: Scheduler<'a>,
}

impl Worker<'_> {
    fn is_quad(&self) -> bool {
        self.scheduler.world.shader.stage() == Stage::Fragment
    }

    /// Runs a quad of fragments, or one invocation of another stage.
    pub fn run(&mut self) -> Result<Vec<Ending>, Halted> {
        let invocations =
            if self.is_quad() { self.scheduler.quad() } else { self.scheduler.alone(1) }?;
        Ok(invocations.into_iter().filter_map(|invocation| invocation.ending).collect())
    }

    /// [`run`](Self::run), for the invocation `lane`. Also returns what that has written to
    /// `variables`, even if it halts, and whether that is all of it.
    pub fn watch(
        mut self,
        lane: usize,
        variables: &[VariableId],
    ) -> (Result<Ending, Halted>, Vec<Write>, bool) {
        let lane = if self.is_quad() { lane } else { 0 };
        self.scheduler.world.watch(lane, variables);
        self.scheduler.first_lane = lane;
        let ending = self.run().map(|mut endings| endings.swap_remove(lane));
        let watch = self.scheduler.world.watch;
        (ending, watch.writes, watch.is_complete)
    }
}

/// What OpenGL reads where no texture is bound.
struct Black;

impl Textures for Black {
    fn read(&self, _: &Lookup<'_>) -> [f64; 4] {
        [0.0, 0.0, 0.0, 1.0]
    }

    fn size(&self, _: &str) -> [u32; 3] {
        [1; 3]
    }
}
