//! `chamfer glslang`, and the command when its file is named `glslang` or `glslangValidator`.

mod flags;
mod log;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use flags::Flags;

use crate::cli::depfile;
use crate::cli::drop_in::{self, listing};
use crate::cli::reporting::Reporting;
use crate::dialect::Pipeline;
use crate::files::STANDARD_STREAM;
use crate::files::failure::{Failure, Result};
use crate::files::reading::{Input, stage_of};
use crate::files::recording::{OptionFiles, RecordingIncluder};
use crate::files::writing::{Guard, OutputFile, print};
use crate::tree::{find_main, missing_main};
use crate::{Code, Options, Output, Report, Spec, Translator};

/// The glslang whose flags these are. Builds compare it to choose theirs.
macro_rules! imitated_version {
    () => {
        "11:16.6.0\n"
    };
}

const BARE_VERSION: &str = imitated_version!();
const VERSION: &str = concat!(
    "Glslang Version: ",
    imitated_version!(),
    "This is chamfer ",
    env!("CARGO_PKG_VERSION"),
    ", with the command line of that version\n"
);

/// glslang's exit statuses. Of several, the lowest that is a failure counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Failed {
    Call = 1,
    Compiling = 2,
    Linking = 3,
}

/// A shader that is rejected, and the step that has rejected it.
type Rejection = (Failed, Report);

#[inline(never)]
pub fn run(arguments: Vec<OsString>, guard: Guard) -> ExitCode {
    let failed = compile_all(arguments, guard).unwrap_or_else(|failure| {
        Reporting::GLSLC.show(failure.report());
        Some(Failed::Call)
    });
    failed.map_or(ExitCode::SUCCESS, |failed| ExitCode::from(failed as u8))
}

/// Writes no module unless all shaders are accepted.
fn compile_all(arguments: Vec<OsString>, mut guard: Guard) -> Result<Option<Failed>> {
    let flags = Flags::parse(arguments)?;
    if let Some(answer) = flags.answer {
        print(answer.as_bytes())?;
        return Ok(None);
    }
    let inputs = read(&flags)?;
    let mut dependencies = [&flags.files[..], &flags.limit_files[..]].concat();
    let mut modules = Vec::new();
    let mut failures = Vec::new();
    for input in &inputs {
        let (mut translator, includer) = translator(&flags, &[input])?;
        let report = match compile(input, &flags, &mut translator) {
            Ok((module, warnings)) => {
                modules.extend(module);
                warnings
            }
            Err((failed, errors)) => {
                failures.push(failed);
                errors
            }
        };
        log::show(Some(&input.name), &report, &flags)?;
        for path in includer.take_tried() {
            if !dependencies.contains(&path) {
                dependencies.push(path);
            }
        }
    }
    if flags.links && failures.is_empty() {
        failures.extend(link(&inputs, &flags)?);
    }
    if failures.is_empty() {
        for path in &dependencies {
            guard.protect(path);
        }
        guard.write_all(&outputs(&modules, &flags, &dependencies)?)?;
    }
    Ok(failures.into_iter().min())
}

fn read(flags: &Flags) -> Result<Vec<Input>> {
    let mut inputs: Vec<Input> = Vec::new();
    for path in &flags.files {
        drop_in::reject_hlsl(path)?;
        let Some(stage) = flags.stage.or(stage_of(path)) else {
            let advice = "name it like `a.vert`, or give `-S`";
            let message = format!("cannot tell the stage of {}: {advice}", path.display());
            return Err(Failure::call(message));
        };
        let is_program = flags.links || flags.writes_modules();
        if is_program && let Some(other) = inputs.iter().find(|other| other.stage == stage) {
            let names = format!("{} and {}", other.name, path.display());
            let message = format!("{names} are both {stage} shaders; chamfer links only one");
            return Err(Failure::call(message));
        }
        inputs.push(Input::read(path, stage)?);
    }
    Ok(inputs)
}

/// glslang searches the folder of a source before those of `-I`, for every `#include`.
fn translator(flags: &Flags, inputs: &[&Input]) -> Result<(Translator, Arc<RecordingIncluder>)> {
    let mut request = flags.request.clone();
    for input in inputs {
        let folder = input.path.parent().filter(|folder| !folder.as_os_str().is_empty());
        request.option("--include", folder.unwrap_or(Path::new(".")));
    }
    for folder in &flags.include_folders {
        request.option("--include", folder);
    }
    OptionFiles::default().translator(&request.settings()?)
}

