//! The files that options name: those of limits, rules and profiles.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use crate::Report;
use crate::cli::{Failure, Result, files};

/// What has been read, for a depfile to list and a build to compare. A file that could not be read
/// has no text.
#[derive(Default)]
pub struct OptionFiles {
    texts: BTreeMap<PathBuf, String>,
    is_for_build: bool,
}

impl OptionFiles {
    /// It reads only regular files, since a build reads them again for each target and each run.
    pub fn for_build() -> Self {
        Self { is_for_build: true, ..Self::default() }
    }

    pub fn try_read(&mut self, path: &Path) -> io::Result<String> {
        let allowed = if self.is_for_build { files::require_regular(path) } else { Ok(()) };
        let text = allowed.and_then(|()| files::read_text(path));
        self.texts.insert(path.into(), text.as_ref().cloned().unwrap_or_default());
        text
    }

    /// Gives the name and the text of the file at `path` to `parse`.
    pub fn parse<T>(
        &mut self,
        path: &Path,
        parse: impl FnOnce(&str, &str, &mut Self) -> std::result::Result<T, Report>,
    ) -> Result<T> {
        let text = self.try_read(path).map_err(|error| Failure::cannot("read", path, &error))?;
        parse(&path.to_string_lossy(), &text, self).map_err(Failure::Call)
    }

    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.texts.keys().cloned()
    }

    pub fn texts(&self) -> impl Iterator<Item = &String> {
        self.texts.values()
    }
}
