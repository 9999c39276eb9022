//! Finding the shaders under a folder.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::ledger::KnownOutputs;
use crate::cli::files::{REFLECTION, read_regular};
use crate::cli::options::stage_of;
use crate::cli::{Failure, Result};
use crate::{Reflection, Stage, Target};

/// The shaders under `folder`, from that folder on. `folders` gets each folder that is listed.
pub fn shaders(
    folder: &Path,
    out: &Path,
    folders: &mut BTreeSet<PathBuf>,
) -> Result<Vec<(Stage, PathBuf)>> {
    let out = out.canonicalize().ok();
    let is_out = |path: &Path| out.is_some() && path.canonicalize().ok() == out;
    if is_out(folder) {
        return Err(Failure::call("the outputs need another folder than the sources"));
    }
    folders.insert(folder.into());
    // An editor's locks and backups are hidden.
    let is_hidden = |entry: &DirEntry| {
        entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let is_skipped =
        |entry: &DirEntry| is_hidden(entry) || entry.file_type().is_dir() && is_out(entry.path());
    let mut found = Vec::new();
    for entry in WalkDir::new(folder).into_iter().filter_entry(|entry| !is_skipped(entry)) {
        let entry =
            entry.map_err(|error| Failure::call(format!("cannot list the shaders: {error}")))?;
        let is_link_to_folder = entry.path_is_symlink() && entry.path().is_dir();
        if entry.file_type().is_dir() {
            folders.insert(entry.into_path());
        } else if let Some(stage) = stage_of(entry.path()).filter(|_| !is_link_to_folder) {
            found.push((stage, entry.into_path()));
        }
    }
    let names = found.iter().filter_map(|(_, path)| path.file_name()).collect();
    let mut outputs = KnownOutputs::default();
    let sources = found.iter().filter(|(_, path)| !is_output(path, &names, &mut outputs));
    Ok(sources
        .map(|(stage, path)| (*stage, path.strip_prefix(folder).unwrap_or(path).to_owned()))
        .collect())
}

/// Whether a file with a name like `a.frag.spv` or `a.frag.glsl` is earlier output. `names` are
/// those of all such files.
fn is_output(path: &Path, names: &HashSet<&OsStr>, outputs: &mut KnownOutputs) -> bool {
    let extension = path.extension().unwrap_or_default();
    match Target::ALL.iter().find(|target| extension == target.extension()) {
        Some(target) if target.is_glsl() => {
            path.canonicalize().is_ok_and(|real| outputs.contains(&real))
                || is_from_translate(path, names)
        }
        Some(_) => true,
        // A reflection or a depfile.
        None => extension == "json" || extension == "d",
    }
}

/// `chamfer translate --out-dir` names an output after its source, and puts the reflection beside
/// it.
fn is_from_translate(path: &Path, names: &HashSet<&OsStr>) -> bool {
    let is_reflection = |bytes: Vec<u8>| serde_json::from_slice::<Reflection>(&bytes).is_ok();
    let has_source = path.file_stem().is_some_and(|name| names.contains(name));
    has_source && read_regular(&path.with_file_name(REFLECTION)).is_ok_and(is_reflection)
}
