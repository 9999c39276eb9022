//! `chamfer completions`.

use clap::CommandFactory;

use crate::cli::{Arguments, Result, files};

#[derive(clap::Args)]
pub struct Completions {
    /// The shell that is to read them
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> Result {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "chamfer", &mut script);
        files::print(script)
    }
}
