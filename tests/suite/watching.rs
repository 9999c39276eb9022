//! `chamfer build --watch`.
#![cfg(feature = "cli")]

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, SystemTime};

use crate::build::{BUILD, MANIFEST, project};
use crate::command::Folder;

const PLAIN: &str = "#version 450\nvoid main() {}";

/// A run of the command that may never end. It is killed when it is dropped.
pub struct Running {
    child: Child,
    lines: Receiver<String>,
}

impl Running {
    pub fn start(folder: &Folder, line: &str) -> Self {
        let mut child = folder.command(line).stderr(Stdio::piped()).spawn().unwrap();
        let stderr = BufReader::new(child.stderr.take().unwrap());
        let (sender, lines) = channel();
        std::thread::spawn(move || stderr.lines().try_for_each(|line| sender.send(line.unwrap())));
        Self { child, lines }
    }

    fn next_line(&self) -> Option<String> {
        self.lines.recv_timeout(Duration::from_secs(60)).ok()
    }

    /// Whether a line with `words` comes on standard error.
    pub fn prints(&self, words: &str) -> bool {
        std::iter::from_fn(|| self.next_line()).any(|line| line.contains(words))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

#[test]
fn it_builds_after_each_change() {
    let folder = project();
    let watcher = Running::start(&folder, &format!("{BUILD} --watch"));
    assert!(watcher.prints("12 built"));
    for (name, text, words) in [
        ("src/chamfer.toml", "format = 2", "format = 1"),
        ("src/chamfer.toml", MANIFEST, "12 unchanged"),
        ("src/lib/fog.h", "#define DENSITY 5", "6 built"),
    ] {
        folder.write(name, text);
        assert!(watcher.prints(words), "{name}");
    }
}

#[test]
fn it_outlives_a_folder_that_is_briefly_away() {
    let folder = Folder::with(&[("src/b.vert", PLAIN)]);
    let watcher = Running::start(&folder, "build src --target glsl --out-dir out --watch");
    assert!(watcher.prints("1 built"));
    std::fs::rename(folder.path("src"), folder.path("away")).unwrap();
    assert!(watcher.prints("cannot "));
    folder.write("away/c.vert", PLAIN);
    std::fs::rename(folder.path("away"), folder.path("src")).unwrap();
    assert!(watcher.prints("1 built, 1 unchanged"));
    folder.write("src/new/d.vert", PLAIN);
    assert!(watcher.prints("1 built, 2 unchanged"));
}

#[test]
fn its_own_writes_start_no_build() {
    let folder = Folder::with(&[("src/b.vert", PLAIN)]);
    // A file that is as new as the build may have changed after it was read, and would be built
    // twice.
    let source = std::fs::File::options().write(true).open(folder.path("src/b.vert")).unwrap();
    source.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    let watcher = Running::start(
        &folder,
        "build src --target glsl --out-dir src/out --depfile src/b.vert.d --watch",
    );
    assert_eq!(watcher.next_line().unwrap(), "1 built, 0 unchanged, 0 failed");
    assert_eq!(watcher.lines.recv_timeout(Duration::from_millis(500)).ok(), None);
    folder.write("src/c.vert", PLAIN);
    assert!(watcher.prints("1 built, 1 unchanged"));
}
