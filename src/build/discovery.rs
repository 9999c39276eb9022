//! Finding the shaders under a folder.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use hashbrown::HashSet;
use walkdir::{DirEntry, WalkDir};

use super::job::ShaderFile;
use super::ledger::KnownOutputs;
use crate::files::failure::{Failure, Result};
use crate::files::reading::{read_regular, stage_of};
use crate::files::writing::REFLECTION;
use crate::{Reflection, Target};

/// The shaders under `folder`, with paths relative to it. Each folder that is searched is added to
/// `searched`.
pub fn shaders(
    folder: &Path,
    out: &Path,
    searched: &mut BTreeSet<PathBuf>,
) -> Result<Vec<ShaderFile>> {
    let candidates = files_named_like_shaders(folder, out, searched)?;
    let names = candidates.iter().filter_map(|file| file.path.file_name()).collect();
    let mut outputs = KnownOutputs::default();
    let mut shaders = Vec::new();
    for ShaderFile { stage, path } in &candidates {
        if !is_output(path, &names, &mut outputs) {
            let relative = path.strip_prefix(folder).unwrap_or(path);
            shaders.push(ShaderFile { stage: *stage, path: relative.into() });
        }
    }
    Ok(shaders)
}

fn files_named_like_shaders(
    folder: &Path,
    out: &Path,
    searched: &mut BTreeSet<PathBuf>,
) -> Result<Vec<ShaderFile>> {
    let real_out = out.canonicalize().ok();
    let is_out = |path: &Path| real_out.is_some() && path.canonicalize().ok() == real_out;
    if is_out(folder) {
        return Err(Failure::call("the outputs need another folder than the sources"));
    }
    searched.insert(folder.into());

    let is_skipped =
        |entry: &DirEntry| is_hidden(entry) || (entry.file_type().is_dir() && is_out(entry.path()));
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).into_iter().filter_entry(|entry| !is_skipped(entry)) {
        let entry =
            entry.map_err(|error| Failure::call(format!("cannot list the shaders: {error}")))?;
        let is_link_to_folder = entry.path_is_symlink() && entry.path().is_dir();
        if entry.file_type().is_dir() {
            searched.insert(entry.into_path());
        } else if !is_link_to_folder && let Some(stage) = stage_of(entry.path()) {
            files.push(ShaderFile { stage, path: entry.into_path() });
        }
    }
    Ok(files)
}

/// An editor's locks and backups are hidden.
fn is_hidden(entry: &DirEntry) -> bool {
    entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
}

/// Whether a file with a name like `a.frag.spv` or `a.frag.glsl` is earlier output. `names` are
/// those of all files that are named like shaders.
fn is_output(path: &Path, names: &HashSet<&OsStr>, outputs: &mut KnownOutputs) -> bool {
    let extension = path.extension().unwrap_or_default();
    match Target::ALL.iter().find(|target| extension == target.extension()) {
        Some(target) if target.is_glsl() => {
            let is_from_build = path.canonicalize().is_ok_and(|real| outputs.contains(&real));
            is_from_build || is_from_translate(path, names)
        }
        Some(_) => true,
        // These are a reflection and a depfile.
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
