//! How diagnostics are shown.

use crate::cli::files;
use crate::diagnostic::{Report, printable};

#[derive(clap::Args)]
#[command(next_help_heading = "Diagnostics")]
pub struct Reporting {
    /// How to show diagnostics
    #[arg(long, global = true, value_name = "FORMAT", default_value = "rich")]
    diagnostics: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// With their lines of source
    Rich,
    /// `a.frag:14:20: error: ...`
    Lines,
    /// An object a line
    Json,
    /// As `glGetShaderInfoLog` does: `ERROR: 0:14: ...`
    InfoLog,
}

impl Reporting {
    pub const LINES: Self = Self { diagnostics: Format::Lines };

    /// Whether a person reads standard error, so that progress and totals may go there too.
    pub fn is_for_people(&self) -> bool {
        self.diagnostics == Format::Rich
    }

    /// Writes `report` to standard error, in colour on a terminal.
    pub fn show(&self, report: &Report) {
        self.show_for(report, None);
    }

    /// `job` says which of a build's translations the report is about, where the file does not.
    pub fn show_for(&self, report: &Report, job: Option<&str>) {
        if report.is_empty() {
            return;
        }
        let text = match self.diagnostics {
            Format::Rich => report.colored(),
            Format::Lines => report.lines(),
            Format::Json => json(report, job),
            Format::InfoLog => report.info_log(),
        };
        let heading = job.filter(|_| self.diagnostics != Format::Json).map(heading);
        files::show(&(heading.unwrap_or_default() + &text));
    }
}

/// The line before the diagnostics of a build's `job`.
pub fn heading(job: &str) -> String {
    format!("In {}:\n", printable(job))
}

fn json(report: &Report, job: Option<&str>) -> String {
    let objects = report.iter().map(|(diagnostic, at)| {
        let at = at.as_ref();
        serde_json::json!({
            "severity": diagnostic.severity().name(),
            "message": diagnostic.message(),
            "notes": diagnostic.notes(),
            "file": at.map(|at| at.file),
            "line": at.map(|at| at.line),
            "column": at.map(|at| at.column),
            "job": job,
        })
    });
    objects.map(|object| format!("{object}\n")).collect()
}
