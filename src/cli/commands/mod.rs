//! The subcommands.

mod check;
mod dump;
mod passes;
mod reflect;
mod translate;

use super::{Reporting, Result};

// Only the options of the subcommand that runs are built, which shortens the start.
#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Translate a shader, or the stages of a program
    Translate(translate::Translate),
    /// Show diagnostics only. Several stages are linked too
    Check(check::Check),
    /// Print the interface as JSON
    Reflect(reflect::Reflect),
    /// Print what chamfer makes of a shader
    Dump(dump::Dump),
    /// List the passes in the order in which they run
    Passes(passes::Passes),
}

impl Command {
    pub fn run(self, reporting: &Reporting) -> Result {
        match self {
            Self::Translate(command) => command.run(reporting),
            Self::Check(command) => command.run(reporting),
            Self::Reflect(command) => command.run(reporting),
            Self::Dump(command) => command.run(reporting),
            Self::Passes(command) => command.run(),
        }
    }
}
