//! The folder of outputs. A file appears in it only by a rename, so a killed run leaves none
//! half-written.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use xxhash_rust::xxh3::xxh3_128;

use super::index;
use super::ledger::{self, Claim, Claims, Ledger, hash_of_file};
use crate::cli::writing::Guard;
use crate::cli::{Failure, Result};

/// Under a manifest, files lie here and are named by their hashes, so that equal ones are stored
/// once.
const OBJECTS: &str = "objects/";
/// It is only ever locked, so it may be the user's too.
pub const LOCK: &str = ".lock";

pub struct Store<'a> {
    out: &'a Path,
    pub is_by_hash: bool,
    ledger: Mutex<Ledger>,
    guard: &'a Mutex<Guard>,
    staging: Staging,
    /// A second run on the same folder waits for this one. As the last field, it is released last.
    _lock: File,
}

/// The folder where files are until they are complete.
struct Staging(PathBuf);

impl Drop for Staging {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

/// A file that is yet to be stored.
pub struct Artifact {
    pub name: String,
    pub hash: u128,
    bytes: Vec<u8>,
}

impl<'a> Store<'a> {
    /// `guard` knows the inputs, which no output may replace.
    pub fn open(out: &'a Path, is_by_hash: bool, guard: &'a Mutex<Guard>) -> Result<Self> {
        let fail = |error| Failure::cannot("write to", out, &error);
        fs::create_dir_all(out).map_err(fail)?;
        let lock = out.join(LOCK);
        if lock.symlink_metadata().is_ok() && !lock.is_file() {
            return Err(in_the_way(&lock));
        }
        let lock = File::options().create(true).append(true).open(lock).map_err(fail)?;
        lock.lock().map_err(fail)?;
        if !Ledger::can_open(out) {
            return Err(in_the_way(&out.join(ledger::FOLDER)));
        }
        let ledger = Ledger::open(out).map_err(fail)?.into();
        let staging = Staging(out.join(ledger::FOLDER).join("staging"));
        fs::create_dir_all(&staging.0).map_err(fail)?;
        let store = Self { out, is_by_hash, ledger, guard, staging, _lock: lock };
        store.claim(index::NAME)?;
        Ok(store)
    }

    pub fn staging(&self) -> &Path {
        &self.staging.0
    }

    /// Notes an input that a job has found.
    pub fn protect(&self, path: &Path) {
        locked(self.guard).protect([path]);
    }

    /// Names the `bytes` that have been made of the program `stem`.
    pub fn artifact(&self, stem: &str, extension: &str, bytes: Vec<u8>) -> Artifact {
        let hash = xxh3_128(&bytes);
        let name = if self.is_by_hash {
            format!("{OBJECTS}{hash:032x}.{extension}")
        } else {
            format!("{stem}.{extension}")
        };
        Artifact { name, hash, bytes }
    }

    /// The way in for the thread with this `number`.
    pub fn access(&self, number: usize) -> Access<'_> {
        // Threads take turns to create files in one folder, so each has its own.
        let staged = self.staging().join(number.to_string()).join("file");
        Access { store: self, staged, seen: vec![0; Access::SEEN] }
    }

    /// Makes `name` chamfer's, unless an input or a file of the user's is there.
    fn claim(&self, name: &str) -> Result {
        let path = self.out.join(name);
        if path.symlink_metadata().is_ok() {
            locked(self.guard).check(&path)?;
            let claim = locked(&self.ledger).get(name);
            if !claim.is_some_and(|claim| claim.covers(&path)) {
                return Err(in_the_way(&path));
            }
        }
        locked(&self.ledger)
            .claim(name)
            .map_err(|error| Failure::cannot("write to", self.out, &error))
    }

    /// Removes chamfer's objects that the new index does not name, and retires its other such
    /// files.
    pub fn sweep(self) -> Result {
        let named: HashSet<String> = ledger::indexed(self.out).collect();
        let mut kept = Claims::new();
        for (name, claim) in self.ledger.into_inner().expect("no worker panics").into_claims() {
            let path = self.out.join(&name);
            if named.contains(&name) {
                kept.insert(name, Claim::Current);
            } else if !claim.covers(&path) {
                continue;
            } else if self.is_by_hash
                && hash_in(&name).is_some()
                && locked(self.guard).check(&path).is_ok()
            {
                fs::remove_file(&path).map_err(|error| Failure::cannot("remove", &path, &error))?;
            } else if let Some(hash) = hash_of_file(&path) {
                kept.insert(name, Claim::Retired(hash));
            }
        }
        Ledger::replace(self.out, &kept, &self.staging.0)
            .map_err(|error| Failure::cannot("write to", self.out, &error))
    }
}

/// One thread's use of a [`Store`].
pub struct Access<'a> {
    pub store: &'a Store<'a>,
    staged: PathBuf,
    /// The hashes of the names of some objects that are intact. Permutations share many,
    /// reflections above all.
    seen: Vec<u128>,
}

impl Access<'_> {
    const SEEN: usize = 4096;

    pub fn put(&mut self, Artifact { name, hash, bytes }: &Artifact) -> Result {
        if self.hash(name) == Some(*hash) {
            return Ok(());
        }
        self.store.claim(name)?;
        let staged = &self.staged;
        let path = self.store.out.join(name);
        let written = in_folder(staged, || fs::write(staged, bytes));
        let moved = written.and_then(|()| in_folder(&path, || fs::rename(staged, &path)));
        moved.map_err(|error| Failure::cannot("write", &path, &error))
    }

    /// The hash of the contents of the file called `name`, if it is there.
    pub fn hash(&mut self, name: &str) -> Option<u128> {
        let key = xxh3_128(name.as_bytes());
        let seen = &mut self.seen[key as usize % Self::SEEN];
        if *seen == key {
            return hash_in(name);
        }
        let hash = hash_of_file(&self.store.out.join(name))?;
        if hash_in(name) == Some(hash) {
            *seen = key;
        }
        Some(hash)
    }
}

pub fn in_the_way(path: &Path) -> Failure {
    let advice = "move it away, or choose another folder for the outputs";
    Failure::call(format!(
        "cannot write {}: something that chamfer did not write is in the way; {advice}",
        path.display()
    ))
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no worker panics")
}

/// The hash that the name of an object states.
fn hash_in(name: &str) -> Option<u128> {
    let (digits, extension) = name.strip_prefix(OBJECTS)?.split_once('.')?;
    let is_plain = digits.len() == 32 && extension.chars().all(|it| it.is_ascii_alphanumeric());
    u128::from_str_radix(digits, 16).ok().filter(|_| is_plain)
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
