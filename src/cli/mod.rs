//! The command, and the ways in that share its options. This is the only part of chamfer that
//! touches files.
//!
//! There is a file for each subcommand in `commands`, and one for each group of options in
//! `options`.

mod build;
mod commands;
mod depfile;
mod failure;
mod files;
mod include;
mod options;
mod trace;
mod watch;
mod writing;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

pub use build::BuildScript;
#[cfg(fuzzing)]
pub use build::plan;
pub use failure::Failure;
use failure::Result;
use options::{Reporting, Spelled};
use writing::Guard;

use crate::Translator;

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

/// A translator for options in the words of the command, such as `--target=spirv`. It reads
/// includes from files.
///
/// # Errors
/// If a word is no option, or names a file that cannot be read.
pub fn translator(
    words: impl IntoIterator<Item = impl Into<OsString> + Clone>,
) -> Result<Translator> {
    Spelled::parse(words)?.settings.translator()
}

/// Runs the command on the arguments of this process.
pub fn run() -> ExitCode {
    let mut words = std::env::args_os();
    let program = words.next().unwrap_or_default();
    let is_glslc =
        Path::new(&program).file_stem().is_some_and(|name| name.eq_ignore_ascii_case("glslc"));
    let mut reporting = Reporting::LINES;
    let mut guard = Guard::default();
    let result = expand_response_files(words, &mut guard).and_then(|words| {
        if is_glslc {
            return commands::glslc::run(words, guard);
        }
        let arguments = parse(program, &words)?;
        reporting = arguments.reporting;
        arguments.command.run(&reporting, guard)
    });
    let Err(failure) = result else { return ExitCode::SUCCESS };
    reporting.show(failure.report());
    ExitCode::from(if matches!(failure, Failure::Refused(_)) { 1 } else { 2 })
}

/// clap shows help and faults itself. But it would pass on the control characters of a file's name
/// to the terminal.
fn parse(program: OsString, words: &[OsString]) -> Result<Arguments> {
    Arguments::try_parse_from([&program].into_iter().chain(words)).map_err(|error| {
        let is_plain = !words.iter().any(|word| word.to_string_lossy().contains(char::is_control));
        if is_plain { error.exit() } else { Failure::of_words(&error) }
    })
}

/// `words`, with those in `FILE` for each `@FILE`. They are quoted as in a POSIX shell, and are not
/// expanded again.
fn expand_response_files(
    words: impl Iterator<Item = OsString>,
    guard: &mut Guard,
) -> Result<Vec<OsString>> {
    let mut expanded = Vec::new();
    for word in words {
        let Some(path) = word.to_str().and_then(|it| it.strip_prefix('@')) else {
            expanded.push(word);
            continue;
        };
        guard.protect([path]);
        let inside = shlex::split(&files::read_settings(path.as_ref())?);
        let inside =
            inside.ok_or_else(|| Failure::call(format!("a quote in {path} is never closed")))?;
        expanded.extend(inside.into_iter().map(OsString::from));
    }
    Ok(expanded)
}
