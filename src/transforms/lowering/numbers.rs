//! Hands out locations or bindings around those that a shader states.

use std::collections::BTreeMap;

/// The numbers that are taken. Sums saturate.
#[derive(Default)]
pub(super) struct Numbers {
    /// The end of each run, by its start. No two touch.
    runs: BTreeMap<u32, u32>,
    /// Searches for several numbers go on from here, so that all of them together pass each gap
    /// once.
    searched: u32,
}

impl Numbers {
    fn last_run_before(&self, end: u32) -> Option<(u32, u32)> {
        self.runs.range(..end).next_back().map(|(&start, &end)| (start, end))
    }

    /// The end of a run that is in the way of `count` numbers from `first`.
    fn obstacle(&self, first: u32, count: u32) -> Option<u32> {
        let (_, end) = self.last_run_before(first.saturating_add(count))?;
        (end > first).then_some(end)
    }

    pub fn are_free(&self, first: u32, count: u32) -> bool {
        self.obstacle(first, count).is_none()
    }

    /// Marks `count` numbers from `first` as taken, whether they are free or not.
    pub fn reserve(&mut self, mut first: u32, count: u32) {
        let mut end = first.saturating_add(count);
        // The new run swallows those that it overlaps or touches.
        while let Some((run_start, run_end)) = self.last_run_before(end.saturating_add(1))
            && run_end >= first
        {
            self.runs.remove(&run_start);
            first = first.min(run_start);
            end = end.max(run_end);
        }
        self.runs.insert(first, end);
    }

    /// Reserves `count` free numbers in a row, none below `lowest`, and returns the first.
    pub fn allocate(&mut self, lowest: u32, count: u32) -> u32 {
        if count <= 1 {
            return self.allocate_lowest(lowest, count);
        }
        self.searched = self.allocate_lowest(lowest.max(self.searched), count);
        self.searched
    }

    /// The same, and it looks again at the gaps that earlier searches have passed.
    pub fn allocate_lowest(&mut self, lowest: u32, count: u32) -> u32 {
        let mut first = lowest;
        while let Some(end) = self.obstacle(first, count) {
            first = end;
        }
        self.reserve(first, count);
        first
    }
}
