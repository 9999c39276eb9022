//! The limits on the interpreter's time and stack, since calls and nested loops can multiply both.

use super::{Halt, Step, Stop};
use crate::tree::NodeId;

pub(in crate::analysis) struct Budget {
    /// The steps taken so far.
    pub steps: usize,
    step_limit: usize,
    depth: usize,
    /// Of the loops that a halt has interrupted, the one that had gone round most often, and how
    /// often.
    longest_loop: (NodeId, usize),
    /// The call whose code is missing.
    pub missing_call: NodeId,
}

impl Budget {
    /// Leaves room for the frames of a debug build in a stack of 2 MiB.
    const DEEPEST: usize = 800;

    pub fn new(step_limit: usize) -> Self {
        let longest_loop = (NodeId::NONE, 0);
        Self { steps: 0, step_limit, depth: 0, longest_loop, missing_call: NodeId::NONE }
    }

    #[cold]
    pub fn note_interrupted(&mut self, repetition: NodeId, rounds: usize) {
        if rounds > self.longest_loop.1 {
            self.longest_loop = (repetition, rounds);
        }
    }

    /// The node that most likely led to `halt`, or none.
    pub fn culprit(&self, halt: Halt) -> NodeId {
        match halt {
            Halt::OutOfSteps => self.longest_loop.0,
            Halt::Incomplete => self.missing_call,
            Halt::TooDeep | Halt::TooLarge => NodeId::NONE,
        }
    }

    #[inline]
    pub fn spend(&mut self, steps: usize) -> Step {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > self.step_limit { Err(Stop::Halt(Halt::OutOfSteps)) } else { Ok(()) }
    }

    /// Spends the steps for `count` more facts on a stack that has `height`.
    #[inline]
    pub fn make_room(&mut self, height: usize, count: usize) -> Step {
        const HIGHEST: usize = 1 << 24;
        if height.saturating_add(count) > HIGHEST {
            return Err(Stop::Halt(Halt::TooLarge));
        }
        self.spend(count)
    }

    /// Enters a nested node. Unless it stops, the caller must [`ascend`](Self::ascend).
    #[inline]
    pub fn descend(&mut self) -> Step {
        self.descend_by(1)
    }

    /// The same for a node that takes several `steps`.
    #[inline]
    pub fn descend_by(&mut self, steps: usize) -> Step {
        self.depth += 1;
        if self.depth > Self::DEEPEST { Err(Stop::Halt(Halt::TooDeep)) } else { self.spend(steps) }
    }

    #[inline]
    pub fn ascend(&mut self) {
        self.depth -= 1;
    }
}
