//! The command line: a file for each subcommand in `commands`, and one for each group of options in `options`.

mod commands;
mod files;
mod include;
mod options;
mod watch;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

use options::Reporting;

/// Checks GLSL and translates it.
#[derive(Parser)]
#[command(name = "chamfer", version)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
    #[command(flatten)]
    reporting: Reporting,
}

/// Why a run ends early.
enum Failure {
    /// The shaders were refused: exit status 1.
    Refused(chamfer::diagnostic::Report),
    /// A wrong call, or a file that cannot be read or written: exit status 2.
    Call(String),
    /// A file that the call names has a fault: exit status 2.
    BrokenFile(chamfer::diagnostic::Report),
}

type Result<T = ()> = std::result::Result<T, Failure>;

impl From<chamfer::diagnostic::Report> for Failure {
    fn from(report: chamfer::diagnostic::Report) -> Self {
        Self::Refused(report)
    }
}

pub fn run() -> ExitCode {
    let Arguments { command, reporting } = Arguments::parse();
    match command.run(&reporting) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Refused(report)) => {
            reporting.show(&report);
            ExitCode::from(1)
        }
        Err(Failure::BrokenFile(report)) => {
            reporting.show(&report);
            ExitCode::from(2)
        }
        Err(Failure::Call(message)) => {
            let _ = writeln!(std::io::stderr(), "error: {message}");
            ExitCode::from(2)
        }
    }
}
