//! Puts the outcomes of jobs back into the order of the jobs.

use std::path::Path;

use hashbrown::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_128;

use super::index;
use crate::Report;
use crate::diagnostic::printable;
use crate::files::failure::Result;

pub enum Status {
    Built,
    Unchanged,
    Rejected,
    /// A file could not be read or written.
    Broken,
}

/// How many jobs ended in each [`Status`].
#[derive(Default)]
pub struct Totals {
    pub built: u64,
    pub unchanged: u64,
    pub rejected: u64,
    pub broken: u64,
}

pub struct Outcome {
    /// The job's position in the index.
    pub number: u64,
    pub status: Status,
    /// Its line of the index. It is empty for a job that has never succeeded.
    pub line: String,
    pub diagnostics: Option<JobDiagnostics>,
}

/// The warnings or the errors of a job.
pub struct JobDiagnostics {
    pub report: Report,
    /// Which job it is, if there is a manifest.
    pub job: Option<String>,
    /// A fault in a source comes in every permutation, with the same hash.
    hash: u128,
}

impl JobDiagnostics {
    pub fn new(report: Report, job: Option<String>) -> Self {
        Self { hash: xxh3_128(report.lines().as_bytes()), report, job }
    }
}

/// The line before the diagnostics of `job`.
pub fn heading(job: &str) -> String {
    format!("In {}:\n", printable(job))
}

/// It is called at the end of each job, with the number of all jobs and with the job's diagnostics,
/// unless an earlier job has had the very same.
pub type Listener<'a> = &'a mut (dyn FnMut(u64, Option<JobDiagnostics>) + Send);

pub struct Collector<'a> {
    index: index::Writer,
    totals: Totals,
    /// The outcomes that have overtaken the job `next_number`.
    early: HashMap<u64, Outcome>,
    next_number: u64,
    job_count: u64,
    /// The hashes of the diagnostics so far.
    reported: HashSet<u128>,
    listener: Listener<'a>,
}

impl<'a> Collector<'a> {
    pub fn new(index: index::Writer, job_count: u64, listener: Listener<'a>) -> Self {
        Self {
            index,
            totals: Totals::default(),
            early: HashMap::new(),
            next_number: 0,
            job_count,
            reported: HashSet::new(),
            listener,
        }
    }

    pub fn add(&mut self, outcome: Outcome) {
        self.early.insert(outcome.number, outcome);
        while let Some(next) = self.early.remove(&self.next_number) {
            self.next_number += 1;
            self.record(next);
        }
    }

    /// Moves the new index to `path`.
    pub fn commit(self, path: &Path) -> Result<Totals> {
        self.index.commit(path)?;
        Ok(self.totals)
    }

    fn record(&mut self, outcome: Outcome) {
        match outcome.status {
            Status::Built => self.totals.built += 1,
            Status::Unchanged => self.totals.unchanged += 1,
            Status::Rejected => self.totals.rejected += 1,
            Status::Broken => self.totals.broken += 1,
        }
        self.index.push(&outcome.line);
        let unreported = outcome.diagnostics.filter(|it| self.reported.insert(it.hash));
        (self.listener)(self.job_count, unreported);
    }
}
