//! `chamfer glslc`, and the command when its file is named `glslc`.

mod flags;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use flags::{Flags, Format, Goal, InputFile};

use crate::cli::depfile;
use crate::cli::drop_in::{self, listing};
use crate::cli::reporting::Reporting;
use crate::diagnostic::{Diagnostic, Span, codes};
use crate::files::STANDARD_STREAM;
use crate::files::failure::{Failure, Result};
use crate::files::reading::{Input, stage_of};
use crate::files::recording::OptionFiles;
use crate::files::writing::{Guard, OutputFile, print, with_suffix};
use crate::{Code, Report, Stage, Translator};

const VERSION: &str = concat!("chamfer ", env!("CARGO_PKG_VERSION"), "\n");

/// As glslc does, it goes on after a file that fails, and has one status for every failure.
#[inline(never)]
pub fn run(arguments: Vec<OsString>, guard: Guard) -> Result {
    let mut has_failed = false;
    let mut show = |failure: Failure| {
        has_failed = true;
        Reporting::GLSLC.show(failure.report());
    };
    if let Err(failure) = compile_all(arguments, guard, &mut show) {
        show(failure);
    }
    if has_failed { Err(Failure::Rejected(Report::default())) } else { Ok(()) }
}

fn compile_all(
    arguments: Vec<OsString>,
    mut guard: Guard,
    show: &mut dyn FnMut(Failure),
) -> Result {
    let flags = Flags::parse(arguments)?;
    match flags.goal {
        Goal::Help => return print(flags::HELP.as_bytes()),
        Goal::Version => return print(VERSION.as_bytes()),
        _ => flags.check()?,
    }
    let (mut translator, includer) =
        OptionFiles::default().translator(&flags.request.settings()?)?;
    for path in &flags.limit_files {
        guard.protect(path);
    }

    // Nothing is written until every input is known, since a later file may include the output of
    // an earlier one.
    let mut compiled = Vec::new();
    for file in &flags.files {
        let result = compile(file, &flags, &mut translator);
        let mut dependencies = vec![file.path.clone()];
        dependencies.extend(includer.take_tried());
        for path in &dependencies {
            guard.protect(path);
        }
        match result.and_then(|bytes| outputs(&flags, &file.path, &dependencies, bytes)) {
            Ok(outputs) => compiled.push(outputs),
            Err(failure) => show(failure),
        }
    }
    for outputs in compiled {
        if let Err(failure) = guard.write_all(&outputs) {
            show(failure);
        }
    }
    Ok(())
}

fn compile(file: &InputFile, flags: &Flags, translator: &mut Translator) -> Result<Vec<u8>> {
    if !file.is_glsl {
        drop_in::reject_hlsl(&file.path)?;
    }
    // A pragma may yet name another stage, but the preprocessor needs one to find it.
    let mut input = Input::read(&file.path, stage_of(&file.path).unwrap_or(Stage::Vertex))?;
    let stage = match file.stage {
        Some(stage) => Some(stage),
        None => stage_of_pragma(&input, translator)?.or(stage_of(&file.path)),
    };
    if let Some(stage) = stage {
        input.stage = stage;
    }
    if flags.goal.only_preprocesses() {
        let (text, warnings) = translator.preprocess(input.source())?;
        report_warnings(warnings, flags)?;
        return Ok(text.into_bytes());
    }
    if stage.is_none() {
        let path = file.path.display();
        let advice = "name it like `a.vert`, or give `-fshader-stage=` or a `#pragma shader_stage`";
        return Err(Failure::call(format!("cannot tell the stage of {path}: {advice}")));
    }
    let translation = translator.translate(&[input.source()])?;
    report_warnings(translation.warnings, flags)?;
    Ok(format(&translation.outputs[0].code, flags.format))
}

fn report_warnings(warnings: Report, flags: &Flags) -> Result {
    if flags.hides_warnings || flags.goal == Goal::Rule || warnings.is_empty() {
        return Ok(());
    }
    if flags.fails_on_warning {
        let error = Diagnostic::error(Span::NONE, "`-Werror` makes warnings errors")
            .with_code(codes::USAGE);
        return Err(Failure::Rejected(warnings.and(error.into())));
    }
    Reporting::GLSLC.show(&warnings);
    Ok(())
}

/// The stage that a `#pragma shader_stage` names, in code that is switched on.
fn stage_of_pragma(input: &Input, translator: &Translator) -> Result<Option<Stage>> {
    if stage_of(&input.path).is_some() && !input.text.contains("shader_stage") {
        return Ok(None);
    }
    let (text, _) = translator.preprocess(input.source())?;
    let mut stages = Vec::new();
    for directive in text.lines().filter(|line| line.starts_with('#')) {
        let directive = directive.replace([' ', '\t'], "");
        if let Some(arguments) = directive.strip_prefix("#pragmashader_stage(") {
            stages.push(arguments.split(')').next().and_then(drop_in::stage));
        }
    }
    stages.dedup();
    match stages[..] {
        [] => Ok(None),
        [Some(stage)] => Ok(Some(stage)),
        _ => {
            let path = input.path.display();
            Err(Failure::call(format!("{path}: `#pragma shader_stage` must name one stage")))
        }
    }
}

/// The files to write for `source`, which has been compiled to `bytes`.
fn outputs(
    flags: &Flags,
    source: &Path,
    dependencies: &[PathBuf],
    bytes: Vec<u8>,
) -> Result<Vec<OutputFile<'static>>> {
    let output = match &flags.output {
        Some(path) => path.clone(),
        None if flags.goal.only_preprocesses() => STANDARD_STREAM.into(),
        None if flags.goal == Goal::Linked => "a.spv".into(),
        None => module_name(source),
    };
    // Without `-o`, a rule is for the module that `-c` would write.
    let named_after_source = module_name(source);
    let target = match &flags.output {
        Some(path) if !flags.goal.only_preprocesses() => path,
        _ => &named_after_source,
    };
    let rule = || match &flags.rule_target {
        Some(name) => depfile::rule(name, dependencies),
        None => depfile::rule(&depfile::word(target)?, dependencies),
    };
    if flags.goal == Goal::Rule {
        let path = flags.depfile.as_ref().unwrap_or(&output);
        return Ok(vec![OutputFile::text(path.clone(), rule()?)]);
    }
    let mut files = Vec::new();
    if flags.has_depfile {
        let path = flags.depfile.clone().unwrap_or_else(|| with_suffix(target, "d"));
        files.push(OutputFile::text(path, rule()?));
    }
    files.push(OutputFile { path: output, bytes: bytes.into() });
    Ok(files)
}

/// `a.vert` gives `a.vert.spv` and `a.glsl` gives `a.spv`, both in the current folder.
fn module_name(source: &Path) -> PathBuf {
    // glslc knows only the usual suffix of each stage.
    let is_stage = |suffix| Stage::ALL.iter().any(|stage| suffix == stage.suffixes()[0]);
    let name = if source.extension().is_some_and(is_stage) {
        source.file_name()
    } else {
        source.file_stem()
    };
    match name {
        Some(name) if name != STANDARD_STREAM => with_suffix(name.as_ref(), "spv"),
        _ => "a.spv".into(),
    }
}

fn format(code: &Code, format: Format) -> Vec<u8> {
    let numbers = |code| listing::numbers(code, 4, "");
    match format {
        Format::Binary => code.to_bytes().into_owned(),
        Format::Numbers => format!("{}\n", numbers(code)).into_bytes(),
        Format::Initializer => format!("{{{}}}\n", numbers(code)).into_bytes(),
    }
}
