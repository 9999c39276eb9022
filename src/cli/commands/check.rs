//! `chamfer check`.

use crate::cli::Result;
use crate::cli::options::{Input, Inputs, Reporting, Settings};

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    settings: Settings,
}

impl Check {
    pub fn run(self, reporting: &Reporting) -> Result {
        let (mut translator, inputs) = (self.settings.linter()?, self.inputs.read()?);
        reporting.show(&translator.check(&Vec::from_iter(inputs.iter().map(Input::source)))?);
        Ok(())
    }
}
