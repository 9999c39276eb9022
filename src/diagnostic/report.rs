//! Diagnostics together with their sources, ready to be shown.

use std::fmt::{self, Write};
use std::sync::Arc;

use codespan_reporting::term::{self, termcolor};

use super::excerpt::Excerpts;
use super::{Diagnostic, Location, Severity, Sources, Span, codes, fill_codes};

/// The errors and warnings of a run. `Display` shows each with its source lines.
#[derive(Clone, Default)]
pub struct Report {
    entries: Vec<(Diagnostic, Arc<Sources>)>,
}

impl Report {
    /// Diagnostics that point into `sources`.
    pub fn new(sources: &Sources, diagnostics: impl IntoIterator<Item = Diagnostic>) -> Self {
        let mut report = Self::default();
        report.add(sources, diagnostics);
        report
    }

    /// A diagnostic that points into `text` alone, which is called `name` and is no shader.
    pub(crate) fn about(name: &str, text: &str, diagnostic: Diagnostic) -> Self {
        let mut sources = Sources::default();
        sources.add(name.into(), text.into(), Span::NONE);
        Self::new(&sources, [diagnostic.or_code(codes::SETTINGS_FILE)])
    }

    /// Gives `code` to each diagnostic that has none.
    #[must_use]
    pub fn or_code(mut self, code: &'static str) -> Self {
        for (diagnostic, _) in &mut self.entries {
            fill_codes(std::slice::from_mut(diagnostic), code);
        }
        self
    }

    /// Adds `note` to each diagnostic.
    #[cfg(feature = "build")]
    pub(crate) fn with_note(self, note: &str) -> Self {
        let mut entries = Vec::new();
        for (diagnostic, sources) in self.entries {
            entries.push((diagnostic.with_note(note), sources));
        }
        Self { entries }
    }

    /// Adds diagnostics that point into `sources`.
    pub fn add(&mut self, sources: &Sources, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        self.add_all(sources, &mut diagnostics.into_iter());
    }

    fn add_all(&mut self, sources: &Sources, diagnostics: &mut dyn Iterator<Item = Diagnostic>) {
        // Most translations have no diagnostic, and so copy no sources.
        let mut shared: Option<Arc<Sources>> = None;
        for diagnostic in diagnostics {
            let sources = shared.get_or_insert_with(|| Arc::new(sources.clone()));
            self.entries.push((diagnostic, Arc::clone(sources)));
        }
    }

    /// Adds everything in `other`.
    pub fn append(&mut self, other: Self) {
        self.entries.extend(other.entries);
    }

    /// This report, then `later`.
    #[must_use]
    pub fn and(mut self, later: Self) -> Self {
        self.append(later);
        self
    }

    /// Whether there is nothing to show.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Whether the shaders were rejected.
    pub fn has_errors(&self) -> bool {
        self.entries.iter().any(|(diagnostic, _)| diagnostic.severity() == Severity::Error)
    }

    /// Each diagnostic, with its place if it has one.
    pub fn iter(&self) -> impl Iterator<Item = (&Diagnostic, Option<Location<'_>>)> {
        self.entries
            .iter()
            .map(|(diagnostic, sources)| (diagnostic, sources.locate(diagnostic.span())))
    }

    /// A report for each diagnostic, to show them apart.
    pub fn split(&self) -> impl Iterator<Item = Self> {
        self.entries.iter().map(|entry| Self { entries: vec![entry.clone()] })
    }

    /// The names of the files that had been read for each diagnostic.
    pub(crate) fn files(&self) -> impl Iterator<Item = &Arc<str>> {
        self.entries.iter().flat_map(|(_, sources)| sources.files()).map(|file| &file.name)
    }

    /// One line a diagnostic, as `glGetShaderInfoLog` gives them: `ERROR: 0:14: ...`.
    pub fn info_log(&self) -> String {
        let mut log = String::new();
        for (diagnostic, location) in self.iter() {
            let severity = diagnostic.severity().name().to_ascii_uppercase();
            let place = location.map_or(String::new(), |at| format!("{}:{}: ", at.string, at.line));
            let _ = writeln!(log, "{severity}: {place}{}", printable(diagnostic.message()));
        }
        log
    }

    /// One line for each diagnostic and each note, as editors and build systems read them:
    /// `a.frag:14:20: error: ... [syntax]`.
    pub fn lines(&self) -> String {
        self.format_lines(true)
    }

    /// [`lines`](Self::lines), with the codes or as glslc has them.
    pub(crate) fn format_lines(&self, shows_codes: bool) -> String {
        let mut lines = String::new();
        for (diagnostic, location) in self.iter() {
            let place = location.map_or(String::new(), |at| {
                format!("{}:{}:{}: ", printable(at.file), at.line, at.column)
            });
            let severity = diagnostic.severity().name();
            let code = diagnostic.code().filter(|_| shows_codes);
            let code = code.map_or(String::new(), |code| format!(" [{}]", printable(code)));
            let _ = writeln!(lines, "{place}{severity}: {}{code}", printable(diagnostic.message()));
            for note in diagnostic.notes() {
                let _ = writeln!(lines, "{place}note: {}", printable(note));
            }
        }
        lines
    }

    /// What `Display` shows, with a terminal's colours.
    pub fn colored(&self) -> String {
        self.render(termcolor::Buffer::ansi())
    }

    fn render(&self, mut buffer: termcolor::Buffer) -> String {
        for (diagnostic, sources) in &self.entries {
            let mut excerpts = Excerpts::default();
            let shown = excerpts.convert(diagnostic, sources);
            term::emit_to_write_style(&mut buffer, &term::Config::default(), &excerpts, &shown)
                .expect("labels lie within their excerpts");
        }
        String::from_utf8_lossy(buffer.as_slice()).into_owned()
    }
}

impl From<Diagnostic> for Report {
    /// For a diagnostic that points at no source.
    fn from(diagnostic: Diagnostic) -> Self {
        Self::new(&Sources::default(), [diagnostic])
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.render(termcolor::Buffer::no_color()))
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "\n{self}")
    }
}

impl std::error::Error for Report {}

/// `text` without control characters and those that change the direction of writing. Each
/// replacement has the same length in bytes, so offsets stay valid.
pub(crate) fn printable(text: &str) -> String {
    let replacement = |character| match character {
        '\0'..='\x08' | '\n'..='\x1f' | '\x7f' => ' ',
        '\u{80}'..='\u{9f}' => '·',
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    text.chars().map(replacement).collect()
}
