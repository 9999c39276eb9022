//! Reading sources and writing results.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use chamfer::tree_util::Rules;

use super::{Failure, Result};

/// The name that stands for standard input or output.
pub const STANDARD_STREAM: &str = "-";

pub fn failure(verb: &str, path: &Path, error: &io::Error) -> Failure {
    Failure::Call(format!("cannot {verb} {}: {error}", path.display()))
}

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

/// The rules in a file.
pub fn read_rules(path: &Path) -> Result<Rules> {
    let text = read_text(path).map_err(|error| failure("read", path, &error))?;
    Rules::parse(&path.to_string_lossy(), &text).map_err(Failure::BrokenFile)
}

/// `words`, with those in `FILE` for each `@FILE`. They are quoted as in a POSIX shell, and are not expanded again.
pub fn expand_response_files(words: impl Iterator<Item = OsString>) -> Result<Vec<OsString>> {
    let mut expanded = Vec::new();
    for word in words {
        let Some(path) = word.to_str().and_then(|it| it.strip_prefix('@')).map(Path::new) else {
            expanded.push(word);
            continue;
        };
        let text = read_text(path).map_err(|error| failure("read", path, &error))?;
        let unclosed = || Failure::Call(format!("a quote in {} is never closed", path.display()));
        expanded
            .extend(shlex::split(&text.replace("\r\n", "\n")).ok_or_else(unclosed)?.into_iter().map(OsString::from));
    }
    Ok(expanded)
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
            Err(failure("write", "standard output".as_ref(), &error))
        }
        _ => Ok(()),
    }
}

/// Writes files so that each is either as it was or complete. None is replaced until all are on disk.
pub fn write_all(files: &[(PathBuf, &[u8])]) -> Result {
    let mut staged = Vec::new();
    for (path, bytes) in files {
        let fail = |error| failure("write", path, &error);
        if path == Path::new(STANDARD_STREAM) {
            print(bytes)?;
        } else if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            // A device or a pipe must not be replaced.
            std::fs::write(path, bytes).map_err(fail)?;
        } else {
            // Nor must a link: the file behind it is.
            let path = path.canonicalize().unwrap_or_else(|_| path.clone());
            staged.push((stage(&path, bytes).map_err(fail)?, path));
        }
    }
    staged.into_iter().try_for_each(|(file, path)| file.persist(&path).map_err(|it| failure("write", &path, &it.error)))
}

/// A temporary file beside `path`, with the permissions of any new file.
fn stage(path: &Path, bytes: &[u8]) -> io::Result<tempfile::TempPath> {
    let folder = path.parent().unwrap_or(path);
    let mut file =
        tempfile::Builder::new().prefix(".chamfer").make_in(folder, |path| std::fs::File::create_new(path))?;
    file.write_all(bytes)?;
    Ok(file.into_temp_path())
}
