//! Waiting for files to change, for `chamfer build --watch`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use file_id::FileId;
use hashbrown::HashMap;

use crate::build::Dependencies;

const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// The clock that stamps files lags by up to a tick.
const TICK: Duration = Duration::from_millis(20);

/// Polls instead of using file notifications, since an include may be anywhere, may not exist yet,
/// and may be on a network.
pub struct Watcher {
    /// When the last build began.
    build_start: SystemTime,
    /// The files that were watched, as they were just before that.
    files: Stamps,
    current_folder: Option<PathBuf>,
}

/// `None` stands for a path with nothing at it.
type Stamps = HashMap<PathBuf, Option<Stamp>>;

#[derive(PartialEq)]
struct Stamp {
    /// A file that is moved into place keeps its date, but has another id.
    id: FileId,
    modified: SystemTime,
    length: u64,
}

impl Watcher {
    /// Call it just before the first build.
    pub fn new() -> Self {
        Self {
            build_start: SystemTime::now(),
            files: Stamps::new(),
            current_folder: std::env::current_dir().ok(),
        }
    }

    /// Returns once something differs from what the last build may have read.
    ///
    /// A folder's date also changes when the build itself writes there, so then `has_other_entries`
    /// decides.
    pub fn wait(&mut self, dependencies: &Dependencies, has_other_entries: impl Fn() -> bool) {
        let files = stamps(&dependencies.files);
        let mut last_folders = Stamps::new();
        let mut has_changed =
            files.iter().any(|(path, stamp)| self.changed_during_build(path, stamp));
        while !has_changed {
            std::thread::sleep(POLL_INTERVAL);
            // The current folder itself may have been removed and made again.
            if let Some(folder) = &self.current_folder {
                let _ = std::env::set_current_dir(folder);
            }
            let folders = stamps(&dependencies.folders);
            has_changed = stamps(&dependencies.files) != files
                || (folders != last_folders && has_other_entries());
            last_folders = folders;
        }
        // An editor may save in several steps.
        std::thread::sleep(TICK);
        self.build_start = SystemTime::now();
        self.files = stamps(&dependencies.files);
    }

    fn changed_during_build(&self, path: &Path, now: &Option<Stamp>) -> bool {
        let during = self.build_start - TICK..=SystemTime::now();
        match self.files.get(path) {
            Some(before) => before != now,
            None => now.as_ref().is_some_and(|stamp| during.contains(&stamp.modified)),
        }
    }
}

fn stamps(paths: &BTreeSet<PathBuf>) -> Stamps {
    paths.iter().map(|path| (path.clone(), stamp(path))).collect()
}

fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = path.metadata().ok()?;
    Some(Stamp {
        id: file_id::get_file_id(path).ok()?,
        modified: metadata.modified().ok()?,
        length: metadata.len(),
    })
}
