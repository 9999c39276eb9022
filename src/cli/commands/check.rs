//! `chamfer check`.

use crate::Options;
use crate::cli::Result;
use crate::cli::options::{Inputs, OptionFiles, Reporting, Settings, sources};

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    settings: Settings,
}

impl Check {
    pub fn run(self, reporting: &Reporting) -> Result {
        let (options, _) = self.settings.options(&mut OptionFiles::default())?;
        let mut translator = self.settings.translator_for(Options { lint: true, ..options })?;
        let inputs = self.inputs.read()?;
        reporting.show(&translator.check(&sources(&inputs))?);
        Ok(())
    }
}
