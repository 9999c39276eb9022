//! How the invocations of a quad learn each other's values, for derivatives. They run in rounds,
//! and each round sees what the one before has left here.

use hashbrown::HashMap;

use super::fact::Fact;
use crate::tree::NodeId;
use crate::tree::evaluate::float;

/// A call, and how often the invocation had made it before.
pub(super) type Occasion = (NodeId, u32);

/// The vector that each invocation has given. It is bottom for one that has not come by.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Neighbours([[Fact; 4]; 4]);

#[derive(Default)]
pub(super) struct Exchange {
    current: HashMap<Occasion, Neighbours>,
    last: HashMap<Occasion, Neighbours>,
}

impl Exchange {
    /// Keeps the memory of an endless loop small.
    const MOST_OCCASIONS: usize = 1 << 16;

    pub fn is_full(&self) -> bool {
        self.current.len() >= Self::MOST_OCCASIONS
    }

    /// Leaves the `vector` of `lane` for the next round. Returns those of the last round, if `lane`
    /// had come by then.
    pub fn trade(
        &mut self,
        occasion: Occasion,
        lane: usize,
        vector: &[Fact],
    ) -> Option<Neighbours> {
        let entry = self.current.entry(occasion).or_insert(Neighbours([[Fact::BOTTOM; 4]; 4]));
        for (slot, fact) in entry.0[lane].iter_mut().zip(vector) {
            *slot = fact.used();
        }
        self.last.get(&occasion).copied().filter(|last| last.0[lane][0] != Fact::BOTTOM)
    }

    /// Ends a round, and returns whether it has left anything new.
    pub fn advance(&mut self) -> bool {
        let is_new = self.current != self.last;
        std::mem::swap(&mut self.current, &mut self.last);
        self.current.clear();
        is_new
    }

    /// Ends a round, and forgets what it has left.
    pub fn stay(&mut self) {
        self.current.clear();
    }

    pub fn clear(&mut self) {
        self.current.clear();
        self.last.clear();
    }
}

/// A direction in the picture, as the bit of an invocation's number that changes along it.
#[derive(Clone, Copy)]
pub(super) enum Axis {
    X = 1,
    Y = 2,
}

/// Why there is no derivative.
pub(super) enum NoSlope {
    /// The neighbour has not made the same call.
    Alone,
    /// One of the two values is this.
    Undefined(Fact),
}

impl Neighbours {
    /// Whether the first component of `lane` has a value.
    pub fn is_known(&self, lane: usize) -> bool {
        self.0[lane][0].is_known()
    }

    /// The change in `component` along the row or column of `lane`.
    pub fn slope(&self, lane: usize, axis: Axis, component: usize) -> Result<f64, NoSlope> {
        let at = |lane: usize| match self.0[lane].get(component).copied() {
            Some(Fact::BOTTOM) => Err(NoSlope::Alone),
            Some(fact) => fact.value().map(float).ok_or(NoSlope::Undefined(fact)),
            None => Err(NoSlope::Undefined(Fact::UNDEFINED)),
        };
        Ok(at(lane | axis as usize)? - at(lane & !(axis as usize))?)
    }
}
