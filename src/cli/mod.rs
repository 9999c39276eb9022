//! The command, and the ways in that share its options. This is the only part of chamfer that touches files.
//!
//! There is a file for each subcommand in `commands`, and one for each group of options in `options`.

mod build;
mod commands;
mod depfile;
mod files;
mod include;
mod options;
mod watch;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

pub use build::BuildScript;
use options::{Reporting, Spelled};

use crate::{Report, Translator};

/// Checks GLSL and translates it.
#[derive(Parser)]
#[command(name = "chamfer", version, after_help = "An argument `@FILE` stands for the words in that file.")]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
    #[command(flatten)]
    reporting: Reporting,
}

/// Why a run ends early.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The shaders were refused: exit status 1.
    #[error(transparent)]
    Refused(#[from] Report),
    /// A wrong call, or a file that cannot be read or written: exit status 2.
    #[error("error: {0}")]
    Call(String),
    /// A file that the call names has a fault: exit status 2.
    #[error(transparent)]
    BrokenFile(Report),
}

type Result<T = ()> = std::result::Result<T, Failure>;

/// A translator for options in the words of the command, such as `--target=spirv`. It reads includes from files.
///
/// # Errors
/// If a word is no option, or names a file that cannot be read.
pub fn translator(words: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> Result<Translator> {
    Spelled::parse(words)?.settings.translator()
}

/// Runs the command on the arguments of this process.
pub fn run() -> ExitCode {
    let mut words = std::env::args_os();
    let program = words.next().unwrap_or_default();
    let (result, reporting) = match files::expand_response_files(words) {
        Err(failure) => (Err(failure), Reporting::LINES),
        Ok(words) if Path::new(&program).file_stem() == Some("glslc".as_ref()) => {
            (commands::glslc::run(words), Reporting::LINES)
        }
        Ok(words) => {
            let Arguments { command, reporting } = Arguments::parse_from([program].into_iter().chain(words));
            (command.run(&reporting), reporting)
        }
    };
    let Err(failure) = result else { return ExitCode::SUCCESS };
    reporting.show_failure(&failure, None);
    ExitCode::from(if matches!(failure, Failure::Refused(_)) { 1 } else { 2 })
}
