//! The `chamfer` command. There is a file for each subcommand in `commands`.

mod commands;
mod depfile;
mod drop_in;
mod inputs;
mod options;
mod reporting;
mod watch;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

#[cfg(fuzzing)]
pub use crate::build::plan;
use crate::diagnostic::{Diagnostic, Span, codes};
use crate::files::failure::{Failure, Result};
use crate::files::reading::read_plain_text;
use crate::files::writing::Guard;
use reporting::Reporting;

/// Checks GLSL and translates it.
#[derive(Parser)]
#[command(
    name = "chamfer",
    version,
    after_help = "An argument `@FILE` stands for the words in that file."
)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
    #[command(flatten)]
    reporting: Reporting,
}

/// Runs the command on the arguments of this process.
pub fn run() -> ExitCode {
    let mut reporting = Reporting::GLSLC;
    let failure = match parse_and_run(&mut reporting) {
        Ok(status) => return status,
        Err(failure) => failure,
    };
    reporting.show(failure.report());
    match failure {
        Failure::Rejected(_) => ExitCode::from(1),
        Failure::Call(_) => ExitCode::from(2),
    }
}

/// Sets `reporting` as soon as the arguments say how to report a failure.
fn parse_and_run(reporting: &mut Reporting) -> Result<ExitCode> {
    let mut words = std::env::args_os();
    let program = words.next().unwrap_or_default();
    let mut guard = Guard::default();
    let words = expand_response_files(words, &mut guard)?;
    let name = Path::new(&program).file_stem().unwrap_or_default().to_string_lossy();
    if let Some(command) = commands::Command::of_program(&name) {
        return command(words).run(reporting, guard);
    }
    let arguments = parse(program, words)?;
    *reporting = arguments.reporting;
    arguments.command.run(reporting, guard)
}

/// clap shows help and errors itself, but it would pass the control characters of a file's name on
/// to the terminal.
fn parse(program: OsString, mut words: Vec<OsString>) -> Result<Arguments> {
    let has_controls = words.iter().any(|word| word.to_string_lossy().contains(char::is_control));
    words.insert(0, program);
    match Arguments::try_parse_from(words) {
        Ok(arguments) => Ok(arguments),
        Err(error) if has_controls => Err(Failure::Call(to_diagnostic(&error).into())),
        Err(error) => error.exit(),
    }
}

/// clap's message and its tips, without the usage.
fn to_diagnostic(error: &clap::Error) -> Diagnostic {
    let text = error.to_string();
    let message = text.split("\nUsage:").next().unwrap_or_default().trim_start_matches("error: ");
    let mut lines = message.lines().map(str::trim).filter(|line| !line.is_empty());
    let mut diagnostic = Diagnostic::error(Span::NONE, lines.next().unwrap_or_default());
    for tip in lines {
        diagnostic = diagnostic.with_note(tip);
    }
    diagnostic.with_code(codes::USAGE)
}

/// `words`, with those in `FILE` for each `@FILE`. They are quoted as in a POSIX shell, and are not
/// expanded again.
fn expand_response_files(words: std::env::ArgsOs, guard: &mut Guard) -> Result<Vec<OsString>> {
    let mut expanded = Vec::new();
    for word in words {
        let Some(path) = word.to_str().and_then(|word| word.strip_prefix('@')) else {
            expanded.push(word);
            continue;
        };
        guard.protect(path.as_ref());
        let Some(inside) = shlex::split(&read_plain_text(path.as_ref())?) else {
            return Err(Failure::call(format!("a quote in {path} is never closed")));
        };
        expanded.extend(inside.into_iter().map(OsString::from));
    }
    Ok(expanded)
}
