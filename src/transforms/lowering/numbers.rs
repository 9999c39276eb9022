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
        self.last_run_before(first.saturating_add(count))
            .map(|(_, end)| end)
            .filter(|&end| end > first)
    }

    pub fn are_free(&self, first: u32, count: u32) -> bool {
        self.obstacle(first, count).is_none()
    }

    /// Takes `count` numbers from `first`, whether they are free or not.
    pub fn reserve(&mut self, mut first: u32, count: u32) {
        let mut end = first.saturating_add(count);
        while let Some(run) =
            self.last_run_before(end.saturating_add(1)).filter(|run| run.1 >= first)
        {
            self.runs.remove(&run.0);
            (first, end) = (first.min(run.0), end.max(run.1));
        }
        self.runs.insert(first, end);
    }

    /// Takes `count` free numbers in a row, none below `lowest`, and returns the first.
    pub fn take(&mut self, lowest: u32, count: u32) -> u32 {
        let mut first = if count > 1 { lowest.max(self.searched) } else { lowest };
        while let Some(end) = self.obstacle(first, count) {
            first = end;
        }
        if count > 1 {
            self.searched = first;
        }
        self.reserve(first, count);
        first
    }
}
