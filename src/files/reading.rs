//! Reading shaders and files of settings.

use std::io;
use std::path::{Path, PathBuf};

use super::failure::{Failure, Result};
use super::{is_standard_stream, read_text};
use crate::diagnostic::plain_text;
use crate::{Source, Stage};

/// A shader that has been read.
pub struct Input {
    pub path: PathBuf,
    pub stage: Stage,
    /// What diagnostics call it.
    pub name: String,
    pub text: String,
}

impl Input {
    pub fn read(path: &Path, stage: Stage) -> Result<Self> {
        let name =
            if is_standard_stream(path) { "stdin".into() } else { path.display().to_string() };
        let text = read_text(path).map_err(|error| Failure::cannot("read", path, &error))?;
        Ok(Self { path: path.into(), stage, name, text })
    }

    pub fn source(&self) -> Source<'_> {
        Source::new(self.stage, &self.text).named(&self.name)
    }
}

pub fn sources(inputs: &[Input]) -> Vec<Source<'_>> {
    inputs.iter().map(Input::source).collect()
}

/// The stage that `a.frag` or `a.frag.glsl` names.
pub fn stage_of(path: &Path) -> Option<Stage> {
    stage_of_extension(path).or_else(|| stage_of_extension(path.file_stem()?.as_ref()))
}

/// The stage that `a.frag` or `A.FRAG` names.
pub fn stage_of_extension(path: &Path) -> Option<Stage> {
    Stage::from_suffix(&path.extension()?.to_str()?.to_ascii_lowercase())
}

/// Fails unless `path` leads to a regular file. A build reads nothing else, since a pipe or a
/// device may never end.
pub fn require_regular(path: &Path) -> io::Result<()> {
    if path.metadata()?.is_file() {
        Ok(())
    } else {
        Err(io::Error::other("it is not a regular file"))
    }
}

pub fn read_regular(path: &Path) -> io::Result<Vec<u8>> {
    require_regular(path)?;
    std::fs::read(path)
}

/// The text of a manifest or a response file, without a byte order mark and with plain line ends.
pub fn read_plain_text(path: &Path) -> Result<String> {
    let text = read_text(path).map_err(|error| Failure::cannot("read", path, &error))?;
    plain_text(&path.to_string_lossy(), &text).map_err(Failure::Call)
}
