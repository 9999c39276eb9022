//! A build from a Cargo build script.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::store::in_the_way;
use super::{Dependencies, News, Request, index, rust_module};
use crate::cli::options::heading;
use crate::cli::{Failure, Guard, Result, files};

/// Translates a folder of shaders from a `build.rs`, as `chamfer build` does, and makes a Rust
/// module of the result.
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

    /// Builds, and tells Cargo the diagnostics and the files to watch. After an error, Cargo fails
    /// the build.
    pub fn run(self) {
        let mut dependencies = Dependencies::default();
        dependencies.folders.insert(self.folder.clone());
        self.build(&mut dependencies).unwrap_or_else(|failure| tell("error", &failure.to_string()));
        // Cargo takes a path with nothing at it to have changed every time.
        for path in dependencies.paths().filter(|path| path.exists()) {
            // A name that no line can hold is watched by way of its folder.
            let mut names = path
                .ancestors()
                .filter_map(Path::to_str)
                .filter(|name| !name.contains(char::is_control));
            tell("rerun-if-changed", names.next().filter(|name| !name.is_empty()).unwrap_or("."));
        }
    }

    fn build(&self, dependencies: &mut Dependencies) -> Result {
        let outside = || Failure::call("`OUT_DIR` is not set, so this is no build script");
        let root = PathBuf::from(std::env::var_os("OUT_DIR").ok_or_else(outside)?);
        let name = Path::new(self.folder.file_name().unwrap_or("shaders".as_ref()));
        let request = Request {
            folder: &self.folder,
            out: &root.join(name),
            words: &self.words,
            reflects: true,
            jobs: std::env::var("NUM_JOBS").ok().and_then(|jobs| jobs.parse().ok()),
            guard: &Guard::default(),
        };
        request.run(dependencies, &mut |_, news| {
            if let Some(News { report, job, .. }) = news {
                let heading = job.as_deref().map(heading).unwrap_or_default();
                tell(
                    if report.has_errors() { "error" } else { "warning" },
                    &format!("{heading}{report}"),
                );
            }
        })?;
        let module =
            rust_module::write(request.out, index::Reader::open(&request.index()).collect())?;
        let path = files::with_suffix(request.out, "rs");
        let is_own = files::read_regular(&path)
            .is_ok_and(|text| text.starts_with(rust_module::HEADER.as_bytes()));
        if !is_own && path.symlink_metadata().is_ok() {
            return Err(in_the_way(&path));
        }
        Guard::default().write_all(&[(path, module)])
    }
}

/// Each line is an instruction of its own, so that no text of a shader can pass for another.
fn tell(instruction: &str, text: &str) {
    text.trim_end()
        .lines()
        .for_each(|line| _ = files::print(format!("cargo::{instruction}={line}\n")));
}
