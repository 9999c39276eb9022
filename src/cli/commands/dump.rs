//! `chamfer dump`.

use chamfer::diagnostic::Report;

use crate::cli::options::{Inputs, Reporting, Settings};
use crate::cli::{Result, files};

#[derive(clap::Args)]
pub struct Dump {
    /// What to print
    view: View,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum View {
    /// The typed tree, before any pass
    Tree,
}

impl Dump {
    pub fn run(self, reporting: &Reporting) -> Result {
        let mut translator = self.settings.translator()?;
        for input in self.inputs.read()? {
            let shader = translator.parse(input.source())?;
            reporting.show(&Report::new(&shader.sources, shader.warnings.clone()));
            files::print(match self.view {
                View::Tree => shader.dump(),
            })?;
        }
        Ok(())
    }
}
