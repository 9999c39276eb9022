//! How diagnostics are shown.

use std::io::Write;

use crate::Report;
use crate::build::heading;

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
    /// `a.frag:14:20: error: ... [syntax]`
    Lines,
    /// The same without codes, as glslc has them.
    #[value(skip)]
    Glslc,
    /// An object a line
    Json,
    /// As `glGetShaderInfoLog` does: `ERROR: 0:14: ...`
    InfoLog,
}

impl Reporting {
    pub const GLSLC: Self = Self { diagnostics: Format::Glslc };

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
        debug_assert!(report.iter().all(|(it, _)| it.code().is_some()), "no code in {report}");
        let text = match self.diagnostics {
            Format::Rich => report.colored(),
            Format::Lines => report.lines(),
            Format::Glslc => report.format_lines(false),
            Format::Json => json(report, job),
            Format::InfoLog => report.info_log(),
        };
        match job {
            Some(job) if self.diagnostics != Format::Json => show_text(&(heading(job) + &text)),
            _ => show_text(&text),
        }
    }
}

/// Writes to standard error. If that fails, there is nowhere to say so.
pub fn show_text(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}

fn json(report: &Report, job: Option<&str>) -> String {
    let mut lines = String::new();
    for (diagnostic, location) in report.iter() {
        let location = location.as_ref();
        let object = serde_json::json!({
            "severity": diagnostic.severity().name(),
            "code": diagnostic.code(),
            "message": diagnostic.message(),
            "notes": diagnostic.notes(),
            "file": location.map(|it| it.file),
            "line": location.map(|it| it.line),
            "column": location.map(|it| it.column),
            "job": job,
        });
        lines += &format!("{object}\n");
    }
    lines
}
