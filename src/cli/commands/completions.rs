//! `chamfer completions`.

use clap::CommandFactory;

use crate::cli::Arguments;
use crate::files::failure::Result;
use crate::files::writing::print;

#[derive(clap::Args)]
pub struct Completions {
    /// The shell that is to read them
    shell: clap_complete::Shell,
}

impl Completions {
    #[inline(never)]
    pub fn run(self) -> Result {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "chamfer", &mut script);
        print(&script)
    }
}
