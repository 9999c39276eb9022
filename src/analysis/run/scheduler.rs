//! The order in which invocations run. The interpreter cannot pause, so one that needs something of
//! the others runs again once that is there.

use super::arithmetic::Arithmetic;
use super::fact::Fact;
use super::lane::Lane;
use super::world::World;
use super::{Environment, Halt, Invocation};
use crate::analysis::interpreter::{Interpreter, Plan, Stop};
use crate::tree::{FunctionId, NodeId, Shader};
use crate::tree_util::find_main;

/// Why a run has stopped before its end, and at which loop or call, if that is known.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Halted {
    pub halt: Halt,
    pub culprit: NodeId,
}

type Ran<T> = Result<T, Halted>;

pub(super) struct Scheduler<'a> {
    pub world: World<'a>,
    /// The invocation of a quad that runs first.
    pub first_lane: usize,
    rules: Arithmetic<'a>,
    constants: Vec<[Fact; 4]>,
    main: Option<FunctionId>,
    steps_left: usize,
}

impl<'a> Scheduler<'a> {
    pub fn new(shader: &'a Shader, plan: &'a Plan, environment: Environment<'a>) -> Self {
        Self {
            world: World::new(shader, plan, environment),
            first_lane: 0,
            rules: Arithmetic::new(shader, environment.leeway),
            constants: plan.constants.iter().map(|values| values.map(Fact::known)).collect(),
            main: find_main(shader).map(|(main, _)| main),
            steps_left: 0,
        }
    }

    /// Each round knows the derivatives of the one before, until they stay the same.
    pub fn quad(&mut self) -> Ran<Vec<Invocation>> {
        self.steps_left = self.world.environment.step_limit;
        self.world.start_quad();
        loop {
            let invocations = self.group(4)?;
            if !self.world.next_round() {
                return Ok(invocations);
            }
        }
    }

    /// Runs `count` invocations that have no derivatives.
    pub fn alone(&mut self, count: usize) -> Ran<Vec<Invocation>> {
        self.steps_left = self.world.environment.step_limit;
        self.group(count)
    }

    /// Each phase takes every invocation one barrier further.
    fn group(&mut self, count: usize) -> Ran<Vec<Invocation>> {
        self.world.start_group();
        // An entry is added at an invocation's first turn, since `count` is not to be trusted.
        let mut results: Vec<Option<Invocation>> = Vec::new();
        let mut unfinished = count;
        while unfinished > 0 {
            for turn in 0..count {
                let number = turn ^ self.first_lane;
                if number >= results.len() {
                    results.resize(number + 1, None);
                }
                if results[number].is_none()
                    && let Some(invocation) = self.invocation(number, turn + 1 == count)?
                {
                    results[number] = Some(invocation);
                    unfinished -= 1;
                }
            }
        }
        Ok(results.into_iter().flatten().collect())
    }

    /// `None` if it waits at a barrier.
    fn invocation(&mut self, number: usize, is_last: bool) -> Ran<Option<Invocation>> {
        let main = self.main.ok_or(Halted { halt: Halt::Incomplete, culprit: NodeId::NONE })?;
        let World { shader, plan, .. } = self.world;
        self.rules.roundings.set(0);
        let lane = Lane::new(&mut self.world, &self.rules.reasons, number, is_last);
        let mut interpreter = Interpreter::new(shader, plan, &self.rules, lane, self.steps_left);
        interpreter.constants = &self.constants;
        let ran = interpreter.start().and_then(|()| {
            interpreter.host.enter_phase(&mut interpreter.state);
            interpreter.declare_globals()?;
            interpreter.function(main)
        });
        self.steps_left = self.steps_left.saturating_sub(interpreter.budget.steps + 1);
        match ran {
            Err(Stop::Halt(halt)) => {
                Err(Halted { halt, culprit: interpreter.budget.culprit(halt) })
            }
            Err(Stop::Waiting) => Ok(None),
            Ok(()) => {
                interpreter.finish();
                let Interpreter { host, state, stack, discards, .. } = interpreter;
                Ok(Some(host.finish(&state, &stack, discards)))
            }
        }
    }
}
