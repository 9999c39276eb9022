//! Reading includes and the files of options from the file system.
//!
//! The rest of this module is what the command and the folder build share: reading shaders, noting
//! what was read, and writing results safely.

#[cfg(feature = "build")]
pub(crate) mod failure;
mod includer;
#[cfg(feature = "build")]
pub(crate) mod reading;
#[cfg(feature = "build")]
pub(crate) mod recording;
#[cfg(feature = "build")]
pub(crate) mod writing;

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use includer::FileIncluder;

use crate::Includer;
use crate::settings::Files;

/// The name that stands for standard input or output.
pub(crate) const STANDARD_STREAM: &str = "-";

/// Gives [`Settings`](crate::settings::Settings) real files, as the command does.
#[derive(Clone, Copy, Debug, Default)]
pub struct FileSystem;

impl Files for FileSystem {
    fn read(&mut self, path: &Path) -> io::Result<String> {
        read_text(path)
    }

    fn includer(&mut self, folders: &[PathBuf], is_untrusted: bool) -> Option<Arc<dyn Includer>> {
        Some(Arc::new(FileIncluder::new(folders.into(), is_untrusted)))
    }
}

fn is_standard_stream(path: &Path) -> bool {
    path == Path::new(STANDARD_STREAM)
}

/// The text of a file. Bytes that are not UTF-8 are harmless in a comment, and the front end
/// rejects them elsewhere.
fn read_text(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    if is_standard_stream(path) {
        io::stdin().read_to_end(&mut bytes)?;
    } else {
        bytes = std::fs::read(path)?;
    }
    match String::from_utf8(bytes) {
        Ok(text) => Ok(text),
        Err(error) => Ok(String::from_utf8_lossy(error.as_bytes()).into_owned()),
    }
}
