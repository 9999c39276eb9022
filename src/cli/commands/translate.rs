//! `chamfer translate`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use crate::cli::depfile;
use crate::cli::inputs::Inputs;
use crate::cli::options::SharedOptions;
use crate::cli::reporting::Reporting;
use crate::files::STANDARD_STREAM;
use crate::files::failure::{Failure, Result};
use crate::files::reading::{Input, sources};
use crate::files::recording::OptionFiles;
use crate::files::writing::{Guard, OutputFile, REFLECTION, print, with_suffix};
use crate::{Code, Target, Translation};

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
    options: SharedOptions,
}

impl Translate {
    #[inline(never)]
    pub fn run(self, reporting: &Reporting, mut guard: Guard) -> Result {
        let mut option_files = OptionFiles::default();
        let (mut translator, includer) = option_files.translator(&self.options.settings)?;
        let inputs = self.inputs.read(translator.options())?;
        if inputs.iter().any(|input| input.stage != inputs[0].stage) && self.out_dir.is_none() {
            return Err(Failure::call("several stages need `--out-dir`"));
        }
        let translation = translator.translate(&sources(&inputs))?;
        reporting.show(&translation.warnings);

        let code = &translation.outputs[0].code;
        let mut outputs = if let Some(folder) = &self.out_dir {
            std::fs::create_dir_all(folder)
                .map_err(|error| Failure::cannot("create", folder, &error))?;
            program_files(folder, &inputs, translator.options().target, &translation)
        } else if let Some(path) = self.output {
            vec![OutputFile { path, bytes: code.to_bytes() }]
        } else {
            return print_code(code);
        };

        let mut dependencies: Vec<PathBuf> = inputs.into_iter().map(|input| input.path).collect();
        dependencies.extend(includer.take_tried());
        dependencies.extend(option_files.texts.into_keys());
        for path in &dependencies {
            guard.protect(path);
        }
        if let Some(path) = self.depfile {
            let rule = rule_for(&outputs, &dependencies)?;
            outputs.push(OutputFile::text(path, rule));
        }
        guard.write_all(&outputs)
    }
}

fn print_code(code: &Code) -> Result {
    if code.as_str().is_none() && std::io::stdout().is_terminal() {
        return Err(Failure::call("the output is not text: give `-o FILE`"));
    }
    print(&code.to_bytes())
}

/// A file for each stage, which is named after its input, and one for the reflection.
fn program_files<'a>(
    folder: &Path,
    inputs: &[Input],
    target: Target,
    translation: &'a Translation,
) -> Vec<OutputFile<'a>> {
    let mut files = Vec::new();
    for output in &translation.outputs {
        let input = inputs.iter().find(|input| input.stage == output.stage);
        let name = match input.and_then(|input| input.path.file_name()) {
            Some(name) if name != STANDARD_STREAM => name,
            _ => output.stage.name().as_ref(),
        };
        let path = with_suffix(&folder.join(name), target.extension());
        files.push(OutputFile { path, bytes: output.code.to_bytes() });
    }
    files.push(OutputFile::text(folder.join(REFLECTION), translation.reflection.to_json() + "\n"));
    files
}

fn rule_for(outputs: &[OutputFile<'_>], dependencies: &[PathBuf]) -> Result<String> {
    let mut targets = Vec::new();
    for output in outputs {
        targets.push(depfile::word(&output.path)?);
    }
    depfile::rule(&targets.join(" "), dependencies)
}
