//! The folder of outputs. A file appears in it only by a rename, so a killed run leaves none half-written.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_128;

use super::index::Reader;
use crate::cli::{Failure, Result};

/// Under a manifest, files lie here and are named by their hashes, so that equal ones are stored once.
const OBJECTS: &str = "objects";

pub struct Store<'a> {
    out: &'a Path,
    pub is_by_hash: bool,
    had_objects: bool,
    /// A second run on the same folder waits for this one.
    _lock: File,
}

/// A file that is yet to be stored.
pub struct Artifact {
    pub name: String,
    pub hash: u128,
    bytes: Vec<u8>,
}

impl<'a> Store<'a> {
    pub fn open(out: &'a Path, is_by_hash: bool) -> Result<Self> {
        let open = || {
            fs::create_dir_all(out)?;
            let lock = File::create(out.join(".lock"))?;
            lock.lock()?;
            let store = Self { out, is_by_hash, had_objects: out.join(OBJECTS).is_dir(), _lock: lock };
            fs::create_dir_all(store.staging()).map(|()| store)
        };
        open().map_err(|error| Failure::cannot("write to", out, &error))
    }

    /// Where files are until they are complete.
    pub fn staging(&self) -> PathBuf {
        self.out.join(".staging")
    }

    /// Names the `bytes` that have been made of the program `stem`.
    pub fn artifact(&self, stem: &str, extension: &str, bytes: Vec<u8>) -> Artifact {
        let hash = xxh3_128(&bytes);
        let name =
            if self.is_by_hash { format!("{OBJECTS}/{hash:032x}.{extension}") } else { format!("{stem}.{extension}") };
        Artifact { name, hash, bytes }
    }

    /// The way in for the thread with this `number`.
    pub fn access(&self, number: usize) -> Access<'_> {
        // Threads take turns to create files in one folder, so each has its own.
        Access {
            store: self,
            staged: self.staging().join(number.to_string()).join("file"),
            seen: vec![0; Access::SEEN],
        }
    }

    /// Removes the objects of earlier runs that `index` does not name.
    pub fn sweep(&self, index: Reader) -> Result {
        if !(self.is_by_hash && self.had_objects) {
            return Ok(());
        }
        let mut named = HashSet::new();
        index.for_each(|entry| named.extend(entry.files().filter_map(|name| hash_in(name.as_ref()))));
        let folder = self.out.join(OBJECTS);
        let sweep = || {
            folder.read_dir()?.try_for_each(|entry| match entry?.path() {
                path if hash_in(&path).is_some_and(|hash| !named.contains(&hash)) => fs::remove_file(path),
                _ => Ok(()),
            })
        };
        sweep().map_err(|error| Failure::cannot("tidy", &folder, &error))
    }
}

impl Drop for Store<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.staging());
    }
}

/// One thread's use of a [`Store`].
pub struct Access<'a> {
    pub store: &'a Store<'a>,
    staged: PathBuf,
    /// The hashes of the names of some objects that are there. Permutations share many, reflections above all.
    seen: Vec<u128>,
}

impl Access<'_> {
    const SEEN: usize = 4096;

    pub fn put(&mut self, Artifact { name, bytes, .. }: &Artifact) -> Result {
        if self.store.is_by_hash && self.has_object(name) {
            return Ok(());
        }
        let (staged, path) = (&self.staged, self.store.out.join(name));
        let written = in_folder(staged, || fs::write(staged, bytes));
        let moved = written.and_then(|()| in_folder(&path, || fs::rename(staged, &path)));
        moved.map_err(|error| Failure::cannot("write", &path, &error))
    }

    /// The hash of the file called `name`, if it is there.
    pub fn hash(&mut self, name: &str) -> Option<u128> {
        match self.store.is_by_hash {
            true => hash_in(name.as_ref()).filter(|_| self.has_object(name)),
            false => Some(xxh3_128(&fs::read(self.store.out.join(name)).ok()?)),
        }
    }

    fn has_object(&mut self, name: &str) -> bool {
        let key = xxh3_128(name.as_bytes());
        let seen = &mut self.seen[key as usize % Self::SEEN];
        if *seen != key && self.store.out.join(name).is_file() {
            *seen = key;
        }
        *seen == key
    }
}

fn hash_in(object: &Path) -> Option<u128> {
    u128::from_str_radix(object.file_stem()?.to_str().filter(|stem| stem.len() == 32)?, 16).ok()
}

/// Runs `create`, and again once the folder of `path` is made, if that was missing.
fn in_folder(path: &Path, create: impl Fn() -> io::Result<()>) -> io::Result<()> {
    match (create(), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == ErrorKind::NotFound => {
            fs::create_dir_all(folder).and_then(|()| create())
        }
        (result, _) => result,
    }
}
