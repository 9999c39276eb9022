//! Paths as the index holds them: from the folder of sources on, so that it does not depend on where that lies.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use crate::cli::{Failure, Result};

/// The folder of sources.
pub struct Root<'a> {
    pub folder: &'a Path,
    pub real: PathBuf,
    current: PathBuf,
}

impl<'a> Root<'a> {
    pub fn new(folder: &'a Path) -> Result<Self> {
        let real = |path: &Path| path.canonicalize().map_err(|error| Failure::cannot("read", path, &error));
        Ok(Self { folder, real: real(folder)?, current: real(".".as_ref())? })
    }

    /// The way from the folder to `path`, with `/` on every system.
    pub fn relative(&self, path: &Path) -> String {
        let way = path.strip_prefix(self.folder).map(Path::to_owned).unwrap_or_else(|_| {
            let path = self.current.join(path);
            let down = |(up, ancestor)| Some(Path::new(&"../".repeat(up)).join(path.strip_prefix(ancestor).ok()?));
            self.real.ancestors().enumerate().find_map(down).unwrap_or_else(|| path.clone())
        });
        way.to_string_lossy().replace(MAIN_SEPARATOR, "/")
    }
}
