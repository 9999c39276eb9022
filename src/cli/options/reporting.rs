//! How diagnostics are shown.

use std::io::Write;

use chamfer::diagnostic::Report;

#[derive(clap::Args)]
#[command(next_help_heading = "Diagnostics")]
pub struct Reporting {
    /// Show diagnostics as `glGetShaderInfoLog` does: `ERROR: 0:14: ...`
    #[arg(long, global = true)]
    info_log: bool,
}

impl Reporting {
    /// Writes `report` to standard error, in colour on a terminal.
    pub fn show(&self, report: &Report) {
        if !report.is_empty() {
            let text = if self.info_log { report.info_log() } else { report.colored() };
            let _ = anstream::stderr().write_all(text.as_bytes());
        }
    }
}
