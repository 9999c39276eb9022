//! Waiting for files to change, for `chamfer build --watch`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use file_id::FileId;

use super::build::Dependencies;

const PAUSE: Duration = Duration::from_millis(100);
/// The clock that stamps files lags by up to a tick.
const TICK: Duration = Duration::from_millis(20);

/// It polls, since includes lie anywhere, perhaps do not exist yet, and may be on a network.
pub struct Watcher {
    /// When the last build began.
    start: SystemTime,
    /// The files that were watched, as they were just before that.
    files: Stamps,
    current_folder: Option<PathBuf>,
}

/// `None` stands for a path with nothing at it.
type Stamps = BTreeMap<PathBuf, Option<Stamp>>;

#[derive(PartialEq)]
struct Stamp {
    /// A file that is moved into place keeps its date.
    id: FileId,
    modified: SystemTime,
    length: u64,
}

impl Watcher {
    /// Call it just before the first build.
    pub fn new() -> Self {
        Self {
            start: SystemTime::now(),
            files: Stamps::new(),
            current_folder: std::env::current_dir().ok(),
        }
    }

    /// Returns once something differs from what the last build may have read.
    ///
    /// A folder's date also changes when the build itself writes there, so then `has_new_entries`
    /// decides.
    pub fn wait(&mut self, dependencies: &Dependencies, has_new_entries: impl Fn() -> bool) {
        let files = stamps(&dependencies.files);
        let mut folders = Stamps::new();
        let mut has_changed =
            files.iter().any(|(path, stamp)| self.changed_during_build(path, stamp));
        while !has_changed {
            std::thread::sleep(PAUSE);
            // The current folder itself may have been removed and made again.
            if let Some(folder) = &self.current_folder {
                let _ = std::env::set_current_dir(folder);
            }
            let earlier = std::mem::replace(&mut folders, stamps(&dependencies.folders));
            has_changed =
                stamps(&dependencies.files) != files || (folders != earlier && has_new_entries());
        }
        // An editor may save in several steps.
        std::thread::sleep(TICK);
        self.start = SystemTime::now();
        self.files = stamps(&dependencies.files);
    }

    fn changed_during_build(&self, path: &Path, now: &Option<Stamp>) -> bool {
        let during = self.start - TICK..=SystemTime::now();
        match self.files.get(path) {
            Some(before) => before != now,
            None => now.as_ref().is_some_and(|stamp| during.contains(&stamp.modified)),
        }
    }
}

fn stamps<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Stamps {
    paths.into_iter().map(|path| (path.clone(), stamp(path))).collect()
}

fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = path.metadata().ok()?;
    Some(Stamp {
        id: file_id::get_file_id(path).ok()?,
        modified: metadata.modified().ok()?,
        length: metadata.len(),
    })
}
