//! `chamfer reflect`.

use crate::cli::options::{Inputs, Reporting, Settings, sources};
use crate::cli::{Result, files};

#[derive(clap::Args)]
pub struct Reflect {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    settings: Settings,
}

impl Reflect {
    /// With a target, the interface is that of the output, with the names and bindings that it has
    /// there.
    pub fn run(self, reporting: &Reporting) -> Result {
        let mut translator = self.settings.translator()?;
        let inputs = self.inputs.read()?;
        let sources = sources(&inputs);
        let (reflection, warnings) = match self.settings.target.target {
            Some(_) => translator.translate(&sources).map(|it| (it.reflection, it.warnings))?,
            None => translator.reflect(&sources)?,
        };
        reporting.show(&warnings);
        files::print(reflection.to_json() + "\n")
    }
}
