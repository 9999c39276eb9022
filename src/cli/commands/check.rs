//! `chamfer check`.

use crate::cli::inputs::Inputs;
use crate::cli::options::SharedOptions;
use crate::cli::reporting::Reporting;
use crate::files::failure::Result;
use crate::files::reading::sources;

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    options: SharedOptions,
}

impl Check {
    #[inline(never)]
    pub fn run(self, reporting: &Reporting) -> Result {
        let mut resolved = self.options.resolve()?;
        resolved.options.lint = true;
        let mut translator = resolved.translator()?;
        let inputs = self.inputs.read(translator.options())?;
        reporting.show(&translator.check(&sources(&inputs))?);
        Ok(())
    }
}
