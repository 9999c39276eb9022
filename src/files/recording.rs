//! Noting which files a translation reads, for a depfile to list and a build to compare.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hashbrown::HashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::failure::Result;
use super::includer::FoundFile;
use super::reading::require_regular;
use super::{FileIncluder, read_text};
use crate::settings::{Files, Settings};
use crate::{Included, Includer, Translator};

/// The files of limits, rules and profiles that options have named.
#[derive(Default)]
pub struct OptionFiles {
    /// A file that could not be read has an empty text.
    pub texts: BTreeMap<PathBuf, String>,
    reads_only_regular_files: bool,
    includer: Option<Arc<RecordingIncluder>>,
}

impl OptionFiles {
    /// A build reads them again for each target and each run, which a pipe does not allow.
    pub fn for_build() -> Self {
        Self { reads_only_regular_files: true, ..Self::default() }
    }

    /// A translator for `settings`, and its includer. The files are noted even if this fails.
    pub fn translator(
        &mut self,
        settings: &Settings,
    ) -> Result<(Translator, Arc<RecordingIncluder>)> {
        let translator = settings.resolve(self)?.translator()?;
        Ok((translator, self.includer.take().expect("resolving asks for an includer")))
    }
}

impl Files for OptionFiles {
    fn read(&mut self, path: &Path) -> io::Result<String> {
        let recorded = self.texts.entry(path.into()).or_default();
        if self.reads_only_regular_files {
            require_regular(path)?;
        }
        *recorded = read_text(path)?;
        Ok(recorded.clone())
    }

    fn includer(&mut self, folders: &[PathBuf], is_untrusted: bool) -> Option<Arc<dyn Includer>> {
        let includer = RecordingIncluder::new(FileIncluder::new(folders.into(), is_untrusted));
        self.includer = Some(includer.clone());
        Some(includer)
    }
}

/// An includer for one run: it reads each file once, and notes each path that it tries.
pub struct RecordingIncluder {
    includer: FileIncluder,
    record: Mutex<Record>,
}

#[derive(Default)]
struct Record {
    /// What was at each path that was ever tried.
    files: HashMap<PathBuf, Option<HashedFile>>,
    tried: BTreeSet<PathBuf>,
}

struct HashedFile {
    file: FoundFile,
    hash: u128,
}

impl RecordingIncluder {
    fn new(includer: FileIncluder) -> Arc<Self> {
        Arc::new(Self { includer, record: Mutex::default() })
    }

    /// An includer for the same folders, with a record of its own.
    pub fn with_empty_record(&self) -> Arc<Self> {
        Self::new(self.includer.clone())
    }

    /// The paths that were tried since the last call. Those with no file count too, since a new
    /// file there would be found first.
    pub fn take_tried(&self) -> BTreeSet<PathBuf> {
        // The name of a file in one shader must not depend on how an earlier shader spelled it.
        self.includer.names().clear();
        std::mem::take(&mut self.record().tried)
    }

    /// The hash of what an include would find at `path`.
    pub fn hash(&self, path: &Path) -> Option<u128> {
        self.record().file_at(path, &self.includer).map(|found| found.hash)
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Record {
    fn file_at(&mut self, path: &Path, includer: &FileIncluder) -> Option<&HashedFile> {
        let read = || {
            let file = includer.read(path)?;
            let hash = file.text.as_ref().map_or(0, |text| xxh3_128(text.as_bytes()));
            Some(HashedFile { file, hash })
        };
        self.files.entry(path.into()).or_insert_with(read).as_ref()
    }
}

impl Includer for RecordingIncluder {
    fn include(
        &self,
        name: &str,
        is_quoted: bool,
        from: &str,
    ) -> std::result::Result<Included, String> {
        let mut record = self.record();
        self.includer.search(name, is_quoted, from, &mut |path| {
            record.tried.insert(path.into());
            record.file_at(path, &self.includer).map(|found| found.file.clone())
        })
    }
}
