//! A build from a Cargo build script.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{Dependencies, JobDiagnostics, Language, Request, heading};
use crate::files::failure::{Failure, Result};
use crate::files::writing::{Guard, print, with_suffix};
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
/// its code and its bindings as constants, and a struct for each block. The file is named after the
/// folder.
#[derive(Clone, Debug)]
#[must_use = "nothing is built until `run`"]
pub struct BuildScript {
    folder: PathBuf,
    words: Vec<OsString>,
    derives_bytemuck: bool,
    writes_c_header: bool,
}

impl BuildScript {
    /// Builds the shaders under `folder`, or the programs that a `chamfer.toml` in it names.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            words: Vec::new(),
            derives_bytemuck: false,
            writes_c_header: false,
        }
    }

    /// Adds options, in the words of the command: `--target=wgsl`, `-DLIGHTS=4`.
    pub fn options(mut self, words: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.words.extend(words.into_iter().map(Into::into));
        self
    }

    /// Derives `Pod` and `Zeroable` for the structs of the blocks. Your crate then needs
    /// `bytemuck`, with the features `derive` and `min_const_generics`.
    pub fn bytemuck(mut self) -> Self {
        self.derives_bytemuck = true;
        self
    }

    /// Writes the same declarations as a C header too, such as `shaders.h` in `OUT_DIR`.
    pub fn c_header(mut self) -> Self {
        self.writes_c_header = true;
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
        let [module, header] = ["rs", "h"].map(|suffix| with_suffix(request.out, suffix));
        let mut wanted =
            vec![(&*module, Language::Rust { derives_bytemuck: self.derives_bytemuck })];
        if self.writes_c_header {
            wanted.push((&header, Language::C));
        }
        Guard::default().write_all(&request.host_files(&wanted, dependencies)?)
    }
}

fn show(JobDiagnostics { report, job, .. }: &JobDiagnostics) {
    let severity = if report.has_errors() { "error" } else { "warning" };
    let heading = job.as_deref().map(heading).unwrap_or_default();
    instruct_cargo(severity, &format!("{heading}{report}"));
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
