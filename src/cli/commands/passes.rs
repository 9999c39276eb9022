//! `chamfer passes`.

use crate::cli::options::Settings;
use crate::cli::{Result, files};

#[derive(clap::Args)]
pub struct Passes {
    #[command(flatten)]
    settings: Settings,
}

impl Passes {
    pub fn run(self) -> Result {
        let translator = self.settings.translator()?;
        let width = translator.passes().map(|(pass, _)| pass.name.len()).max().unwrap_or(0);
        let lines = translator.passes().map(|(pass, is_on)| {
            format!("{:width$}  {:3}  {}\n", pass.name, if is_on { "on" } else { "off" }, pass.summary)
        });
        files::print(String::from_iter(lines))
    }
}
