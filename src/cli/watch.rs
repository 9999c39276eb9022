//! Waiting for files to change, for `chamfer build --watch`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// Returns once an input differs from what a build that began at `start` may have read.
///
/// It asks and is not told, since includes lie anywhere, perhaps do not exist yet, and may be on a network.
pub fn wait_for_change(inputs: &BTreeSet<PathBuf>, start: SystemTime) {
    const PAUSE: Duration = Duration::from_millis(100);
    // The clock that stamps files lags by up to a tick.
    const TICK: Duration = Duration::from_millis(20);
    let stamp = |path: &Path| path.metadata().and_then(|it| Ok((it.modified()?, it.len()))).ok();
    let stamps = || inputs.iter().map(|path| stamp(path));
    let (before, during) = (Vec::from_iter(stamps()), start - TICK..=SystemTime::now());
    let mut has_changed = before.iter().flatten().any(|(time, _)| during.contains(time));
    while !has_changed {
        std::thread::sleep(PAUSE);
        has_changed = !stamps().eq(before.iter().copied());
    }
    // An editor may save in several steps.
    std::thread::sleep(TICK);
}
