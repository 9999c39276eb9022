//! A build from a Cargo build script.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::store::in_the_way;
use super::{Dependencies, JobDiagnostics, Request, heading, index, rust_module};
use crate::files::failure::{Failure, Result};
use crate::files::reading::read_regular;
use crate::files::writing::{Guard, OutputFile, print, with_suffix};
use crate::settings::Settings;

/// Translates a folder of shaders from a `build.rs`, as `chamfer build` does, and makes a Rust
/// module of the result. It needs only the feature `build`, and `naga` for that crate's targets.
///
/// ```no_run
/// // build.rs
/// chamfer::BuildScript::new("shaders").options(["--target=spirv"]).run();
/// ```
///
/// `include!(concat!(env!("OUT_DIR"), "/shaders.rs"))` then gives a module for each program, with
/// its code and its bindings as constants. The file is named after the folder.
#[derive(Clone, Debug)]
#[must_use = "nothing is built until `run`"]
pub struct BuildScript {
    folder: PathBuf,
    words: Vec<OsString>,
}

impl BuildScript {
    /// Builds the shaders under `folder`, or the programs that a `chamfer.toml` in it names.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), words: Vec::new() }
    }

    /// Adds options, in the words of the command: `--target=wgsl`, `-DLIGHTS=4`.
    pub fn options(mut self, words: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.words.extend(words.into_iter().map(Into::into));
        self
    }

    /// Builds, and gives Cargo the diagnostics and the files to watch. After an error, Cargo fails
    /// the build.
    pub fn run(self) {
        let mut dependencies = Dependencies::default();
        dependencies.folders.insert(self.folder.clone());
        if let Err(failure) = self.build(&mut dependencies) {
            instruct_cargo("error", &failure.to_string());
        }
        for path in dependencies.paths() {
            // Cargo considers a missing path to have changed every time.
            if path.exists() {
                instruct_cargo("rerun-if-changed", watchable_name(&path));
            }
        }
    }

    fn build(&self, dependencies: &mut Dependencies) -> Result {
        let Some(out_dir) = std::env::var_os("OUT_DIR") else {
            return Err(Failure::call("`OUT_DIR` is not set, so this is not a build script"));
        };
        let name = self.folder.file_name().unwrap_or("shaders".as_ref());
        let request = Request {
            folder: &self.folder,
            out: &Path::new(&out_dir).join(name),
            settings: &Settings::from_words(&self.words)?,
            reflects: true,
            threads: std::env::var("NUM_JOBS").ok().and_then(|jobs| jobs.parse().ok()),
            guard: &Guard::default(),
        };
        request.run(dependencies, &mut |_, diagnostics| {
            if let Some(diagnostics) = diagnostics {
                show(&diagnostics);
            }
        })?;
        let entries: Vec<_> = index::Reader::open(&request.index()).collect();
        write_module(with_suffix(request.out, "rs"), rust_module::text(request.out, &entries)?)
    }
}

fn show(JobDiagnostics { report, job, .. }: &JobDiagnostics) {
    let severity = if report.has_errors() { "error" } else { "warning" };
    let heading = job.as_deref().map(heading).unwrap_or_default();
    instruct_cargo(severity, &format!("{heading}{report}"));
}

fn write_module(path: PathBuf, text: String) -> Result {
    let is_own =
        read_regular(&path).is_ok_and(|old| old.starts_with(rust_module::HEADER.as_bytes()));
    if !is_own && path.symlink_metadata().is_ok() {
        return Err(in_the_way(&path));
    }
    Guard::default().write_all(&[OutputFile::text(path, text)])
}

/// A path that does not fit on one line of text is watched by way of its folder.
fn watchable_name(path: &Path) -> &str {
    let mut names = path.ancestors().filter_map(Path::to_str);
    names.find(|name| !name.is_empty() && !name.contains(char::is_control)).unwrap_or(".")
}

/// Each line is an instruction of its own, so that no text of a shader can pass for another.
fn instruct_cargo(instruction: &str, text: &str) {
    for line in text.trim_end().lines() {
        let _ = print(format!("cargo::{instruction}={line}\n").as_bytes());
    }
}
