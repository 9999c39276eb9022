//! `chamfer passes`.

use crate::cli::options::{OptionFiles, Settings};
use crate::cli::{Result, files};
use crate::diagnostic::printable;

#[derive(clap::Args)]
pub struct Passes {
    #[command(flatten)]
    settings: Settings,
}

impl Passes {
    pub fn run(self) -> Result {
        let (options, fixes) = self.settings.options(&mut OptionFiles::default())?;
        let translator = self.settings.translator_for(options)?;
        let rows: Vec<(String, String)> = match fixes {
            Some(mut fixes) => {
                // Rule files have no place among the passes, and come first.
                fixes.sort_by_key(|fix| {
                    translator.passes().position(|(pass, _)| pass.name == fix.name)
                });
                fixes
                    .into_iter()
                    .map(|fix| (printable(&fix.name), printable(&fix.reason)))
                    .collect()
            }
            None => {
                let state = |is_on| if is_on { "on" } else { "off" };
                translator
                    .passes()
                    .map(|(it, is_on)| {
                        (it.name.into(), format!("{:3}  {}", state(is_on), it.summary))
                    })
                    .collect()
            }
        };
        let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        files::print(String::from_iter(
            rows.iter().map(|(name, words)| format!("{name:width$}  {words}\n")),
        ))
    }
}
