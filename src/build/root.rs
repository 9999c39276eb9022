//! Paths as the index holds them: relative to the folder of sources, so that the index does not
//! depend on where that folder is.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use crate::files::failure::{Failure, Result};

/// The folder of sources.
pub struct Root<'a> {
    pub folder: &'a Path,
    real_folder: PathBuf,
    current_folder: PathBuf,
}

impl<'a> Root<'a> {
    pub fn new(folder: &'a Path) -> Result<Self> {
        let real = |path: &Path| {
            path.canonicalize().map_err(|error| Failure::cannot("read", path, &error))
        };
        Ok(Self { folder, real_folder: real(folder)?, current_folder: real(".".as_ref())? })
    }

    /// The way from the folder to `path`, as a [`portable_name`].
    pub fn relative(&self, path: &Path) -> String {
        if let Ok(inside) = path.strip_prefix(self.folder) {
            return portable_name(inside);
        }
        let absolute = self.current_folder.join(path);
        for (levels_up, ancestor) in self.real_folder.ancestors().enumerate() {
            if let Ok(down) = absolute.strip_prefix(ancestor) {
                return portable_name(&Path::new(&"../".repeat(levels_up)).join(down));
            }
        }
        portable_name(&absolute)
    }
}

/// `path` with `/` on every system, and with the likes of `%E9` for each byte that is not UTF-8.
pub fn portable_name(path: &Path) -> String {
    let mut name = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        name += chunk.valid();
        for byte in chunk.invalid() {
            name += &format!("%{byte:02X}");
        }
    }
    name.replace(MAIN_SEPARATOR, "/")
}
