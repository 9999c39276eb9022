//! The components of the values that are being computed.

use std::ops::{Deref, DerefMut};

use crate::analysis::lattice::BoundedLattice;

/// Unlike a `Vec`, it keeps facts beyond its top. So it can grow by a vector of any size with four
/// plain stores.
pub(in crate::analysis) struct Stack<F> {
    facts: Vec<F>,
    top: usize,
}

impl<F: BoundedLattice + Copy> Stack<F> {
    pub fn new() -> Self {
        Self { facts: vec![F::top(); 32], top: 0 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.top
    }

    /// The next `count` facts beyond the top, which may be any.
    #[inline]
    fn spare(&mut self, count: usize) -> &mut [F] {
        let end = self.top + count;
        if end > self.facts.len() {
            self.enlarge(end);
        }
        &mut self.facts[self.top..][..count]
    }

    #[cold]
    fn enlarge(&mut self, size: usize) {
        self.facts.resize(size.next_power_of_two(), F::top());
    }

    /// Pushes `count` facts, and returns them to be filled.
    #[inline]
    pub fn grow(&mut self, count: usize) -> &mut [F] {
        self.spare(count);
        self.top += count;
        &mut self.facts[self.top - count..self.top]
    }

    #[inline]
    pub fn push(&mut self, fact: F) {
        self.grow(1)[0] = fact;
    }

    /// Pushes the first `count` of `facts`.
    #[inline]
    pub fn push_vector(&mut self, facts: [F; 4], count: usize) {
        let spare = self.spare(4);
        [spare[0], spare[1], spare[2], spare[3]] = facts;
        self.top += count;
    }

    /// Pops all from `mark` on.
    #[inline]
    pub fn truncate(&mut self, mark: usize) {
        self.top = self.top.min(mark);
    }
}

impl<F> Deref for Stack<F> {
    type Target = [F];

    #[inline]
    fn deref(&self) -> &[F] {
        &self.facts[..self.top]
    }
}

impl<F> DerefMut for Stack<F> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [F] {
        &mut self.facts[..self.top]
    }
}
