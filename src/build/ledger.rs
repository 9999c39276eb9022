//! Which files of an output folder are chamfer's. A build replaces and removes no others.
//!
//! The index cannot tell that alone: it is written last, it forgets the outputs of other targets
//! and of deleted shaders, and Make deletes it. So a name goes into the ledger before a file is
//! made under it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::index;
use super::root::portable_name;
use crate::files::reading::read_regular;

/// The folder that holds the ledger, and files that are not complete yet.
pub const FOLDER: &str = ".chamfer";
const NAME: &str = "written";
const HEADER: &str = "chamfer build has written these files, format 1\n";

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Claim {
    /// An output of the current build. If it has been altered, it is repaired.
    Current,
    /// No job makes it any more. It is chamfer's only while its contents have this hash.
    Retired(u128),
}

/// By name, relative to the output folder.
pub type Claims = BTreeMap<String, Claim>;

/// The claims on one output folder, open for more.
pub struct Ledger {
    claims: Claims,
    file: File,
}

impl Claim {
    /// Whether it covers what is at `path` now. chamfer makes only regular files, so a link is
    /// never its own.
    pub fn covers(self, path: &Path) -> bool {
        let is_regular = path.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
        match self {
            Self::Current => is_regular,
            Self::Retired(hash) => is_regular && hash_of_file(path) == Some(hash),
        }
    }
}

impl Ledger {
    /// Whether the ledger's folder in `out` is chamfer's, or not there.
    pub fn can_open(out: &Path) -> bool {
        let folder = out.join(FOLDER);
        let Ok(metadata) = folder.symlink_metadata() else { return true };
        let Ok(mut entries) = folder.read_dir() else { return false };
        if !metadata.is_dir() {
            return false;
        }
        if read_regular(&path_in(out)).is_ok_and(|text| text.starts_with(HEADER.as_bytes())) {
            return true;
        }
        // A run may have been killed before it wrote the header.
        let is_empty_ledger = |entry: fs::DirEntry| {
            entry.file_name() == NAME && entry.metadata().is_ok_and(|it| it.len() == 0)
        };
        entries.all(|entry| entry.is_ok_and(is_empty_ledger))
    }

    /// Opens or starts the ledger of `out`, and adds what only the index knows.
    pub fn open(out: &Path) -> io::Result<Self> {
        fs::create_dir_all(out.join(FOLDER))?;
        let mut file = File::options().create(true).append(true).open(path_in(out))?;
        if file.metadata()?.len() == 0 {
            file.write_all(HEADER.as_bytes())?;
        }
        let mut ledger = Self { claims: read(out), file };
        for name in indexed(out) {
            ledger.claim(&name)?;
        }
        Ok(ledger)
    }

    pub fn get(&self, name: &str) -> Option<Claim> {
        self.claims.get(name).copied()
    }

    /// Records that the file called `name` is chamfer's from now on.
    pub fn claim(&mut self, name: &str) -> io::Result<()> {
        if self.get(name) != Some(Claim::Current) {
            self.file.write_all(line(name, Claim::Current).as_bytes())?;
            self.claims.insert(name.into(), Claim::Current);
        }
        Ok(())
    }

    pub fn into_claims(self) -> Claims {
        self.claims
    }

    /// Replaces the ledger of `out` by way of `staging`. The lines are sorted, so that no byte
    /// depends on the threads.
    pub fn replace(out: &Path, claims: &Claims, staging: &Path) -> io::Result<()> {
        let mut text = String::from(HEADER);
        for (name, &claim) in claims {
            text += &line(name, claim);
        }
        let staged = staging.join(NAME);
        fs::write(&staged, text)?;
        fs::rename(staged, path_in(out))
    }
}

/// Tells the outputs of any build, into whichever folder, from other files.
#[derive(Default)]
pub struct KnownOutputs {
    /// For each folder that has been looked at.
    claims: HashMap<PathBuf, Claims>,
}

impl KnownOutputs {
    pub fn contains(&mut self, real_path: &Path) -> bool {
        for out in real_path.ancestors().skip(1) {
            let claims = self.claims.entry(out.into()).or_insert_with(|| read_with_index(out));
            let name = portable_name(real_path.strip_prefix(out).unwrap_or(real_path));
            if claims.get(&name).is_some_and(|claim| claim.covers(real_path)) {
                return true;
            }
        }
        false
    }
}

pub fn hash_of_file(path: &Path) -> Option<u128> {
    read_regular(path).ok().map(|bytes| xxh3_128(&bytes))
}

fn path_in(out: &Path) -> PathBuf {
    out.join(FOLDER).join(NAME)
}

fn line(name: &str, claim: Claim) -> String {
    serde_json::to_string(&(name, claim)).expect("there is no map") + "\n"
}

/// Of several lines for one name, the last counts.
fn read(out: &Path) -> Claims {
    let bytes = read_regular(&path_in(out)).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let mut claims = Claims::new();
    for line in text.strip_prefix(HEADER).unwrap_or_default().lines() {
        if let Ok((name, claim)) = serde_json::from_str(line) {
            claims.insert(name, claim);
        }
    }
    claims
}

/// A copy of a folder may lack its ledger, so the index counts too.
fn read_with_index(out: &Path) -> Claims {
    let mut claims = read(out);
    for name in indexed(out) {
        claims.insert(name, Claim::Current);
    }
    claims
}

/// The index of `out` and the files that it names, if chamfer wrote it. Many entries name one file,
/// so the names are not gathered in a list.
pub fn indexed(out: &Path) -> impl Iterator<Item = String> + use<> {
    let mut entries = index::Reader::open(&out.join(index::NAME));
    let index = entries.is_chamfers().then(|| index::NAME.to_owned());
    let files = entries.flat_map(|entry| entry.stages.into_values().chain(entry.reflection));
    index.into_iter().chain(files)
}
