//! The folder of outputs. A file appears in it only by a rename, so a killed run leaves none half-written.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_128;

use super::index::Reader;
use crate::cli::{Result, files};

/// Under a manifest, files lie here and are named by their hashes, so that equal ones are stored once.
const OBJECTS: &str = "objects";

pub struct Store<'a> {
    out: &'a Path,
    pub is_by_hash: bool,
    had_objects: bool,
    /// A second run on the same folder waits for this one.
    _lock: File,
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
        open().map_err(|error| files::failure("write to", out, &error))
    }

    /// Where files are until they are complete.
    pub fn staging(&self) -> PathBuf {
        self.out.join(".staging")
    }

    /// Stores `bytes` by way of the file `staged`. Returns their name and their hash.
    pub fn put(&self, stem: &str, extension: &str, bytes: &[u8], staged: &Path) -> Result<(String, u128)> {
        let hash = xxh3_128(bytes);
        let name =
            if self.is_by_hash { format!("{OBJECTS}/{hash:032x}.{extension}") } else { format!("{stem}.{extension}") };
        let path = self.out.join(&name);
        if !(self.is_by_hash && path.is_file()) {
            let written = in_folder(staged, || fs::write(staged, bytes));
            let moved = written.and_then(|()| in_folder(&path, || fs::rename(staged, &path)));
            moved.map_err(|error| files::failure("write", &path, &error))?;
        }
        Ok((name, hash))
    }

    /// The hash of the file called `name`, if it is there.
    pub fn hash(&self, name: &str) -> Option<u128> {
        let path = self.out.join(name);
        if self.is_by_hash { hash_in(&path).filter(|_| path.is_file()) } else { Some(xxh3_128(&fs::read(path).ok()?)) }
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
        sweep().map_err(|error| files::failure("tidy", &folder, &error))
    }
}

impl Drop for Store<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.staging());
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
