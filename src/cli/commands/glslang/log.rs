//! Diagnostics in the form that scripts and editors expect of glslang: `ERROR: a.frag:14: ...`.

use super::flags::Flags;
use crate::Report;
use crate::cli::reporting::show_text;
use crate::diagnostic::{Severity, printable};
use crate::files::failure::Result;
use crate::files::writing::print;

/// Shows `report`, under the name of the `file` that it is about, if there is one.
///
/// When glslang only checks, its log is its output: it names only a file that it has something to
/// say about, and counts files as source strings.
pub fn show(file: Option<&str>, report: &Report, flags: &Flags) -> Result {
    if flags.hides_diagnostics {
        return Ok(());
    }
    let only_checks = !(flags.writes_modules() || flags.links || flags.preprocesses);
    let mut log = lines(report, flags, only_checks);
    let has_heading = if only_checks { !log.is_empty() } else { !flags.preprocesses };
    if let Some(file) = file.filter(|_| has_heading && !flags.hides_names) {
        log.insert_str(0, &format!("{}\n", printable(file)));
    }
    if only_checks {
        return print(log.as_bytes());
    }
    show_text(&log);
    Ok(())
}

fn lines(report: &Report, flags: &Flags, numbers_files: bool) -> String {
    let mut log = String::new();
    for (diagnostic, location) in report.iter() {
        if flags.hides_warnings && diagnostic.severity() != Severity::Error {
            continue;
        }
        let mut line = format!("{}: ", diagnostic.severity().name().to_uppercase());
        if let Some(at) = location {
            let file = if numbers_files { at.string.to_string() } else { at.file.into() };
            let column = if flags.shows_columns { format!(":{}", at.column) } else { "".into() };
            line += &format!("{file}:{}{column}: ", at.line);
        }
        line += diagnostic.message();
        for note in diagnostic.notes() {
            line += &format!("; {note}");
        }
        log += &printable(&line);
        log.push('\n');
    }
    log
}
