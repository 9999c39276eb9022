//! The folder of outputs. A file appears in it only by a rename, so a killed run leaves none
//! half-written.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use hashbrown::HashSet;
use xxhash_rust::xxh3::xxh3_128;

use super::ledger::{self, Claim, Claims, Ledger, hash_of_file};
use super::{NO_PANIC, index, locked};
use crate::files::failure::{Failure, Result};
use crate::files::writing::Guard;

/// Under a manifest, files are kept here and are named by their hashes, so that equal ones are
/// stored once.
const OBJECTS: &str = "objects/";
/// It is only ever locked, so it may be the user's too.
pub const LOCK: &str = ".lock";

pub struct Store<'a> {
    out: &'a Path,
    /// Whether files are [`OBJECTS`].
    pub is_by_hash: bool,
    ledger: Mutex<Ledger>,
    guard: Mutex<Guard>,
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
    pub fn open(out: &'a Path, is_by_hash: bool, guard: Guard) -> Result<Self> {
        let fail = |error| Failure::cannot("write to", out, &error);
        fs::create_dir_all(out).map_err(fail)?;
        let lock_path = out.join(LOCK);
        if lock_path.symlink_metadata().is_ok() && !lock_path.is_file() {
            return Err(in_the_way(&lock_path));
        }
        let lock = File::options().create(true).append(true).open(lock_path).map_err(fail)?;
        lock.lock().map_err(fail)?;
        if !Ledger::can_open(out) {
            return Err(in_the_way(&out.join(ledger::FOLDER)));
        }
        let ledger = Mutex::new(Ledger::open(out).map_err(fail)?);
        let staging = Staging(out.join(ledger::FOLDER).join("staging"));
        fs::create_dir_all(&staging.0).map_err(fail)?;
        let store =
            Self { out, is_by_hash, ledger, guard: Mutex::new(guard), staging, _lock: lock };
        store.claim(index::NAME)?;
        Ok(store)
    }

    pub fn staging(&self) -> &Path {
        &self.staging.0
    }

    /// Notes an input that a job has found.
    pub fn protect(&self, path: &Path) {
        locked(&self.guard).protect(path);
    }

    /// Names the `bytes` that have been made of `program`.
    pub fn artifact(&self, program: &str, extension: &str, bytes: Vec<u8>) -> Artifact {
        let hash = xxh3_128(&bytes);
        let name = if self.is_by_hash {
            format!("{OBJECTS}{hash:032x}.{extension}")
        } else {
            format!("{program}.{extension}")
        };
        Artifact { name, hash, bytes }
    }

    /// The handle for the thread with this `number`.
    pub fn access(&self, number: usize) -> Access<'_> {
        // The system lets one thread at a time create files in a folder, so each has its own.
        let staged = self.staging().join(number.to_string()).join("file");
        Access { store: self, staged, intact: vec![0; Access::CACHE_SIZE] }
    }

    /// Makes `name` chamfer's, unless an input or a file of the user's is there.
    fn claim(&self, name: &str) -> Result {
        let path = self.out.join(name);
        if path.symlink_metadata().is_ok() {
            locked(&self.guard).check_is_no_input(&path)?;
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
        let guard = self.guard.into_inner().expect(NO_PANIC);
        let mut kept = Claims::new();
        for (name, claim) in self.ledger.into_inner().expect(NO_PANIC).into_claims() {
            if named.contains(&name) {
                kept.insert(name, Claim::Current);
                continue;
            }
            let path = self.out.join(&name);
            if !claim.covers(&path) {
                continue;
            }
            let is_object = self.is_by_hash && hash_in(&name).is_some();
            if is_object && guard.check_is_no_input(&path).is_ok() {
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
    /// A cache of objects that are known to be intact, by the hashes of their names. Permutations
    /// share many objects, reflections above all.
    intact: Vec<u128>,
}

impl Access<'_> {
    const CACHE_SIZE: usize = 4096;

    /// Writes a file, unless it is there already.
    pub fn put(&mut self, Artifact { name, hash, bytes }: &Artifact) -> Result {
        if self.hash(name) == Some(*hash) {
            return Ok(());
        }
        self.store.claim(name)?;
        let path = self.store.out.join(name);
        let fail = |error| Failure::cannot("write", &path, &error);
        in_folder(&self.staged, &|| fs::write(&self.staged, bytes)).map_err(fail)?;
        in_folder(&path, &|| fs::rename(&self.staged, &path)).map_err(fail)
    }

    /// The hash of the contents of the file called `name`, if it is there.
    pub fn hash(&mut self, name: &str) -> Option<u128> {
        let key = xxh3_128(name.as_bytes());
        let cached = &mut self.intact[key as usize % Self::CACHE_SIZE];
        if *cached == key {
            return hash_in(name);
        }
        let hash = hash_of_file(&self.store.out.join(name))?;
        if hash_in(name) == Some(hash) {
            *cached = key;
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

/// The hash that the name of an object states.
fn hash_in(name: &str) -> Option<u128> {
    let (digits, extension) = name.strip_prefix(OBJECTS)?.split_once('.')?;
    let is_plain = digits.len() == 32 && extension.chars().all(|it| it.is_ascii_alphanumeric());
    if is_plain { u128::from_str_radix(digits, 16).ok() } else { None }
}

/// Runs `create`, and again once the folder of `path` is made, if that was missing.
fn in_folder(path: &Path, create: &dyn Fn() -> io::Result<()>) -> io::Result<()> {
    match (create(), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == ErrorKind::NotFound => {
            fs::create_dir_all(folder)?;
            create()
        }
        (result, _) => result,
    }
}
