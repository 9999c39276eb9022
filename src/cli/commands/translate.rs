//! `chamfer translate`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use chamfer::{Target, Translation};

use crate::cli::files::{self, STANDARD_STREAM};
use crate::cli::options::{Input, Inputs, Reporting, Settings};
use crate::cli::{Failure, Result};

#[derive(clap::Args)]
#[command(mut_arg("target", |target| target.required(true)))]
pub struct Translate {
    #[command(flatten)]
    inputs: Inputs,
    /// Write a lone shader to this file [default: standard output]
    #[arg(short, long, value_name = "FILE", conflicts_with = "out_dir")]
    output: Option<PathBuf>,
    /// Write each stage and `reflection.json` into this folder
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

impl Translate {
    pub fn run(self, reporting: &Reporting) -> Result {
        let (mut translator, inputs) = (self.settings.translator()?, self.inputs.read()?);
        if inputs.len() > 1 && self.out_dir.is_none() {
            return Err(Failure::Call("several stages need `--out-dir`".into()));
        }
        let translation = translator.translate(&Vec::from_iter(inputs.iter().map(Input::source)))?;
        reporting.show(&translation.warnings);
        let code = &translation.outputs[0].code;
        match (self.out_dir, self.output) {
            (Some(folder), _) => {
                let target = self.settings.target.target.expect("clap requires a target");
                write_program(&folder, &inputs, target, &translation)
            }
            (None, Some(path)) => files::write_all(&[(path, &code.to_bytes())]),
            (None, None) if code.as_str().is_none() && std::io::stdout().is_terminal() => {
                Err(Failure::Call("the output is not text: give `-o FILE`".into()))
            }
            (None, None) => files::print(code.to_bytes()),
        }
    }
}

fn write_program(folder: &Path, inputs: &[Input], target: Target, translation: &Translation) -> Result {
    let reflection = translation.reflection.to_json() + "\n";
    let mut files = vec![(folder.join("reflection.json"), reflection.as_bytes())];
    let contents = Vec::from_iter(translation.outputs.iter().map(|output| output.code.to_bytes()));
    for (output, bytes) in translation.outputs.iter().zip(&contents) {
        let input = inputs.iter().find(|input| input.stage == output.stage).expect("each output has an input");
        let name = input.path.file_name().filter(|&name| name != STANDARD_STREAM);
        let mut name = name.unwrap_or(output.stage.name().as_ref()).to_owned();
        name.push(format!(".{}", target.extension()));
        files.push((folder.join(name), bytes));
    }
    std::fs::create_dir_all(folder).map_err(|error| files::failure("create", folder, &error))?;
    files::write_all(&files)
}