/// The module or the preprocessed text, if the flags ask for one, and the warnings.
fn compile(
    input: &Input,
    flags: &Flags,
    translator: &mut Translator,
) -> std::result::Result<(Option<Output>, Report), Rejection> {
    let compiling = |errors| (Failed::Compiling, errors);
    if flags.preprocesses {
        let (text, warnings) = translator.preprocess(input.source()).map_err(compiling)?;
        return Ok((Some(Output { stage: input.stage, code: Code::Text(text) }), warnings));
    }
    if flags.writes_modules() {
        return match translator.translate(&[input.source()]) {
            Ok(mut translation) => Ok((translation.outputs.pop(), translation.warnings)),
            Err(errors) => require_main(input, translator).and(Err(compiling(errors))),
        };
    }
    let warnings = translator.check(&[input.source()]).map_err(compiling)?;
    if !warnings.is_empty() {
        check_strictly(input, translator).map_err(compiling)?;
    }
    if flags.links {
        require_main(input, translator)?;
    }
    Ok((None, warnings))
}

/// Holds a shader to its specification. A warning may be of a mistake that only drivers forgive,
/// and whoever runs a validator wants that to fail.
fn check_strictly(input: &Input, forgiving: &mut Translator) -> std::result::Result<(), Report> {
    let is_es = forgiving.parse(input.source())?.dialect.version.is_es();
    let spec = Some(if is_es { Spec::Gles } else { Spec::Gl });
    let mut strict = Translator::new(Options { spec, ..forgiving.options().clone() })?;
    strict.check(&[input.source()]).map(drop)
}

/// To glslang, a shader that lacks nothing but `main` has compiled, and fails to link.
fn require_main(input: &Input, translator: &mut Translator) -> std::result::Result<(), Rejection> {
    match translator.parse(input.source()) {
        Ok(shader) if find_main(&shader).is_none() => {
            Err((Failed::Linking, shader.report(missing_main(&shader))))
        }
        _ => Ok(()),
    }
}

/// Checks that the stages which draw fit each other. No other stage has a neighbour.
fn link(inputs: &[Input], flags: &Flags) -> Result<Option<Failed>> {
    let draws = |input: &&Input| input.stage.pipeline() == Pipeline::Raster;
    let program: Vec<&Input> = inputs.iter().filter(draws).collect();
    if program.len() < 2 {
        return Ok(None);
    }
    let (mut translator, _) = translator(flags, &program)?;
    let sources: Vec<_> = program.iter().map(|input| input.source()).collect();
    let Err(errors) = translator.check(&sources) else { return Ok(None) };
    log::show(None, &errors, flags)?;
    Ok(Some(Failed::Linking))
}

fn outputs(
    modules: &[Output],
    flags: &Flags,
    dependencies: &[PathBuf],
) -> Result<Vec<OutputFile<'static>>> {
    let mut files = Vec::new();
    let mut rules = String::new();
    for module in modules {
        let path = match &flags.output {
            Some(path) => path.clone(),
            None if flags.preprocesses => STANDARD_STREAM.into(),
            None => format!("{}.spv", module.stage.suffixes()[0]).into(),
        };
        if flags.depfile.is_some() {
            rules += &depfile::rule(&depfile::word(&path)?, dependencies)?;
        }
        files.push(OutputFile { path, bytes: format(&module.code, flags).into() });
    }
    if let Some(path) = &flags.depfile {
        files.push(OutputFile::text(path.clone(), rules));
    }
    Ok(files)
}

fn format(code: &Code, flags: &Flags) -> Vec<u8> {
    // Scripts skip the first line, where glslang has its version.
    const HEADING: &str = concat!("\t// chamfer ", env!("CARGO_PKG_VERSION"));
    let numbers = || listing::numbers(code, 8, "\t");
    let text = match &flags.array_name {
        Some(name) => {
            format!(
                "{HEADING}\n\t #pragma once\nconst uint32_t {name}[] = {{\n{}\n}};\n",
                numbers()
            )
        }
        None if flags.writes_numbers => format!("{HEADING}\n{}\n", numbers()),
        None => return code.to_bytes().into_owned(),
    };
    text.into_bytes()
}
