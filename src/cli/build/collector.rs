//! Puts the outcomes of jobs back into the order of the jobs.

use std::collections::{BTreeMap, HashSet};

use xxhash_rust::xxh3::xxh3_128;

use super::index;
use crate::Report;

pub enum Status {
    Built,
    Unchanged,
    Refused,
    /// A file could not be read or written.
    Broken,
}

/// How many jobs ended in each [`Status`].
#[derive(Default)]
pub struct Totals {
    pub built: u64,
    pub unchanged: u64,
    pub refused: u64,
    pub broken: u64,
}

pub struct Outcome {
    pub status: Status,
    /// For the index. A job that has never succeeded has none.
    pub line: String,
    pub news: Option<News>,
}

/// The warnings or the errors of a job.
pub struct News {
    pub report: Report,
    /// Which job it is, if there is a manifest.
    pub job: Option<String>,
    /// A fault in a source comes in every permutation, with the same hash.
    hash: u128,
}

impl News {
    pub fn new(report: Report, job: Option<String>) -> Self {
        Self { hash: xxh3_128(report.lines().as_bytes()), report, job }
    }
}

/// It is told of the end of each job: how many there are, and the news, unless an earlier job has
/// had the very same.
pub type Listener<'a> = &'a mut (dyn FnMut(u64, Option<News>) + Send);

pub struct Collector<'a> {
    pub index: index::Writer,
    pub totals: Totals,
    /// Those that have overtaken the job at `next`.
    early: BTreeMap<u64, Outcome>,
    next: u64,
    total: u64,
    /// The hashes of the news so far.
    told: HashSet<u128>,
    listener: Listener<'a>,
}

impl<'a> Collector<'a> {
    pub fn new(index: index::Writer, total: u64, listener: Listener<'a>) -> Self {
        let (early, totals, told) = Default::default();
        Self { index, totals, early, next: 0, total, told, listener }
    }

    /// Takes the outcome of the job at `place`.
    pub fn add(&mut self, place: u64, outcome: Outcome) {
        self.early.insert(place, outcome);
        while let Some(Outcome { status, line, news }) = self.early.remove(&self.next) {
            self.next += 1;
            *match status {
                Status::Built => &mut self.totals.built,
                Status::Unchanged => &mut self.totals.unchanged,
                Status::Refused => &mut self.totals.refused,
                Status::Broken => &mut self.totals.broken,
            } += 1;
            self.index.push(&line);
            (self.listener)(self.total, news.filter(|news| self.told.insert(news.hash)));
        }
    }
}
