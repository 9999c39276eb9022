//! Paths as the index holds them: from the folder of sources on, so that it does not depend on
//! where that lies.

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
        let real = |path: &Path| {
            path.canonicalize().map_err(|error| Failure::cannot("read", path, &error))
        };
        Ok(Self { folder, real: real(folder)?, current: real(".".as_ref())? })
    }

    /// The way from the folder to `path`, as a [`portable_name`].
    pub fn relative(&self, path: &Path) -> String {
        let way = path.strip_prefix(self.folder).map(Path::to_owned).unwrap_or_else(|_| {
            let path = self.current.join(path);
            let down = |(up, ancestor)| {
                Some(Path::new(&"../".repeat(up)).join(path.strip_prefix(ancestor).ok()?))
            };
            self.real.ancestors().enumerate().find_map(down).unwrap_or_else(|| path.clone())
        });
        portable_name(&way)
    }
}

/// `path` with `/` on every system, and with the likes of `%E9` for each byte that is not UTF-8.
pub fn portable_name(path: &Path) -> String {
    let mut name = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        name.push_str(chunk.valid());
        name.extend(chunk.invalid().iter().map(|byte| format!("%{byte:02X}")));
    }
    name.replace(MAIN_SEPARATOR, "/")
}
