//! The arguments that name the files of a program, and their stages.

use std::path::{Path, PathBuf};

use crate::Stage;
use crate::files::failure::{Failure, Result};
use crate::files::reading::{Input, stage_of};

#[derive(clap::Args)]
pub struct Inputs {
    /// One shader, or the stages of one program. `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The stage of a lone file, or of one whose name does not tell: `vert`, `tesc`, `tese`,
    /// `geom`, `frag` or `comp`
    #[arg(long, value_parser = parse_stage)]
    stage: Option<Stage>,
}

impl Inputs {
    pub fn read(&self) -> Result<Vec<Input>> {
        let mut inputs: Vec<Input> = Vec::new();
        for path in &self.files {
            let stage = self.stage_for(path)?;
            if let Some(other) = inputs.iter().find(|other| other.stage == stage) {
                let names = format!("{} and {}", other.name, path.display());
                let message = format!("{names} are both {stage} shaders; a program has only one");
                return Err(Failure::call(message));
            }
            inputs.push(Input::read(path, stage)?);
        }
        Ok(inputs)
    }

    /// `--stage` overrides the name of a lone file. Among several files it is only a default.
    fn stage_for(&self, path: &Path) -> Result<Stage> {
        let named = stage_of(path);
        let stage = if self.files.len() == 1 { self.stage.or(named) } else { named.or(self.stage) };
        stage.ok_or_else(|| {
            let advice = "name it like `a.vert`, or give `--stage`";
            Failure::call(format!("cannot tell the stage of {}: {advice}", path.display()))
        })
    }
}

fn parse_stage(name: &str) -> std::result::Result<Stage, String> {
    Stage::from_suffix(name).or(Stage::from_name(name)).ok_or_else(|| {
        let names: Vec<&str> = Stage::ALL.iter().map(|stage| stage.name()).collect();
        format!("the stages are {}, or their suffixes", names.join(", "))
    })
}
