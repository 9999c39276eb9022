//! `index.jsonl`: a line for each job, with its files and what they were made from. Hosts read it,
//! and so does the next run.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Lines, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::plan::Job;
use crate::Stage;
use crate::cli::files::require_regular;
use crate::cli::{Failure, Result};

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
    /// Files, from the index's folder on.
    pub stages: BTreeMap<Stage, String>,
    pub reflection: Option<String>,
    /// The paths that `#include`s tried, from the folder of sources on.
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
    ahead: Option<Entry>,
    has_skipped: bool,
}

impl Reader {
    pub fn open(path: &Path) -> Self {
        let file = require_regular(path).and_then(|()| File::open(path));
        let mut lines = file.ok().map(|file| BufReader::new(file).lines());
        lines.take_if(|lines| {
            !lines.next().is_some_and(|line| line.is_ok_and(|line| line == HEADER))
        });
        Self { lines, ahead: None, has_skipped: false }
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

    /// Whether there are entries that no job took.
    pub fn has_leftovers(mut self) -> bool {
        self.has_skipped || self.next().is_some()
    }
}

impl Iterator for Reader {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        self.ahead.take().or_else(|| serde_json::from_str(&self.lines.as_mut()?.next()?.ok()?).ok())
    }
}

/// A new index, which replaces the old only when it is complete.
pub struct Writer {
    path: PathBuf,
    /// The first error stays.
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
        if let Ok(Err(error)) = self.file.as_mut().map(|file| file.write_all(line.as_bytes())) {
            self.file = Err(error);
        }
    }

    pub fn commit(self, path: &Path) -> Result {
        let written = self.file.and_then(|mut file| file.flush());
        written
            .and_then(|()| std::fs::rename(&self.path, path))
            .map_err(|error| Failure::cannot("write", path, &error))
    }
}
