//! What an analysis may know, ordered from "no value at all" up to "any value".

mod interval;
mod stock;

pub use interval::Interval;
pub use stock::{Empty, Flat, Map, Set};

/// A partial order in which any two elements have a least upper and a greatest lower bound.
pub trait Lattice: Clone + PartialEq {
    /// The least element above both: what holds where two paths come together.
    #[must_use]
    fn join(&self, other: &Self) -> Self;

    /// The greatest element below both.
    #[must_use]
    fn meet(&self, other: &Self) -> Self;

    /// Whether `self` is at or below `other`.
    fn is_subseteq(&self, other: &Self) -> bool {
        self.join(other) == *other
    }

    /// An element above both, such that widening again and again soon changes nothing. For a
    /// lattice of small height, [`join`](Self::join) will do.
    #[must_use]
    fn widen(&self, next: &Self) -> Self {
        self.join(next)
    }
}

/// A lattice with a greatest and a least element.
pub trait BoundedLattice: Lattice {
    /// Nothing is known.
    fn top() -> Self;

    /// There is no value, as in code that never runs.
    fn bottom() -> Self;
}
