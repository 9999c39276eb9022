//! Translates a folder, in parallel, and only what has changed. `chamfer build` and build scripts both come here.
//!
//! A job is one program for one target under one permutation of defines. Jobs are made one at a time, in the order of
//! the index, and meet their lines of the old index as in a merge. So memory does not grow with the permutations, and
//! no byte of the result depends on the threads.

mod cargo;
mod index;
mod manifest;
mod plan;
mod rust_module;
mod store;
mod worker;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::OsString;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

pub use cargo::BuildScript;
use plan::Plan;
use store::Store;
use worker::{Outcome, Status, Worker};

use super::Result;
use crate::Report;

/// What to build.
pub struct Request<'a> {
    pub folder: &'a Path,
    pub out: &'a Path,
    /// Options for every job. They win over the manifest's.
    pub words: &'a [OsString],
    /// Whether reflection is written without a manifest too.
    pub reflects: bool,
    pub jobs: Option<NonZero<usize>>,
}

/// The end of one job.
pub struct Finished {
    /// How many jobs there are.
    pub total: u64,
    /// Which it is, if there is news and a manifest.
    pub job: Option<String>,
    /// Its warnings or its failure, unless an earlier job has had the very same.
    pub news: Option<Result<Report>>,
}

/// How many jobs ended in each way.
#[derive(Default)]
pub struct Totals {
    pub built: u64,
    pub unchanged: u64,
    pub failed: u64,
}

type Listener<'a> = &'a mut (dyn FnMut(Finished) + Send);

impl Request<'_> {
    pub fn index(&self) -> PathBuf {
        self.out.join(index::NAME)
    }

    /// Builds, and tells `listener` of each job in order. `inputs` gets every path that the result depends on.
    /// A job that fails stops no other, and is no error here.
    pub fn run(&self, inputs: &mut BTreeSet<PathBuf>, listener: Listener<'_>) -> Result<Totals> {
        let plan = Plan::new(self, inputs)?;
        let store = Store::open(self.out, plan.has_manifest)?;
        let queue = Mutex::new((plan.jobs().zip(0..), index::Reader::open(&self.index())));
        let collector = Mutex::new(Collector::new(index::Writer::create(&store.staging())?, plan.total, listener));
        let work = |number: usize| {
            let mut worker = Worker::new(self, &store, number);
            let next = || {
                let (jobs, earlier) = &mut *queue.lock().ok()?;
                jobs.next().map(|(job, place)| (earlier.entry_of(&job), job, place))
            };
            while let Some((earlier, job, place)) = next() {
                let outcome = worker.run(job, earlier);
                collector.lock().expect("no worker panics").add(place, outcome);
            }
            worker.inputs
        };
        let cores = self.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
        std::thread::scope(|scope| {
            let others = (1..cores.min(plan.total as usize)).map(|number| scope.spawn(move || work(number)));
            let others = Vec::from_iter(others);
            inputs.extend(work(0));
            others.into_iter().for_each(|other| inputs.extend(other.join().expect("no worker panics")));
        });
        let Collector { index, totals, .. } = collector.into_inner().expect("no worker panics");
        index.commit(&self.index())?;
        if totals.built > 0 || queue.into_inner().expect("no worker panics").1.has_leftovers() {
            store.sweep(index::Reader::open(&self.index()))?;
        }
        Ok(totals)
    }
}

/// Puts outcomes back into the order of their jobs.
struct Collector<'a> {
    index: index::Writer,
    /// Those that have overtaken the job at `next`.
    early: BTreeMap<u64, Outcome>,
    next: u64,
    total: u64,
    totals: Totals,
    /// The hashes of the news so far.
    told: HashSet<u128>,
    listener: Listener<'a>,
}

impl<'a> Collector<'a> {
    fn new(index: index::Writer, total: u64, listener: Listener<'a>) -> Self {
        let (early, totals, told) = Default::default();
        Self { index, early, next: 0, total, totals, told, listener }
    }

    fn add(&mut self, place: u64, outcome: Outcome) {
        self.early.insert(place, outcome);
        while let Some(Outcome { status, line, news }) = self.early.remove(&self.next) {
            self.next += 1;
            *match status {
                Status::Built => &mut self.totals.built,
                Status::Unchanged => &mut self.totals.unchanged,
                Status::Failed => &mut self.totals.failed,
            } += 1;
            self.index.push(&line);
            let (job, news) = news.filter(|it| self.told.insert(it.hash)).map(|it| (it.job, it.result)).unzip();
            (self.listener)(Finished { total: self.total, job: job.flatten(), news });
        }
    }
}
