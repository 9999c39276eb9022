//! `chamfer rewrite`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::cli::inputs::Inputs;
use crate::cli::options::SharedOptions;
use crate::cli::reporting::Reporting;
use crate::files::failure::{Failure, Result};
use crate::files::reading::{Input, sources};
use crate::files::writing::{Guard, OutputFile, print};
use crate::rewrite::{Rewriter, RewrittenFile, TextEdit};

#[derive(clap::Args)]
#[command(mut_arg("files", |files| {
    files.help("The shaders, and the included files that may change too")
}))]
pub struct Rewrite {
    #[command(flatten)]
    inputs: Inputs,
    /// Print the changes as a unified diff
    #[arg(long, group = "destination")]
    diff: bool,
    /// Change the files
    #[arg(long, group = "destination")]
    in_place: bool,
    /// Read each shader with these macros, such as `FOG,LIGHTS=2`. Repeat it to cover several
    /// branches of `#if`
    #[arg(long, value_name = "MACROS")]
    defines: Vec<String>,
    #[command(flatten)]
    options: SharedOptions,
}

impl Rewrite {
    #[inline(never)]
    pub fn run(self, reporting: &Reporting, mut guard: Guard) -> Result {
        let options = self.options.resolve()?.options;
        let (mut shaders, includes) = self.inputs.read_shaders_among_others(&options)?;
        let mut named = HashSet::new();
        shaders.retain(|it| it.path.canonicalize().map_or(true, |path| named.insert(path)));
        if !self.diff && !self.in_place && shaders.len() + includes.len() > 1 {
            return Err(Failure::call("several files need `--diff` or `--in-place`"));
        }
        if self.in_place && shaders.iter().any(|shader| !shader.path.is_file()) {
            return Err(Failure::call("`--in-place` changes only regular files"));
        }
        for path in includes {
            named.insert(
                path.canonicalize().map_err(|error| Failure::cannot("read", &path, &error))?,
            );
        }
        let is_named =
            move |name: &str| Path::new(name).canonicalize().is_ok_and(|it| named.contains(&it));
        let mut rewriter = Rewriter::new(options)
            .map_err(|it| Failure::Call(it.into()))?
            .editing_includes(is_named);
        for set in &self.defines {
            rewriter = rewriter.with_defines(macros(set));
        }

        let rewritten = rewriter.rewrite(&sources(&shaders));
        let mut outputs = Vec::new();
        for file in &rewritten.files {
            let shader = shaders.iter().find(|shader| shader.name == file.name);
            let path =
                shader.map_or_else(|| PathBuf::from(&file.name), |shader| shader.path.clone());
            let old = old_bytes(&path, shader)?;
            if self.diff {
                print(diff(&old, file).as_bytes())?;
            } else if !self.in_place {
                print(&edited(&old, file, &path)?)?;
            } else if !file.edits.is_empty() {
                outputs.push(OutputFile { bytes: edited(&old, file, &path)?.into(), path });
            }
        }
        guard.write_all(&outputs)?;
        if rewritten.report.has_errors() {
            return Err(Failure::Rejected(rewritten.report));
        }
        reporting.show(&rewritten.report);
        Ok(())
    }
}

/// The macros in `A,B=2`.
fn macros(set: &str) -> Vec<(String, String)> {
    let macros = set.split(',').filter(|it| !it.is_empty());
    let pairs = macros.map(|it| it.split_once('=').unwrap_or((it, "1")));
    pairs.map(|(name, value)| (name.into(), value.into())).collect()
}

/// The bytes of a file, which its text has only if they are UTF-8. A stream cannot be read again.
fn old_bytes(path: &Path, shader: Option<&Input>) -> Result<Vec<u8>> {
    match shader.filter(|_| !path.is_file()) {
        Some(shader) => Ok(shader.text.clone().into_bytes()),
        None => std::fs::read(path).map_err(|error| Failure::cannot("read", path, &error)),
    }
}

fn diff(old: &[u8], file: &RewrittenFile) -> String {
    let old = String::from_utf8_lossy(old);
    let name = crate::diagnostic::printable(&file.name);
    similar::TextDiff::from_lines(&*old, &file.text).unified_diff().header(&name, &name).to_string()
}

/// `old` after the edits of `file`. Their offsets count each run of bytes that is not UTF-8 as the
/// one character that replaces it.
fn edited(old: &[u8], file: &RewrittenFile, path: &Path) -> Result<Vec<u8>> {
    let mut offsets = Vec::with_capacity(old.len() + 1);
    let mut start = 0;
    for chunk in old.utf8_chunks() {
        offsets.extend(start..start + chunk.valid().len());
        start += chunk.valid().len();
        if !chunk.invalid().is_empty() {
            offsets.extend([start; char::REPLACEMENT_CHARACTER.len_utf8()]);
            start += chunk.invalid().len();
        }
    }
    offsets.push(start);
    let mut bytes = Vec::new();
    let mut copied = 0;
    for TextEdit { range, text } in file.edits.iter().filter(|it| it.range.end < offsets.len()) {
        bytes.extend_from_slice(&old[copied..offsets[range.start]]);
        bytes.extend_from_slice(text.as_bytes());
        copied = offsets[range.end];
    }
    bytes.extend_from_slice(&old[copied..]);
    if String::from_utf8_lossy(&bytes) != file.text {
        return Err(Failure::call(format!("{} has changed since it was read", path.display())));
    }
    Ok(bytes)
}
