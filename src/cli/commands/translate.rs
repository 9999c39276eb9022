//! `chamfer translate`.

use std::borrow::Cow;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use crate::cli::files::{self, REFLECTION, STANDARD_STREAM};
use crate::cli::options::{Input, Inputs, OptionFiles, Reporting, Settings, sources};
use crate::cli::{Failure, Guard, Result, depfile};
use crate::{Target, Translation};

#[derive(clap::Args)]
#[command(mut_arg("target", |target| target.required(true)))]
pub struct Translate {
    #[command(flatten)]
    inputs: Inputs,
    /// Write a lone shader to this file [default: standard output]
    #[arg(short, long, value_name = "FILE", group = "destination")]
    output: Option<PathBuf>,
    /// Write each stage and `reflection.json` into this folder
    #[arg(long, value_name = "DIR", group = "destination")]
    out_dir: Option<PathBuf>,
    /// Write what the outputs depend on into this file, for Make or Ninja
    #[arg(long, value_name = "FILE", requires = "destination")]
    depfile: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

impl Translate {
    pub fn run(self, reporting: &Reporting, mut guard: Guard) -> Result {
        let mut option_files = OptionFiles::default();
        let (mut translator, folders) = self.settings.recording_translator(&mut option_files)?;
        let inputs = self.inputs.read()?;
        if inputs.len() > 1 && self.out_dir.is_none() {
            return Err(Failure::call("several stages need `--out-dir`"));
        }
        let translation = translator.translate(&sources(&inputs))?;
        reporting.show(&translation.warnings);
        let code = &translation.outputs[0].code;
        let mut outputs = match (self.out_dir, self.output) {
            (Some(folder), _) => {
                std::fs::create_dir_all(&folder)
                    .map_err(|error| Failure::cannot("create", &folder, &error))?;
                program_files(&folder, &inputs, translator.options().target, &translation)
            }
            (None, Some(path)) => vec![(path, code.to_bytes())],
            (None, None) if code.as_str().is_none() && std::io::stdout().is_terminal() => {
                return Err(Failure::call("the output is not text: give `-o FILE`"));
            }
            (None, None) => return files::print(code.to_bytes()),
        };
        let sources = inputs.iter().map(|input| input.path.clone());
        let read = Vec::from_iter(sources.chain(folders.take_tried()).chain(option_files.paths()));
        guard.protect(&read);
        if let Some(path) = self.depfile {
            let targets = depfile::words(outputs.iter().map(|(path, _)| path))?;
            outputs.push((path, depfile::rule(&targets, read)?.into_bytes().into()));
        }
        guard.write_all(&outputs)
    }
}

fn program_files<'a>(
    folder: &Path,
    inputs: &[Input],
    target: Target,
    translation: &'a Translation,
) -> Vec<(PathBuf, Cow<'a, [u8]>)> {
    let stages = translation.outputs.iter().map(|output| {
        let input = inputs
            .iter()
            .find(|input| input.stage == output.stage)
            .expect("each output has an input");
        let name = input.path.file_name().filter(|&name| name != STANDARD_STREAM);
        let path = folder.join(name.unwrap_or(output.stage.name().as_ref()));
        (files::with_suffix(&path, target.extension()), output.code.to_bytes())
    });
    let reflection = translation.reflection.to_json() + "\n";
    stages.chain([(folder.join(REFLECTION), reflection.into_bytes().into())]).collect()
}
