//! Hands out the jobs in batches, each job with its entry of the old index.

use std::iter::Peekable;

use super::index::{self, Entry};
use super::job::{Job, Jobs};
use super::plan::Plan;

/// A thread translates a batch of jobs and then writes their files, since the system's code for
/// files would push the translator's out of the processor's caches.
const LARGEST_BATCH: u64 = 32;
/// For each thread, so that they end at about the same time.
const FEWEST_BATCHES: u64 = 32;

pub struct Queue<'a> {
    jobs: Peekable<Jobs<'a>>,
    old_index: index::Reader,
    batch_size: usize,
    next_number: u64,
}

pub struct Task<'a> {
    /// The job's position in the index.
    pub number: u64,
    pub job: Job<'a>,
    /// What the last build made of the job.
    pub earlier: Option<Entry>,
}

impl<'a> Queue<'a> {
    pub fn new(plan: &'a Plan, old_index: index::Reader, threads: usize) -> Self {
        let jobs_per_thread = plan.job_count / threads.max(1) as u64;
        let batch_size = (jobs_per_thread / FEWEST_BATCHES).clamp(1, LARGEST_BATCH) as usize;
        Self { jobs: plan.jobs().peekable(), old_index, batch_size, next_number: 0 }
    }

    /// The next batch, which is empty when no job is left.
    pub fn take_batch(&mut self) -> Vec<Task<'a>> {
        let mut batch = Vec::new();
        while let Some(job) = self.jobs.next_if(|job| fits(job, &batch, self.batch_size)) {
            let earlier = self.old_index.entry_of(&job);
            batch.push(Task { number: self.next_number, job, earlier });
            self.next_number += 1;
        }
        batch
    }

    /// Whether the old index has jobs that this build lacks.
    pub fn has_dropped_jobs(self) -> bool {
        self.old_index.has_leftovers()
    }
}

/// The files of a stem stay in one batch, so that one thread links them once.
fn fits(job: &Job<'_>, batch: &[Task<'_>], size: usize) -> bool {
    batch.len() < size || batch.last().is_some_and(|last| last.job.shares_stem(job))
}
