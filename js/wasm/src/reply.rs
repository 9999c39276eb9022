//! What a call sends back: a record in JSON, the reflection in JSON, and the code of each stage.

use std::cell::RefCell;

use chamfer::settings::Change;
use chamfer::{Output, Reflection, Report, Stage};
use serde::Serialize;

use crate::host;

thread_local! {
    /// What `--print-after` has found during this call.
    static CHANGES: RefCell<Vec<Change>> = const { RefCell::new(Vec::new()) };
}

pub fn note_change(change: Change) {
    CHANGES.with_borrow_mut(|changes| changes.push(change));
}

#[derive(Default)]
pub struct Reply {
    pub outputs: Vec<Output>,
    pub reflection: Option<Reflection>,
    pub report: Report,
}

#[derive(Serialize)]
struct Record<'a> {
    stages: Vec<Stage>,
    diagnostics: Vec<Diagnostic<'a>>,
    changes: Vec<Change>,
}

#[derive(Serialize)]
struct Diagnostic<'a> {
    severity: &'static str,
    code: &'static str,
    message: &'a str,
    notes: &'a [String],
    location: Option<Location<'a>>,
    rendered: String,
}

#[derive(Serialize)]
struct Location<'a> {
    file: &'a str,
    line: i64,
    column: usize,
    length: usize,
}

impl From<Report> for Reply {
    fn from(report: Report) -> Self {
        Self { report, ..Self::default() }
    }
}

impl Reply {
    pub fn send(&self) {
        host::send_json(&Record {
            stages: self.outputs.iter().map(|output| output.stage).collect(),
            diagnostics: diagnostics(&self.report),
            changes: CHANGES.take(),
        });
        host::send_json(&self.reflection);
        for output in &self.outputs {
            match output.code.as_words() {
                Some(words) => host::send_words(words),
                None => host::send(output.code.as_str().expect("all other code is text")),
            }
        }
    }
}

fn diagnostics(report: &Report) -> Vec<Diagnostic<'_>> {
    let mut diagnostics = Vec::new();
    for ((diagnostic, location), alone) in report.iter().zip(report.split()) {
        diagnostics.push(Diagnostic {
            severity: diagnostic.severity().name(),
            code: diagnostic.code().unwrap_or_default(),
            message: diagnostic.message(),
            notes: diagnostic.notes(),
            location: location.map(|at| Location {
                file: at.file,
                line: at.line,
                column: at.column,
                length: at.text.chars().count(),
            }),
            rendered: alone.to_string(),
        });
    }
    diagnostics
}
