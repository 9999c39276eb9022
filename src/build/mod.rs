//! Translates a folder, in parallel, and only what has changed. `chamfer build` and build scripts
//! both come here.
//!
//! A job is one program for one target under one permutation of defines. Jobs are made one at a
//! time, in the order of the index, and meet their lines of the old index as in a merge. So of a
//! finished job only the names of its files stay in memory, and no byte of the result depends on
//! the threads.
#![cfg_attr(not(feature = "cli"), allow(dead_code, reason = "some parts serve only the command"))]

mod collector;
mod discovery;
mod host;
mod index;
mod job;
mod ledger;
mod manifest;
mod plan;
mod queue;
mod root;
mod script;
mod stems;
mod store;
mod worker;

use std::collections::BTreeSet;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use collector::{Collector, Listener};
pub use collector::{JobDiagnostics, Totals, heading};
pub use host::Language;
use ledger::KnownOutputs;
use plan::Plan;
use queue::Queue;
use root::Root;
pub use script::BuildScript;
use store::Store;
use worker::Worker;

use crate::files::failure::{Failure, Result};
use crate::files::writing::{Guard, real_destination};
use crate::settings::Settings;

const NO_PANIC: &str = "no worker panics";

/// What to build.
pub struct Request<'a> {
    pub folder: &'a Path,
    pub out: &'a Path,
    /// Options for every job. They override the manifest's.
    pub settings: &'a Settings,
    /// Whether reflection is written without a manifest too.
    pub reflects: bool,
    /// By default there is one for each core.
    pub threads: Option<NonZero<usize>>,
    /// It knows the response files that the settings came from.
    pub guard: &'a Guard,
}

/// Every path that the result of a build depends on, also those with nothing at them.
#[derive(Default)]
pub struct Dependencies {
    pub files: BTreeSet<PathBuf>,
    /// Those that were searched for shaders.
    pub folders: BTreeSet<PathBuf>,
    /// How many shaders that search found.
    shader_count: usize,
}

impl Dependencies {
    pub fn paths(&self) -> Vec<PathBuf> {
        self.files.union(&self.folders).cloned().collect()
    }
}

impl Request<'_> {
    pub fn index(&self) -> PathBuf {
        self.out.join(index::NAME)
    }

    /// Builds, and calls `listener` for each job in order. A job that fails stops no other, and is
    /// counted rather than returned as an error.
    pub fn run(&self, dependencies: &mut Dependencies, listener: Listener<'_>) -> Result<Totals> {
        let root = Root::new(self.folder).inspect_err(|_| {
            // A missing folder becomes a dependency, so that a watcher notices its return.
            dependencies.folders.insert(self.folder.into());
        })?;
        let plan = Plan::new(self, &root, dependencies)?;
        let store = Store::open(self.out, plan.has_manifest, self.guard_for(dependencies))?;

        let threads = self.thread_count().min(plan.job_count as usize);
        let queue = Mutex::new(Queue::new(&plan, index::Reader::open(&self.index()), threads));
        let new_index = index::Writer::create(store.staging())?;
        let collector = Mutex::new(Collector::new(new_index, plan.job_count, listener));
        let reflects = self.reflects || plan.has_manifest;
        let includes = in_parallel(threads, &|thread| {
            Worker::new(&root, store.access(thread), reflects).run(&queue, &collector)
        });
        dependencies.files.extend(includes);

        let totals = collector.into_inner().expect(NO_PANIC).commit(&self.index())?;
        let has_dropped_jobs = queue.into_inner().expect(NO_PANIC).has_dropped_jobs();
        if totals.unchanged < plan.job_count || has_dropped_jobs {
            store.sweep()?;
        }
        Ok(totals)
    }

    /// A guard that lets no output replace one of the `dependencies`.
    pub fn guard_for(&self, dependencies: &Dependencies) -> Guard {
        let mut guard = self.guard.clone();
        for path in &dependencies.files {
            guard.protect(path);
        }
        guard
    }

    /// Whether a build would now find a new folder, or other shaders than the `known`.
    pub fn finds_other_than(&self, known: &Dependencies) -> bool {
        // Only a build whose folder was missing has not even looked for a manifest.
        if known.files.is_empty() {
            return Root::new(self.folder).is_ok();
        }
        let mut folders = BTreeSet::new();
        let shaders = discovery::shaders(self.folder, self.out, &mut folders).unwrap_or_default();
        let has_new_shader =
            shaders.iter().any(|shader| !known.files.contains(&self.folder.join(&shader.path)));
        has_new_shader || shaders.len() < known.shader_count || !folders.is_subset(&known.folders)
    }

    /// Fails if writing to `path` would replace a file of this build, or an output of another.
    pub fn check_is_no_output(&self, path: &Path) -> Result {
        let Some(real_path) = real_destination(path) else { return Ok(()) };
        let is_under = |name: &str| {
            self.out.join(name).canonicalize().is_ok_and(|own| real_path.starts_with(own))
        };
        let is_bookkeeping = is_under(store::LOCK) || is_under(ledger::FOLDER);
        if is_bookkeeping || KnownOutputs::default().contains(&real_path) {
            let path = path.display();
            let message = format!("two outputs would go to one file: a build writes {path}");
            return Err(Failure::call(message));
        }
        Ok(())
    }

    fn thread_count(&self) -> usize {
        self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get)
    }
}

/// Runs `work` on this thread and on others, each with its number, and joins what they return.
fn in_parallel(
    threads: usize,
    work: &(dyn Fn(usize) -> BTreeSet<PathBuf> + Sync),
) -> BTreeSet<PathBuf> {
    std::thread::scope(|scope| {
        let mut others = Vec::new();
        for thread in 1..threads {
            others.push(scope.spawn(move || work(thread)));
        }
        let mut paths = work(0);
        for other in others {
            paths.extend(other.join().expect(NO_PANIC));
        }
        paths
    })
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect(NO_PANIC)
}

/// Reads the manifest in `folder` and counts its first jobs, for the fuzzer. Nothing is built.
#[cfg(fuzzing)]
pub fn plan(folder: &Path) -> Result<usize> {
    let request = Request {
        folder,
        out: &folder.join("out"),
        settings: &Settings::default(),
        reflects: true,
        threads: None,
        guard: &Guard::default(),
    };
    let plan = Plan::new(&request, &Root::new(folder)?, &mut Dependencies::default())?;
    Ok(plan.jobs().take(100).count())
}
