//! Translates a folder, in parallel, and only what has changed. `chamfer build` and build scripts
//! both come here.
//!
//! A job is one program for one target under one permutation of defines. Jobs are made one at a
//! time, in the order of the index, and meet their lines of the old index as in a merge. So of a
//! finished job only the names of its files stay in memory, and no byte of the result depends on
//! the threads.

mod cargo;
mod collector;
mod discovery;
mod index;
mod ledger;
mod manifest;
mod plan;
mod root;
mod rust_module;
mod stems;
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
use ledger::KnownOutputs;
use plan::{Job, Plan};
use root::Root;
use store::Store;
use worker::Worker;

use super::writing::real_destination;
use super::{Failure, Guard, Result};

/// A thread translates a batch of jobs and then writes their files, since the system's code for
/// files would push the translator's out of the processor's caches.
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
    /// It knows the files that the words came from.
    pub guard: &'a Guard,
}

/// Every path that the result of a build depends on, also those with nothing at them.
#[derive(Default)]
pub struct Dependencies {
    pub files: BTreeSet<PathBuf>,
    /// Those that were searched for shaders.
    pub folders: BTreeSet<PathBuf>,
}

impl Dependencies {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.union(&self.folders)
    }
}

impl Request<'_> {
    pub fn index(&self) -> PathBuf {
        self.out.join(index::NAME)
    }

    /// Builds, and tells `listener` of each job in order.
    /// A job that fails stops no other, and is no error here.
    pub fn run(&self, dependencies: &mut Dependencies, listener: Listener<'_>) -> Result<Totals> {
        // A folder that is away becomes a dependency, so that its return is noticed.
        let root = Root::new(self.folder)
            .inspect_err(|_| _ = dependencies.folders.insert(self.folder.into()))?;
        let plan = Plan::new(self, &root, dependencies)?;
        let mut guard = self.guard.clone();
        guard.protect(&dependencies.files);
        let guard = Mutex::new(guard);
        let store = Store::open(self.out, plan.has_manifest, &guard)?;
        let queue =
            Mutex::new((plan.jobs().zip(0..).peekable(), index::Reader::open(&self.index())));
        let collector = Mutex::new(Collector::new(
            index::Writer::create(store.staging())?,
            plan.total,
            listener,
        ));
        let cores =
            self.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
        let batch_size =
            (plan.total / cores as u64 / FEWEST_BATCHES).clamp(1, LARGEST_BATCH) as usize;
        let take_batch = || {
            let (jobs, earlier) = &mut *queue.lock().expect("no worker panics");
            let mut batch: Vec<(Job<'_>, u64)> = jobs.take(batch_size).collect();
            // The files of a stem go to one thread, which links them once.
            while let Some(next) = jobs
                .next_if(|(next, _)| batch.last().is_some_and(|(last, _)| last.shares_stem(next)))
            {
                batch.push(next);
            }
            let batch =
                batch.into_iter().map(|(job, place)| (place, (earlier.entry_of(&job), job)));
            batch.unzip::<_, _, Vec<u64>, Vec<_>>()
        };
        let work = |number: usize| {
            let mut worker =
                Worker::new(&root, store.access(number), self.reflects || plan.has_manifest);
            for (places, batch) in
                std::iter::repeat_with(take_batch).take_while(|(places, _)| !places.is_empty())
            {
                let outcomes = worker.run(batch);
                let mut collector = collector.lock().expect("no worker panics");
                places
                    .into_iter()
                    .zip(outcomes)
                    .for_each(|(place, outcome)| collector.add(place, outcome));
            }
            worker.inputs
        };
        std::thread::scope(|scope| {
            let others =
                (1..cores.min(plan.total as usize)).map(|number| scope.spawn(move || work(number)));
            let others = Vec::from_iter(others);
            dependencies.files.extend(work(0));
            others.into_iter().for_each(|other| {
                dependencies.files.extend(other.join().expect("no worker panics"))
            });
        });
        let Collector { index, totals, .. } = collector.into_inner().expect("no worker panics");
        index.commit(&self.index())?;
        if totals.unchanged < plan.total
            || queue.into_inner().expect("no worker panics").1.has_leftovers()
        {
            store.sweep()?;
        }
        Ok(totals)
    }

    /// Whether a build would now find a folder or a shader that is not among the `known`.
    pub fn finds_more_than(&self, known: &Dependencies) -> bool {
        // Only a build whose folder was away has not even looked for a manifest.
        if known.files.is_empty() {
            return Root::new(self.folder).is_ok();
        }
        let mut folders = BTreeSet::new();
        let shaders = discovery::shaders(self.folder, self.out, &mut folders).unwrap_or_default();
        let has_new_shader =
            shaders.iter().any(|(_, path)| !known.files.contains(&self.folder.join(path)));
        has_new_shader || !folders.is_subset(&known.folders)
    }

    /// Fails if writing to `path` would replace a file of this build, or an output of another.
    pub fn check_is_no_output(&self, path: &Path) -> Result {
        let Some(real) = real_destination(path) else { return Ok(()) };
        let is_in =
            |name: &&str| self.out.join(name).canonicalize().is_ok_and(|own| real.starts_with(own));
        if [store::LOCK, ledger::FOLDER].iter().any(is_in)
            || KnownOutputs::default().contains(&real)
        {
            return Err(Failure::call(format!(
                "two outputs would go to one file: a build writes {}",
                path.display()
            )));
        }
        Ok(())
    }
}

/// Reads the manifest in `folder` and counts its first jobs, for the fuzzer. Nothing is built.
#[cfg(fuzzing)]
pub fn plan(folder: &Path) -> Result<usize> {
    let guard = &Guard::default();
    let request =
        Request { folder, out: &folder.join("out"), words: &[], reflects: true, jobs: None, guard };
    Ok(Plan::new(&request, &Root::new(folder)?, &mut Dependencies::default())?
        .jobs()
        .take(100)
        .count())
}
