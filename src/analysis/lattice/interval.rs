//! Intervals of numbers.

use super::{BoundedLattice, Lattice};

/// The numbers between two bounds, with both. Every 32-bit integer and every `float` can be a
/// bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    low: f64,
    high: f64,
}

impl Interval {
    /// Where widening stops a growing bound: at the largest integer of each precision, so that a
    /// counter still fits its own.
    const THRESHOLDS: [f64; 6] = [0.0, 255.0, 1023.0, 32767.0, 65535.0, i32::MAX as f64];

    /// From `low` to `high`. If they are out of order it is empty, and if either is NaN it is
    /// everything.
    pub fn new(low: f64, high: f64) -> Self {
        match low.partial_cmp(&high) {
            None => Self::top(),
            Some(std::cmp::Ordering::Greater) => Self::bottom(),
            Some(_) => Self { low, high },
        }
    }

    /// Just `number`.
    pub fn point(number: f64) -> Self {
        Self::new(number, number)
    }

    /// Its least number.
    pub const fn low(self) -> f64 {
        self.low
    }

    /// Its greatest number.
    pub const fn high(self) -> f64 {
        self.high
    }

    /// Whether `number` is in it.
    pub fn contains(self, number: f64) -> bool {
        self.low <= number && number <= self.high
    }

    fn next_threshold(bound: f64) -> f64 {
        Self::THRESHOLDS.into_iter().find(|&threshold| threshold >= bound).unwrap_or(f64::INFINITY)
    }
}

impl Lattice for Interval {
    #[inline]
    fn join(&self, other: &Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    fn meet(&self, other: &Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }

    fn widen(&self, next: &Self) -> Self {
        if *self == Self::bottom() {
            return *next;
        }
        let mut widened = *self;
        if next.low < self.low {
            // Negation would make a bound of -0.
            widened.low = 0.0 - Self::next_threshold(-next.low);
        }
        if next.high > self.high {
            widened.high = Self::next_threshold(next.high);
        }
        widened
    }
}

impl BoundedLattice for Interval {
    fn top() -> Self {
        Self { low: f64::NEG_INFINITY, high: f64::INFINITY }
    }

    fn bottom() -> Self {
        Self { low: f64::INFINITY, high: f64::NEG_INFINITY }
    }
}
