//! Writing results, so that none is left half-written and none replaces an input or another result.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use file_id::FileId;
use hashbrown::HashMap;

use super::failure::{Failure, Result};
use super::is_standard_stream;

/// What `chamfer translate --out-dir` calls the reflection.
pub const REFLECTION: &str = "reflection.json";

/// Linux gives up on a chain of links at this length.
const MOST_LINKS: usize = 40;

/// A file to write.
pub struct OutputFile<'a> {
    pub path: PathBuf,
    pub bytes: Cow<'a, [u8]>,
}

impl OutputFile<'_> {
    pub fn text(path: PathBuf, text: String) -> Self {
        Self { path, bytes: text.into_bytes().into() }
    }
}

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
    /// Whether it appends to the file, which several outputs may do.
    is_appended: bool,
}

/// What a path that is to be written leads to.
enum Destination {
    /// A file to create or replace, by its real path.
    File(PathBuf),
    Stream(Stream),
}

enum Stream {
    StandardOutput,
    StandardError,
    /// A device, a pipe, or another descriptor that the caller has opened.
    Other,
}

impl Guard {
    /// Notes `path` as an input.
    pub fn protect(&mut self, path: &Path) {
        if let Some(id) = regular_file_id(path, "/dev/stdin") {
            self.inputs.entry(id).or_insert_with(|| path.into());
        }
    }

    /// Fails if the file at `path` is an input.
    pub fn check_is_no_input(&self, path: &Path) -> Result {
        let Some(id) = regular_file_id(path, "/dev/stdout") else { return Ok(()) };
        let Some(input) = self.inputs.get(&id) else { return Ok(()) };
        let output = path.display();
        let input = input.display();
        Err(Failure::call(format!("writing {output} would overwrite the input {input}")))
    }

    /// Writes files so that each is either as it was or complete. None is replaced until all are on
    /// disk.
    pub fn write_all(&mut self, files: &[OutputFile<'_>]) -> Result {
        let mut staged = Vec::new();
        let mut streamed = Vec::new();
        for file in files {
            let fail = |error| Failure::cannot("write", &file.path, &error);
            let destination = Destination::of(&file.path).map_err(fail)?;
            self.claim(&file.path, &destination)?;
            match destination {
                Destination::File(real_path) => {
                    let temporary = stage(&real_path, &file.bytes).map_err(fail)?;
                    staged.push((temporary, real_path));
                }
                Destination::Stream(stream) => streamed.push((stream, file)),
            }
        }
        for (stream, file) in streamed {
            stream.write(file).map_err(|error| Failure::cannot("write", &file.path, &error))?;
        }
        for (temporary, real_path) in staged {
            let renamed = temporary.persist(&real_path);
            renamed.map_err(|failure| Failure::cannot("write", &real_path, &failure.error))?;
        }
        Ok(())
    }

    /// Notes `path` as an output. Fails if it is an input, or an output already.
    fn claim(&mut self, path: &Path, destination: &Destination) -> Result {
        self.check_is_no_input(path)?;
        let is_appended = matches!(destination, Destination::Stream(_));
        if let Some(id) = regular_file_id(path, "/dev/stdout") {
            self.claim_as(Identity::Id(id), path, is_appended)?;
        }
        // Replacing a file gives it another id, so its path counts too.
        if let Destination::File(real_path) = destination {
            self.claim_as(Identity::Path(real_path.clone()), path, is_appended)?;
        }
        Ok(())
    }

    fn claim_as(&mut self, identity: Identity, path: &Path, is_appended: bool) -> Result {
        match self.outputs.insert(identity, Claim { path: path.into(), is_appended }) {
            Some(earlier) if !(earlier.is_appended && is_appended) => {
                let names = format!("{} and {}", earlier.path.display(), path.display());
                Err(Failure::call(format!("two outputs would go to one file: {names}")))
            }
            _ => Ok(()),
        }
    }
}

impl Destination {
    /// Follows links one by one, since `/dev/stdout` leads by way of a descriptor to a file that
    /// must not be replaced.
    fn of(path: &Path) -> io::Result<Self> {
        if is_standard_stream(path) {
            return Ok(Self::Stream(Stream::StandardOutput));
        }
        let mut path = std::path::absolute(path)?;
        for _ in 0..MOST_LINKS {
            let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
                return Err(ErrorKind::IsADirectory.into());
            };
            let folder = folder.canonicalize()?;
            if let Some(stream) = Stream::of_descriptor(&folder, name) {
                return Ok(Self::Stream(stream));
            }
            let names_folder = path.as_os_str().as_encoded_bytes().ends_with(b"/");
            match path.symlink_metadata() {
                Ok(metadata) if metadata.is_symlink() => path = folder.join(path.read_link()?),
                Ok(metadata) if !metadata.is_file() => return Ok(Self::Stream(Stream::Other)),
                Err(error) if names_folder => return Err(error),
                _ => return Ok(Self::File(folder.join(name))),
            }
        }
        Err(io::Error::other("too many levels of links"))
    }
}

impl Stream {
    /// The stream called `name`, if the real path `folder` lists the descriptors of a process.
    fn of_descriptor(folder: &Path, name: &OsStr) -> Option<Self> {
        let is_own = if folder == Path::new("/dev/fd") {
            true
        } else if folder.starts_with("/proc") && folder.ends_with("fd") {
            folder.starts_with(format!("/proc/{}", std::process::id()))
        } else {
            return None;
        };
        Some(match name.to_str() {
            Some("1") if is_own => Self::StandardOutput,
            Some("2") if is_own => Self::StandardError,
            _ => Self::Other,
        })
    }

    fn write(self, file: &OutputFile<'_>) -> io::Result<()> {
        match self {
            Self::StandardOutput => write_standard_output(&file.bytes),
            Self::StandardError => io::stderr().write_all(&file.bytes),
            Self::Other => File::options().append(true).open(&file.path)?.write_all(&file.bytes),
        }
    }
}

/// The real path of the file that writing to `path` would create or replace.
pub fn real_destination(path: &Path) -> Option<PathBuf> {
    match Destination::of(path) {
        Ok(Destination::File(real_path)) => Some(real_path),
        _ => None,
    }
}

/// `a.vert` and `spv` make `a.vert.spv`.
pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(".");
    name.push(suffix);
    name.into()
}

/// Writes to standard output.
pub fn print(bytes: &[u8]) -> Result {
    write_standard_output(bytes)
        .map_err(|error| Failure::cannot("write", "standard output".as_ref(), &error))
}

/// A reader that closes the pipe early is not a failure.
fn write_standard_output(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// Only a regular file has contents to lose. `-` stands for `stream`, which may be redirected to
/// one.
fn regular_file_id(path: &Path, stream: &str) -> Option<FileId> {
    let path = if is_standard_stream(path) { Path::new(stream) } else { path };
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
