//! `chamfer reflect`.

use crate::cli::inputs::Inputs;
use crate::cli::options::SharedOptions;
use crate::cli::reporting::Reporting;
use crate::files::failure::Result;
use crate::files::reading::sources;
use crate::files::writing::print;

#[derive(clap::Args)]
pub struct Reflect {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    options: SharedOptions,
}

impl Reflect {
    /// With a target, the interface is that of the output, with the names and bindings that it has
    /// there.
    #[inline(never)]
    pub fn run(self, reporting: &Reporting) -> Result {
        let mut translator = self.options.resolve()?.translator()?;
        let inputs = self.inputs.read(translator.options())?;
        let sources = sources(&inputs);
        let (reflection, warnings) = if self.options.settings.target().is_some() {
            let translation = translator.translate(&sources)?;
            (translation.reflection, translation.warnings)
        } else {
            translator.reflect(&sources)?
        };
        reporting.show(&warnings);
        print((reflection.to_json() + "\n").as_bytes())
    }
}
