//! `chamfer glslc`, and the command when its file is named `glslc`.

mod flags;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flags::{Flags, Format, Goal};

use crate::cli::files::{self, STANDARD_STREAM};
use crate::cli::include::Folders;
use crate::cli::options::{Input, OptionFiles, Reporting, Spelled, stage_of, stage_of_extension};
use crate::cli::{Failure, Guard, Result, depfile};
use crate::diagnostic::{Diagnostic, Span};
use crate::{Code, Report, Stage, Translator};

/// As glslc does, it goes on after a file that fails, and has one status for every failure.
pub fn run(arguments: Vec<OsString>, guard: Guard) -> Result {
    let mut has_failed = false;
    let mut show = |failure: Failure| {
        has_failed = true;
        Reporting::LINES.show(failure.report());
    };
    compile_all(arguments, guard, &mut show).unwrap_or_else(show);
    if has_failed { Err(Failure::Refused(Report::default())) } else { Ok(()) }
}

fn compile_all(
    arguments: Vec<OsString>,
    mut guard: Guard,
    show: &mut impl FnMut(Failure),
) -> Result {
    let flags = Flags::parse(arguments)?;
    match flags.goal {
        Goal::Help => return files::print(flags::HELP),
        Goal::Version => return files::print(concat!("chamfer ", env!("CARGO_PKG_VERSION"), "\n")),
        _ => flags.check()?,
    }
    let settings = Spelled::parse(flags.words())?.settings;
    let (translator, folders) = settings.recording_translator(&mut OptionFiles::default())?;
    let mut compiler = Compiler { flags: &flags, translator, folders };
    // Nothing is written until every input is known, since a later file may include the output of
    // an earlier one.
    let mut compiled = Vec::new();
    for (path, stage) in &flags.files {
        let result = compiler.compile(path, *stage);
        let read = Vec::from_iter([path.clone()].into_iter().chain(compiler.folders.take_tried()));
        guard.protect(&read);
        match result.and_then(|bytes| outputs(&flags, path, &read, bytes)) {
            Ok(outputs) => compiled.push(outputs),
            Err(failure) => show(failure),
        }
    }
    for outputs in compiled {
        guard.write_all(&outputs).unwrap_or_else(&mut *show);
    }
    Ok(())
}

struct Compiler<'a> {
    flags: &'a Flags,
    translator: Translator,
    folders: Arc<Folders>,
}

impl Compiler<'_> {
    fn compile(&mut self, path: &Path, stage: Option<Stage>) -> Result<Vec<u8>> {
        let flags = self.flags;
        let mut input = Input::read(path, Stage::Vertex)?;
        let stage =
            if stage.is_some() { stage } else { self.stated_stage(&input)?.or(stage_of(path)) };
        input.stage = stage.unwrap_or(input.stage);
        let (bytes, warnings) = if flags.goal >= Goal::Preprocessed {
            self.translator
                .preprocess(input.source())
                .map(|(text, warnings)| (text.into_bytes(), warnings))?
        } else if stage.is_some() {
            let translation = self.translator.translate(&[input.source()])?;
            (format(&translation.outputs[0].code, flags.format), translation.warnings)
        } else {
            let advice =
                "name it like `a.vert`, or give `-fshader-stage=` or a `#pragma shader_stage`";
            return Err(Failure::call(format!(
                "cannot tell the stage of {}: {advice}",
                path.display()
            )));
        };
        if !flags.hides_warnings && !warnings.is_empty() {
            if flags.fails_on_warning {
                return Err(warnings
                    .and(Diagnostic::error(Span::NONE, "`-Werror` takes no warning").into())
                    .into());
            }
            Reporting::LINES.show(&warnings);
        }
        Ok(bytes)
    }

    /// The stage that a `#pragma shader_stage` names, in code that is switched on.
    fn stated_stage(&self, input: &Input) -> Result<Option<Stage>> {
        if stage_of(&input.path).is_some() && !input.source().text.contains("shader_stage") {
            return Ok(None);
        }
        let (text, _) = self.translator.preprocess(input.source())?;
        let directives = text
            .lines()
            .filter(|line| line.starts_with('#'))
            .map(|line| line.replace([' ', '\t'], ""));
        let names = directives.filter_map(|it| {
            Some(it.strip_prefix("#pragmashader_stage(")?.split(')').next()?.to_owned())
        });
        let mut stages = Vec::from_iter(names.map(|name| flags::stage(&name)));
        stages.dedup();
        match stages[..] {
            [] => Ok(None),
            [Some(stage)] => Ok(Some(stage)),
            _ => Err(Failure::call(format!(
                "{}: `#pragma shader_stage` must name one stage",
                input.path.display()
            ))),
        }
    }
}

/// The files to write for `source`, which has given `bytes`. `read` is all that it depends on.
fn outputs(
    flags: &Flags,
    source: &Path,
    read: &[PathBuf],
    bytes: Vec<u8>,
) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let module = if flags.goal == Goal::Linked { "a.spv".into() } else { module_name(source) };
    let default =
        if flags.goal >= Goal::Preprocessed { STANDARD_STREAM.as_ref() } else { module.as_path() };
    let output = flags.output.as_deref().unwrap_or(default).to_owned();
    let target = if flags.goal >= Goal::Preprocessed { &module } else { &output };
    let rule = || {
        let target = flags.rule_target.clone().map_or_else(|| depfile::words([target]), Ok)?;
        depfile::rule(&target, read).map(String::into_bytes)
    };
    Ok(if flags.goal == Goal::Rule {
        vec![(flags.depfile.clone().unwrap_or(output.clone()), rule()?)]
    } else if flags.has_depfile {
        let depfile = flags.depfile.clone().unwrap_or_else(|| files::with_suffix(target, "d"));
        vec![(depfile, rule()?), (output, bytes)]
    } else {
        vec![(output, bytes)]
    })
}

/// `a.vert` gives `a.vert.spv` and `a.glsl` gives `a.spv`, both in the current folder.
fn module_name(source: &Path) -> PathBuf {
    let name =
        if stage_of_extension(source).is_some() { source.file_name() } else { source.file_stem() };
    files::with_suffix(
        name.filter(|&name| name != STANDARD_STREAM).unwrap_or("a".as_ref()).as_ref(),
        "spv",
    )
}

fn format(code: &Code, format: Format) -> Vec<u8> {
    let (open, close) = match format {
        Format::Binary => return code.to_bytes().into_owned(),
        Format::Numbers => ("", ""),
        Format::Initializer => ("{", "}"),
    };
    let line =
        |words: &[u32]| Vec::from_iter(words.iter().map(|word| format!("{word:#010x}"))).join(",");
    let lines = Vec::from_iter(code.as_words().unwrap_or_default().chunks(4).map(line));
    format!("{open}{}{close}\n", lines.join(",\n")).into_bytes()
}
