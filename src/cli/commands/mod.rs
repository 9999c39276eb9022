//! The subcommands.

mod build;
mod check;
mod completions;
mod dump;
mod glslang;
mod glslc;
mod passes;
mod reflect;
mod rewrite;
mod run;
mod translate;

use std::ffi::OsString;
use std::process::ExitCode;

use super::reporting::Reporting;
use crate::files::failure::Result;
use crate::files::writing::Guard;

// Only the options of the subcommand that runs are built, which shortens the start.
#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Translate a shader, or the stages of a program
    Translate(translate::Translate),
    /// Translate a folder in parallel, and only what has changed
    Build(build::Build),
    /// Show diagnostics only. Several stages are linked too
    Check(check::Check),
    /// Print the interface as JSON
    Reflect(reflect::Reflect),
    /// Draw a fragment shader, or call a function, on the CPU
    Run(run::Run),
    /// Apply rules or passes to the source, and keep the rest as it is written
    Rewrite(rewrite::Rewrite),
    /// Print what chamfer makes of a shader
    Dump(dump::Dump),
    /// List the passes in the order in which they run
    Passes(passes::Passes),
    /// Accept glslc's command line, as a copy of this program that is named `glslc` does
    #[command(disable_help_flag = true)]
    Glslc {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Accept glslang's command line, as a copy that is named `glslang` or `glslangValidator` does
    #[command(disable_help_flag = true)]
    Glslang {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Print a script that completes this command in a shell
    Completions(completions::Completions),
}

impl Command {
    /// The subcommand that a copy of this program under the name of another tool stands for.
    pub fn of_program(name: &str) -> Option<fn(Vec<OsString>) -> Self> {
        match name.to_ascii_lowercase().as_str() {
            "glslc" => Some(|arguments| Self::Glslc { arguments }),
            "glslang" | "glslangvalidator" => Some(|arguments| Self::Glslang { arguments }),
            _ => None,
        }
    }

    /// `guard` knows the response files that the arguments came from.
    ///
    /// No subcommand is inlined, since each start would then touch the pages of all their frames.
    pub fn run(self, reporting: &Reporting, guard: Guard) -> Result<ExitCode> {
        let done = match self {
            Self::Translate(command) => command.run(reporting, guard),
            Self::Build(command) => command.run(reporting, &guard),
            Self::Check(command) => command.run(reporting),
            Self::Reflect(command) => command.run(reporting),
            Self::Run(command) => command.run(reporting, guard),
            Self::Rewrite(command) => command.run(reporting, guard),
            Self::Dump(command) => command.run(reporting),
            Self::Passes(command) => command.run(),
            Self::Glslc { arguments } => glslc::run(arguments, guard),
            Self::Glslang { arguments } => return Ok(glslang::run(arguments, guard)),
            Self::Completions(command) => command.run(),
        };
        done.map(|()| ExitCode::SUCCESS)
    }
}
