//! The arguments that name the files of a program, and their stages.

use std::path::{Path, PathBuf};

use crate::files::failure::{Failure, Result};
use crate::files::reading::{Input, stage_of};
use crate::{Options, Stage};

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
    pub fn read(&self, options: &Options) -> Result<Vec<Input>> {
        let read = |path: &PathBuf| match self.stage_for(path, options) {
            Some(stage) => Input::read(path, stage),
            None => Err(unknown_stage(path)),
        };
        self.files.iter().map(read).collect()
    }

    /// The files that have a stage, and the paths of the others.
    pub fn read_shaders_among_others(
        &self,
        options: &Options,
    ) -> Result<(Vec<Input>, Vec<PathBuf>)> {
        let (mut shaders, mut others) = (Vec::new(), Vec::new());
        for path in &self.files {
            match self.stage_for(path, options) {
                Some(stage) => shaders.push(Input::read(path, stage)?),
                None => others.push(path.clone()),
            }
        }
        if shaders.is_empty() { Err(unknown_stage(&others[0])) } else { Ok((shaders, others)) }
    }

    /// `--stage` overrides the name of a lone file. Among several files it is only a default.
    fn stage_for(&self, path: &Path, options: &Options) -> Option<Stage> {
        let named = stage_of(path);
        let stage = if self.files.len() == 1 { self.stage.or(named) } else { named.or(self.stage) };
        stage.or_else(|| options.prelude.as_ref()?.stage)
    }
}

fn unknown_stage(path: &Path) -> Failure {
    let advice = "name it like `a.vert`, or give `--stage`";
    Failure::call(format!("cannot tell the stage of {}: {advice}", path.display()))
}

fn parse_stage(name: &str) -> std::result::Result<Stage, String> {
    Stage::from_suffix(name).or(Stage::from_name(name)).ok_or_else(|| {
        let names: Vec<&str> = Stage::ALL.iter().map(|stage| stage.name()).collect();
        format!("the stages are {}, or their suffixes", names.join(", "))
    })
}
