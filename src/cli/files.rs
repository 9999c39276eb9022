//! Reading files, and writing to the standard streams.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use super::{Failure, Result};
use crate::diagnostic::plain_text;

/// The name that stands for standard input or output.
pub const STANDARD_STREAM: &str = "-";

/// What `chamfer translate --out-dir` calls the reflection.
pub const REFLECTION: &str = "reflection.json";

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

/// The text of a file. Bytes that are not UTF-8 are harmless in a comment, and the front end
/// refuses them elsewhere.
pub fn read_text(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    if path == Path::new(STANDARD_STREAM) {
        io::stdin().read_to_end(&mut bytes)?;
    } else {
        bytes = std::fs::read(path)?;
    }
    Ok(String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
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

/// Writes to standard output.
pub fn print(bytes: impl AsRef<[u8]>) -> Result {
    write_standard_output(bytes.as_ref())
        .map_err(|error| Failure::cannot("write", "standard output".as_ref(), &error))
}

/// A reader that has seen enough is no failure.
pub fn write_standard_output(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// Writes to standard error. If that fails, there is nowhere to say so.
pub fn show(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}
