//! The files of a program, and their stages.

use std::path::{Path, PathBuf};

use crate::Source;
use crate::cli::files::{self, STANDARD_STREAM};
use crate::cli::{Failure, Result};
use crate::dialect::Stage;

#[derive(clap::Args)]
pub struct Inputs {
    /// One shader, or the stages of one program. `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The stage of a lone file, or of one whose name does not tell: `vert`, `tesc`, `tese`,
    /// `geom`, `frag` or `comp`
    #[arg(long, value_parser = stage)]
    stage: Option<Stage>,
}

/// A file that has been read.
pub struct Input {
    pub path: PathBuf,
    pub stage: Stage,
    name: String,
    text: String,
}

impl Input {
    pub fn read(path: &Path, stage: Stage) -> Result<Self> {
        let name = if path == Path::new(STANDARD_STREAM) {
            "stdin".into()
        } else {
            path.display().to_string()
        };
        let text = files::read_text(path).map_err(|error| Failure::cannot("read", path, &error))?;
        Ok(Self { path: path.into(), stage, name, text })
    }

    pub fn source(&self) -> Source<'_> {
        Source::new(self.stage, &self.text).named(&self.name)
    }
}

/// The stage that `a.frag` or `a.frag.glsl` names.
pub fn stage_of(path: &Path) -> Option<Stage> {
    stage_of_extension(path).or_else(|| stage_of_extension(path.file_stem()?.as_ref()))
}

/// The stage that `a.frag` or `A.FRAG` names.
pub fn stage_of_extension(path: &Path) -> Option<Stage> {
    Stage::from_suffix(&path.extension()?.to_str()?.to_ascii_lowercase())
}

fn stage(name: &str) -> std::result::Result<Stage, &'static str> {
    let found =
        Stage::from_suffix(name).or(Stage::ALL.into_iter().find(|stage| stage.name() == name));
    found.ok_or("the stages are vertex, tess-control, tess-eval, geometry, fragment and compute, or their suffixes")
}

/// What the translator takes of `inputs`.
pub fn sources(inputs: &[Input]) -> Vec<Source<'_>> {
    inputs.iter().map(Input::source).collect()
}

impl Inputs {
    pub fn read(&self) -> Result<Vec<Input>> {
        let mut inputs: Vec<Input> = Vec::new();
        for path in &self.files {
            let name = path.display();
            let stage =
                self.stage.filter(|_| self.files.len() == 1).or(stage_of(path)).or(self.stage);
            let stage = stage.ok_or_else(|| {
                Failure::call(format!(
                    "cannot tell the stage of {name}: name it like `a.vert`, or give `--stage`"
                ))
            })?;
            if let Some(other) = inputs.iter().find(|other| other.stage == stage) {
                let other = &other.name;
                return Err(Failure::call(format!(
                    "{other} and {name} are both {stage} shaders; a program has only one"
                )));
            }
            inputs.push(Input::read(path, stage)?);
        }
        Ok(inputs)
    }
}
