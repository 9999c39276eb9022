//! Reading sources and writing results.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use super::{Failure, Result};
use crate::diagnostic::plain_text;

/// The name that stands for standard input or output.
pub const STANDARD_STREAM: &str = "-";

/// The text of a file. Bytes that are not UTF-8 are harmless in a comment, and the front end refuses them elsewhere.
pub fn read_text(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    if path == Path::new(STANDARD_STREAM) {
        io::stdin().read_to_end(&mut bytes)?;
    } else {
        bytes = std::fs::read(path)?;
    }
    Ok(String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}

/// The text of a file that is no shader, as if it had been saved in the plainest way.
pub fn read_settings(path: &Path) -> Result<String> {
    let text = read_text(path).map_err(|error| Failure::cannot("read", path, &error))?;
    plain_text(&path.to_string_lossy(), &text).map_err(Failure::Call)
}

/// `a.vert` and `spv` make `a.vert.spv`.
pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    OsString::from_iter([path.as_os_str(), ".".as_ref(), suffix.as_ref()]).into()
}

/// Writes to standard output. A reader that has seen enough is no failure.
pub fn print(bytes: impl AsRef<[u8]>) -> Result {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::cannot("write", "standard output".as_ref(), &error))
        }
        _ => Ok(()),
    }
}

/// Writes to standard error. If that fails, there is nowhere to say so.
pub fn show(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}

/// Writes files so that each is either as it was or complete. None is replaced until all are on disk.
pub fn write_all(files: &[(PathBuf, impl AsRef<[u8]>)]) -> Result {
    let mut staged = Vec::new();
    for (path, bytes) in files {
        let fail = |error| Failure::cannot("write", path, &error);
        if path == Path::new(STANDARD_STREAM) {
            print(bytes)?;
        } else if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            // A device or a pipe must not be replaced.
            std::fs::write(path, bytes).map_err(fail)?;
        } else {
            // Nor must a link: the file behind it is.
            let path = path.canonicalize().unwrap_or_else(|_| path.clone());
            staged.push((stage(&path, bytes.as_ref()).map_err(fail)?, path));
        }
    }
    staged
        .into_iter()
        .try_for_each(|(file, path)| file.persist(&path).map_err(|it| Failure::cannot("write", &path, &it.error)))
}

/// A temporary file beside `path`, with the permissions of any new file.
fn stage(path: &Path, bytes: &[u8]) -> io::Result<tempfile::TempPath> {
    let folder = path.parent().unwrap_or(path);
    let mut file =
        tempfile::Builder::new().prefix(".chamfer").make_in(folder, |path| std::fs::File::create_new(path))?;
    file.write_all(bytes)?;
    Ok(file.into_temp_path())
}
