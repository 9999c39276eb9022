//! Translates a folder, in parallel, and only what has changed. `chamfer build` and build scripts both come here.
//!
//! A job is one program for one target under one permutation of defines. Jobs are made one at a time, in the order of
//! the index, and meet their lines of the old index as in a merge. So memory does not grow with the permutations, and
//! no byte of the result depends on the threads.

mod cargo;
mod collector;
mod index;
mod manifest;
mod plan;
mod root;
mod rust_module;
mod store;
mod worker;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

pub use cargo::BuildScript;
use collector::{Collector, Listener};
pub use collector::{News, Totals};
use plan::Plan;
use root::Root;
use store::Store;
use worker::Worker;

use super::Result;

/// A thread translates a batch of jobs and then writes their files, since the system's code for files would push the
/// translator's out of the processor's caches.
const LARGEST_BATCH: u64 = 32;
/// For each thread, so that they end at about the same time.
const FEWEST_BATCHES: u64 = 32;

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

impl Request<'_> {
    pub fn index(&self) -> PathBuf {
        self.out.join(index::NAME)
    }

    /// Builds, and tells `listener` of each job in order. `inputs` gets every path that the result depends on.
    /// A job that fails stops no other, and is no error here.
    pub fn run(&self, inputs: &mut BTreeSet<PathBuf>, listener: Listener<'_>) -> Result<Totals> {
        let root = Root::new(self.folder)?;
        let plan = Plan::new(self, &root, inputs)?;
        let store = Store::open(self.out, plan.has_manifest)?;
        let queue = Mutex::new((plan.jobs().zip(0..), index::Reader::open(&self.index())));
        let collector = Mutex::new(Collector::new(index::Writer::create(&store.staging())?, plan.total, listener));
        let cores = self.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
        let batch_size = (plan.total / cores as u64 / FEWEST_BATCHES).clamp(1, LARGEST_BATCH) as usize;
        let take_batch = || {
            let (jobs, earlier) = &mut *queue.lock().expect("no worker panics");
            let batch = jobs.take(batch_size).map(|(job, place)| (place, (earlier.entry_of(&job), job)));
            batch.unzip::<_, _, Vec<u64>, Vec<_>>()
        };
        let work = |number: usize| {
            let mut worker = Worker::new(&root, store.access(number), self.reflects || plan.has_manifest);
            for (places, batch) in std::iter::repeat_with(take_batch).take_while(|(places, _)| !places.is_empty()) {
                let outcomes = worker.run(batch);
                let mut collector = collector.lock().expect("no worker panics");
                places.into_iter().zip(outcomes).for_each(|(place, outcome)| collector.add(place, outcome));
            }
            worker.inputs
        };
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

/// Reads the manifest in `folder` and counts its first jobs, for the fuzzer. Nothing is built.
#[cfg(fuzzing)]
pub fn plan(folder: &Path) -> Result<usize> {
    let request = Request { folder, out: &folder.join("out"), words: &[], reflects: true, jobs: None };
    Ok(Plan::new(&request, &Root::new(folder)?, &mut BTreeSet::new())?.jobs().take(100).count())
}
