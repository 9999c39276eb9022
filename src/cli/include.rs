//! `#include` from the file system.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use xxhash_rust::xxh3::xxh3_128;

use super::files::read_text;
use crate::{Included, Includer};

/// Looks beside the including file for `"name"`, and then in the `-I` folders.
pub struct Folders {
    folders: Vec<PathBuf>,
    /// Whether the shader is untrusted, and so may read nothing outside `folders`.
    is_confined: bool,
    memory: Mutex<Memory>,
}

#[derive(Default)]
struct Memory {
    /// The name under which each real file was first found, so that `#pragma once` knows it by any
    /// path.
    names: HashMap<PathBuf, String>,
    record: Option<Record>,
}

#[derive(Default)]
struct Record {
    /// What stood at each path that was ever tried.
    files: HashMap<PathBuf, Option<Arc<File>>>,
    tried: BTreeSet<PathBuf>,
}

struct File {
    real: PathBuf,
    text: Result<String, String>,
    hash: u128,
}

impl Folders {
    pub fn new(folders: Vec<PathBuf>, is_confined: bool) -> Self {
        Self { folders, is_confined, memory: Mutex::default() }
    }

    /// The same folders for one run of a build: each file is read once, and each path that is tried
    /// is noted.
    pub fn recording(&self) -> Arc<Self> {
        let memory = Memory { record: Some(Record::default()), ..Memory::default() };
        Arc::new(Self {
            memory: memory.into(),
            ..Self::new(self.folders.clone(), self.is_confined)
        })
    }

    /// The paths that were tried since the last call. Those with no file count too: a new one there
    /// would win.
    pub fn take_tried(&self) -> BTreeSet<PathBuf> {
        let mut memory = self.memory();
        memory.names.clear();
        memory.record.as_mut().map(|record| std::mem::take(&mut record.tried)).unwrap_or_default()
    }

    /// The hash of what an include would find at `path`.
    pub fn hash(&self, path: &Path) -> Option<u128> {
        Some(self.look(&mut self.memory(), path)?.hash)
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn look(&self, memory: &mut Memory, path: &Path) -> Option<Arc<File>> {
        let Some(record) = &mut memory.record else { return self.read(path) };
        record.files.entry(path.into()).or_insert_with(|| self.read(path)).clone()
    }

    fn read(&self, path: &Path) -> Option<Arc<File>> {
        let real = path.canonicalize().ok()?;
        let holds =
            |folder: &PathBuf| folder.canonicalize().is_ok_and(|folder| real.starts_with(folder));
        let may_read = real.is_file() && (!self.is_confined || self.folders.iter().any(holds));
        let text = may_read.then(|| read_text(&real).map_err(|error| error.to_string()))?;
        Some(Arc::new(File {
            hash: text.as_ref().map_or(0, |text| xxh3_128(text.as_bytes())),
            real,
            text,
        }))
    }
}

impl Includer for Folders {
    fn include(&self, name: &str, is_quoted: bool, from: &str) -> Result<Included, String> {
        let memory = &mut *self.memory();
        let beside = Path::new(from).parent().filter(|_| is_quoted);
        for path in beside
            .into_iter()
            .chain(self.folders.iter().map(PathBuf::as_path))
            .map(|it| it.join(name))
        {
            memory.record.iter_mut().for_each(|record| _ = record.tried.insert(path.clone()));
            if let Some(file) = self.look(memory, &path) {
                let name = memory
                    .names
                    .entry(file.real.clone())
                    .or_insert_with(|| path.display().to_string());
                return Ok(Included { name: name.clone(), text: file.text.clone()? });
            }
        }
        Err(String::from(match beside {
            Some(_) if !self.is_confined => {
                "there is no such file beside this one or in an `-I` folder"
            }
            _ => "there is no such file in an `-I` folder",
        }))
    }
}
