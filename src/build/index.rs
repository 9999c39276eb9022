//! `index.jsonl`: a line for each job, with its files and what they were made from. Hosts read it,
//! and so does the next run.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Lines, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::job::Job;
use crate::Stage;
use crate::files::failure::{Failure, Result};
use crate::files::reading::require_regular;

pub const NAME: &str = "index.jsonl";
/// The first line. The number rises when a key goes away or changes its meaning.
const HEADER: &str = r#"{"format":1}"#;

/// The value of each macro of a permutation. `None` leaves it undefined.
pub type Defines = BTreeMap<String, Option<String>>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Entry {
    pub program: String,
    pub target: String,
    pub defines: Defines,
    /// The files, relative to the index's folder.
    pub stages: BTreeMap<Stage, String>,
    pub reflection: Option<String>,
    /// The other programs of its stem, if they have been linked as one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub linked_with: Vec<String>,
    /// The paths that `#include`s tried, relative to the folder of sources.
    pub includes: Vec<String>,
    /// A hash of all that went in and came out. After a failure there is none, and the files are
    /// the last good ones.
    pub digest: Option<String>,
}

impl Entry {
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.stages.values().chain(&self.reflection).map(String::as_str)
    }

    pub fn line(&self) -> String {
        serde_json::to_string(self).expect("every key is a string") + "\n"
    }
}

/// The entries of an index, in order. One that is missing, damaged or of another format has none,
/// and so is rebuilt.
pub struct Reader {
    lines: Option<Lines<BufReader<File>>>,
    /// An entry that has been read and not yet returned.
    ahead: Option<Entry>,
    /// Whether [`Self::entry_of`] has passed over an entry.
    has_skipped: bool,
}

impl Reader {
    pub fn open(path: &Path) -> Self {
        Self { lines: lines_after_header(path), ahead: None, has_skipped: false }
    }

    /// Whether it starts as chamfer's do, with the header and then an entry or nothing. Ask before
    /// reading entries.
    pub fn is_chamfers(&mut self) -> bool {
        let Some(lines) = &mut self.lines else { return false };
        let Some(first) = lines.next() else { return true };
        self.ahead = first.ok().and_then(|line| serde_json::from_str(&line).ok());
        self.ahead.is_some()
    }

    /// The entry of `job`. Jobs are asked for in order.
    pub fn entry_of(&mut self, job: &Job<'_>) -> Option<Entry> {
        loop {
            let entry = self.next()?;
            let wanted = (&job.program.name, &job.target.name, &job.defines);
            match (&entry.program, &entry.target, &entry.defines).cmp(&wanted) {
                Ordering::Less => self.has_skipped = true,
                Ordering::Equal => return Some(entry),
                Ordering::Greater => {
                    self.ahead = Some(entry);
                    return None;
                }
            }
        }
    }

    /// Whether there are entries that no job has asked for.
    pub fn has_leftovers(mut self) -> bool {
        self.has_skipped || self.next().is_some()
    }
}

impl Iterator for Reader {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        if let Some(entry) = self.ahead.take() {
            return Some(entry);
        }
        let line = self.lines.as_mut()?.next()?.ok()?;
        serde_json::from_str(&line).ok()
    }
}

fn lines_after_header(path: &Path) -> Option<Lines<BufReader<File>>> {
    require_regular(path).ok()?;
    let mut lines = BufReader::new(File::open(path).ok()?).lines();
    let header = lines.next()?.ok()?;
    (header == HEADER).then_some(lines)
}

/// A new index, which replaces the old only when it is complete.
pub struct Writer {
    path: PathBuf,
    /// After a write fails, this holds the error until [`Self::commit`] reports it.
    file: io::Result<BufWriter<File>>,
}

impl Writer {
    pub fn create(staging: &Path) -> Result<Self> {
        let path = staging.join(NAME);
        let file = File::create(&path).map_err(|error| Failure::cannot("write", &path, &error))?;
        let mut writer = Self { path, file: Ok(BufWriter::with_capacity(1 << 16, file)) };
        writer.push(&format!("{HEADER}\n"));
        Ok(writer)
    }

    pub fn push(&mut self, line: &str) {
        if let Ok(file) = &mut self.file
            && let Err(error) = file.write_all(line.as_bytes())
        {
            self.file = Err(error);
        }
    }

    pub fn commit(self, path: &Path) -> Result {
        let fail = |error| Failure::cannot("write", path, &error);
        self.file.map_err(fail)?.flush().map_err(fail)?;
        std::fs::rename(&self.path, path).map_err(fail)
    }
}
