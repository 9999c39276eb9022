//! `#include` from the file system.

use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use hashbrown::HashMap;

use super::read_text;
use crate::{Included, Includer};

/// Finds `#include "name"` beside the including file and then in the search folders, and
/// `#include <name>` only in those. A source's [name](crate::Source::named) is taken as its path.
///
/// A name such as `/lib/a.glsl` has each search folder as its root, and `..` does not lead above
/// that. If none has the file, the name is an absolute path.
///
/// ```
/// use std::sync::Arc;
///
/// use chamfer::{FileIncluder, Options, Source, Stage, Translator};
///
/// # let folder = tempfile::tempdir()?;
/// # let library = folder.path().join("library");
/// # std::fs::create_dir(&library)?;
/// # std::fs::write(folder.path().join("secret.glsl"), "")?;
/// std::fs::write(library.join("scale.glsl"), "#define SCALE 2.0")?;
/// let includer = FileIncluder::for_untrusted_shaders([library]);
/// let options = Options { includer: Some(Arc::new(includer)), ..Options::default() };
/// let mut translator = Translator::new(options)?;
///
/// let text = "#version 450\n#include <scale.glsl>\nvoid main() { gl_PointSize = SCALE; }";
/// translator.check(&[Source::new(Stage::Vertex, text)])?;
///
/// let text = "#version 450\n#include <../secret.glsl>\nvoid main() {}";
/// assert!(translator.check(&[Source::new(Stage::Vertex, text)]).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct FileIncluder {
    folders: Vec<PathBuf>,
    /// Whether nothing outside `folders` may be read.
    is_confined: bool,
    /// The name under which each real file was first found, so that `#pragma once` recognises it by
    /// any path.
    names: Mutex<HashMap<PathBuf, String>>,
}

/// A file that a shader may include.
#[derive(Clone)]
pub(super) struct FoundFile {
    real_path: PathBuf,
    /// Its text, or why it cannot be read.
    pub text: Result<String, String>,
}

impl FileIncluder {
    /// An includer that searches `folders`, and lets a shader name any file.
    pub fn for_trusted_shaders(folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self::new(folders.into_iter().map(Into::into).collect(), false)
    }

    /// An includer that reads nothing outside `folders`, whether by `..`, a link or an absolute
    /// path.
    pub fn for_untrusted_shaders(folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self::new(folders.into_iter().map(Into::into).collect(), true)
    }

    pub(super) fn new(folders: Vec<PathBuf>, is_confined: bool) -> Self {
        Self { folders, is_confined, names: Mutex::default() }
    }

    /// The file at `path`, if there is one that a shader may read.
    pub(super) fn read(&self, path: &Path) -> Option<FoundFile> {
        let real_path = path.canonicalize().ok()?;
        if !real_path.is_file() || (self.is_confined && !self.is_in_a_folder(&real_path)) {
            return None;
        }
        let text = read_text(&real_path).map_err(|error| error.to_string());
        Some(FoundFile { real_path, text })
    }

    /// Calls `read` on each path that an `#include` may mean, until one has a file.
    pub(super) fn search(
        &self,
        name: &str,
        is_quoted: bool,
        from: &str,
        read: &mut dyn FnMut(&Path) -> Option<FoundFile>,
    ) -> Result<Included, String> {
        let own_folder = if is_quoted { Path::new(from).parent() } else { None };
        let rooted = below_root(name);
        let in_roots = self.folders.iter().filter_map(|root| Some(root.join(rooted.as_ref()?)));
        let folders = own_folder.into_iter().chain(self.folders.iter().map(PathBuf::as_path));
        for path in in_roots.chain(folders.map(|folder| folder.join(name))) {
            if let Some(file) = read(&path) {
                let mut names = self.names();
                let name =
                    names.entry(file.real_path).or_insert_with(|| path.display().to_string());
                return Ok(Included { name: name.clone(), text: file.text? });
            }
        }
        if name.starts_with('/') {
            Err("there is no such file with an `-I` folder as the root".into())
        } else if own_folder.is_some() && !self.is_confined {
            Err("there is no such file beside this one or in an `-I` folder".into())
        } else {
            Err("there is no such file in an `-I` folder".into())
        }
    }

    pub(super) fn names(&self) -> MutexGuard<'_, HashMap<PathBuf, String>> {
        self.names.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_in_a_folder(&self, real_path: &Path) -> bool {
        self.folders
            .iter()
            .any(|folder| folder.canonicalize().is_ok_and(|folder| real_path.starts_with(folder)))
    }
}

/// The way from the root to a `name` that starts with `/`, unless it would leave the root.
fn below_root(name: &str) -> Option<PathBuf> {
    let mut path = PathBuf::new();
    for component in Path::new(name.strip_prefix('/')?.trim_start_matches('/')).components() {
        match component {
            // On Windows, pushing the likes of `C:` would replace the path.
            Component::Normal(part) if !part.as_encoded_bytes().contains(&b':') => path.push(part),
            Component::CurDir => {}
            Component::ParentDir => path.pop().then_some(())?,
            _ => return None,
        }
    }
    Some(path)
}

/// The clone searches the same folders, and has found nothing yet.
impl Clone for FileIncluder {
    fn clone(&self) -> Self {
        Self::new(self.folders.clone(), self.is_confined)
    }
}

impl Includer for FileIncluder {
    fn include(&self, name: &str, is_quoted: bool, from: &str) -> Result<Included, String> {
        self.search(name, is_quoted, from, &mut |path| self.read(path))
    }
}
