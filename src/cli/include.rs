//! `#include` from the file system.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use chamfer::{Included, Includer};

use super::files::read_text;

/// Looks beside the including file for `"name"`, and then in the `-I` folders.
pub struct Folders {
    folders: Vec<PathBuf>,
    /// Whether the shader is untrusted, and so may read nothing outside `folders`.
    is_confined: bool,
    /// The name under which each real file was first found, so that `#pragma once` knows it by any path.
    names: Mutex<HashMap<PathBuf, String>>,
}

impl Folders {
    pub fn new(folders: Vec<PathBuf>, is_confined: bool) -> Self {
        Self { folders, is_confined, names: Mutex::default() }
    }

    fn may_read(&self, real: &Path) -> bool {
        let holds = |folder: &PathBuf| folder.canonicalize().is_ok_and(|folder| real.starts_with(folder));
        real.is_file() && (!self.is_confined || self.folders.iter().any(holds))
    }
}

impl Includer for Folders {
    fn include(&self, name: &str, is_quoted: bool, from: &str) -> Result<Included, String> {
        let beside = Path::new(from).parent().filter(|_| is_quoted);
        let candidates = beside.into_iter().chain(self.folders.iter().map(PathBuf::as_path)).map(|it| it.join(name));
        let mut found = candidates.filter_map(|path| Some((path.canonicalize().ok()?, path)));
        let (real, path) = found.find(|(real, _)| self.may_read(real)).ok_or(match beside {
            Some(_) if !self.is_confined => "there is no such file beside this one or in an `-I` folder",
            _ => "there is no such file in an `-I` folder",
        })?;
        let text = read_text(&real).map_err(|error| error.to_string())?;
        let mut names = self.names.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(Included { name: names.entry(real).or_insert_with(|| path.display().to_string()).clone(), text })
    }
}
