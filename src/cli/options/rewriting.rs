//! Rule files, and the ways to watch what rules and passes do.

use std::path::PathBuf;
use std::sync::Arc;

use super::OptionFiles;
use crate::cli::Result;
use crate::cli::trace::{EVERY_PASS, Trace};
use crate::diagnostic::{Diagnostic, Span};
use crate::tree_util::Rules;
use crate::{Options, Translator};

#[derive(clap::Args)]
#[command(next_help_heading = "Passes")]
pub struct Rewriting {
    /// Apply the rewrite rules in this file, such as `pow($x, 2.0) => $x * $x;`
    #[arg(long, value_name = "FILE")]
    rules: Vec<PathBuf>,
    /// Show what a pass changes, as a diff. `all` shows every pass
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    print_after: Vec<String>,
    /// Show the time of each phase and pass
    #[arg(long)]
    timings: bool,
}

impl Rewriting {
    pub fn apply(&self, options: &mut Options, files: &mut OptionFiles) -> Result {
        for path in &self.rules {
            options.rules.push(files.parse(path, |name, text, _| Rules::parse(name, text))?);
        }
        if self.timings || !self.print_after.is_empty() {
            options.observer = Some(Arc::new(Trace::new(self.print_after.clone(), self.timings)));
        }
        Ok(())
    }

    /// Checks that the passes to show are ones that `translator` runs.
    pub fn check(&self, translator: &Translator) -> crate::diagnostic::Result<()> {
        for name in self.print_after.iter().filter(|&name| name != EVERY_PASS) {
            if !translator.is_on(name)? {
                let error = Diagnostic::error(
                    Span::NONE,
                    format!("the pass `{name}` is off, so there is nothing to print"),
                );
                return Err(error.with_note(format!("`--enable {name}` turns it on")));
            }
        }
        Ok(())
    }
}
