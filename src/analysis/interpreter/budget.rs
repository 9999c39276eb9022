//! The limits on the interpreter's time and stack, since calls and nested loops can multiply both.

use super::{Halt, Step, Stop};

pub(in crate::analysis) struct Budget {
    /// The steps taken so far.
    pub steps: usize,
    step_limit: usize,
    depth: usize,
}

impl Budget {
    /// Leaves room for the frames of a debug build in a stack of 2 MiB.
    const DEEPEST: usize = 800;

    pub fn new(step_limit: usize) -> Self {
        Self { steps: 0, step_limit, depth: 0 }
    }

    #[inline]
    pub fn spend(&mut self, steps: usize) -> Step {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > self.step_limit { Err(Stop::Halt(Halt::OutOfSteps)) } else { Ok(()) }
    }

    /// Enters a nested node. Unless it stops, the caller must [`ascend`](Self::ascend).
    #[inline]
    pub fn descend(&mut self) -> Step {
        self.depth += 1;
        if self.depth > Self::DEEPEST { Err(Stop::Halt(Halt::TooDeep)) } else { self.spend(1) }
    }

    #[inline]
    pub fn ascend(&mut self) {
        self.depth -= 1;
    }
}
