//! Writing results, so that none is left half-written and none takes the place of an input or of
//! another result.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use file_id::FileId;

use super::files::{STANDARD_STREAM, write_standard_output};
use super::{Failure, Result};

/// Linux gives up on a chain of links at this length.
const MOST_LINKS: usize = 40;

/// The files that a run has read and written. Each is known by its identity, and so under every
/// spelling and link.
#[derive(Clone, Default)]
pub struct Guard {
    inputs: HashMap<FileId, PathBuf>,
    outputs: HashMap<Identity, Claim>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Identity {
    Id(FileId),
    Path(PathBuf),
}

#[derive(Clone)]
struct Claim {
    path: PathBuf,
    /// Whether it adds to the file, as several may.
    is_appended: bool,
}

/// What a path that is to be written leads to.
enum Destination {
    StandardOutput,
    StandardError,
    /// A device, a pipe, or another descriptor that the caller has opened.
    Stream,
    /// A file to create or replace, by its real path.
    File(PathBuf),
}

impl Guard {
    /// Notes `paths` as inputs.
    pub fn protect(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) {
        for path in paths {
            let path = path.as_ref();
            if let Some(id) = regular_file_id(stream_or(path, "/dev/stdin")) {
                self.inputs.entry(id).or_insert_with(|| path.into());
            }
        }
    }

    /// Fails if the file at `path` is an input.
    pub fn check(&self, path: &Path) -> Result {
        let id = regular_file_id(stream_or(path, "/dev/stdout"));
        match id.and_then(|id| self.inputs.get(&id)) {
            Some(input) => Err(Failure::call(format!(
                "writing {} would overwrite the input {}",
                path.display(),
                input.display()
            ))),
            None => Ok(()),
        }
    }

    /// Writes files so that each is either as it was or complete. None is replaced until all are on
    /// disk.
    pub fn write_all(&mut self, files: &[(PathBuf, impl AsRef<[u8]>)]) -> Result {
        let mut staged = Vec::new();
        let mut streamed = Vec::new();
        for (path, bytes) in files {
            let fail = |error| Failure::cannot("write", path, &error);
            let destination = Destination::of(path).map_err(fail)?;
            self.claim(path, &destination)?;
            match destination {
                Destination::File(real) => {
                    staged.push((stage(&real, bytes.as_ref()).map_err(fail)?, real))
                }
                _ => streamed.push((path, destination, bytes.as_ref())),
            }
        }
        for (path, destination, bytes) in streamed {
            let written = match destination {
                Destination::StandardOutput => write_standard_output(bytes),
                Destination::StandardError => io::stderr().write_all(bytes),
                _ => File::options()
                    .append(true)
                    .open(path)
                    .and_then(|mut file| file.write_all(bytes)),
            };
            written.map_err(|error| Failure::cannot("write", path, &error))?;
        }
        for (file, real) in staged {
            file.persist(&real)
                .map_err(|failure| Failure::cannot("write", &real, &failure.error))?;
        }
        Ok(())
    }

    /// Notes `path` as an output. Fails if it is an input, or an output already.
    fn claim(&mut self, path: &Path, destination: &Destination) -> Result {
        self.check(path)?;
        let mut identities =
            Vec::from_iter(regular_file_id(stream_or(path, "/dev/stdout")).map(Identity::Id));
        // Replacing a file gives it another id, so its path counts too.
        if let Destination::File(real) = destination {
            identities.push(Identity::Path(real.clone()));
        }
        let is_appended = !matches!(destination, Destination::File(_));
        for identity in identities {
            let earlier = self.outputs.insert(identity, Claim { path: path.into(), is_appended });
            if let Some(earlier) = earlier.filter(|earlier| !(earlier.is_appended && is_appended)) {
                let names = format!("{} and {}", earlier.path.display(), path.display());
                return Err(Failure::call(format!("two outputs would go to one file: {names}")));
            }
        }
        Ok(())
    }
}

impl Destination {
    /// Follows links one by one, since `/dev/stdout` leads by way of a descriptor to a file that
    /// must not be replaced.
    fn of(path: &Path) -> io::Result<Self> {
        if path == Path::new(STANDARD_STREAM) {
            return Ok(Self::StandardOutput);
        }
        let own_process = Path::new("/proc").join(std::process::id().to_string());
        let mut path = std::path::absolute(path)?;
        for _ in 0..MOST_LINKS {
            let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
                return Err(io::ErrorKind::IsADirectory.into());
            };
            let folder = folder.canonicalize()?;
            if folder.ends_with("fd")
                && (folder.starts_with("/proc") || folder == Path::new("/dev/fd"))
            {
                let is_own = folder.starts_with(&own_process) || folder.starts_with("/dev");
                return Ok(match name.to_str() {
                    Some("1") if is_own => Self::StandardOutput,
                    Some("2") if is_own => Self::StandardError,
                    _ => Self::Stream,
                });
            }
            let names_folder = path.as_os_str().as_encoded_bytes().ends_with(b"/");
            match path.symlink_metadata() {
                Ok(metadata) if metadata.is_symlink() => path = folder.join(path.read_link()?),
                Ok(metadata) if !metadata.is_file() => return Ok(Self::Stream),
                Err(error) if names_folder => return Err(error),
                _ => return Ok(Self::File(folder.join(name))),
            }
        }
        Err(io::Error::other("too many levels of links"))
    }
}

/// The real path of the file that writing to `path` would create or replace.
pub fn real_destination(path: &Path) -> Option<PathBuf> {
    match Destination::of(path) {
        Ok(Destination::File(real)) => Some(real),
        _ => None,
    }
}

/// `path`, or `stream` in place of `-`.
fn stream_or<'a>(path: &'a Path, stream: &'a str) -> &'a Path {
    if path == Path::new(STANDARD_STREAM) { Path::new(stream) } else { path }
}

/// Only a regular file has contents to lose.
fn regular_file_id(path: &Path) -> Option<FileId> {
    if path.is_file() { file_id::get_file_id(path).ok() } else { None }
}

/// A temporary file beside `path`, with the permissions of the file there, or else of any new file.
fn stage(path: &Path, bytes: &[u8]) -> io::Result<tempfile::TempPath> {
    let folder = path.parent().unwrap_or(path);
    let mut file = tempfile::Builder::new()
        .prefix(".chamfer")
        .make_in(folder, |path| File::create_new(path))?;
    if let Ok(replaced) = fs::metadata(path) {
        file.as_file().set_permissions(replaced.permissions())?;
    }
    file.write_all(bytes)?;
    Ok(file.into_temp_path())
}
