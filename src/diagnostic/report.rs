//! Diagnostics together with their sources, ready to be shown.

use std::fmt::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use codespan_reporting::diagnostic as shown;
use codespan_reporting::files::{Error as FilesError, Files};
use codespan_reporting::term::{self, termcolor};

use super::{Diagnostic, Location, Severity, Sources, Span, line_starts};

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

    /// A diagnostic that points into `text` alone, which is called `name`.
    pub(crate) fn about(name: &str, text: &str, diagnostic: Diagnostic) -> Self {
        let mut sources = Sources::default();
        sources.add(name.into(), text.into(), Span::NONE);
        Self::new(&sources, [diagnostic])
    }

    /// Adds `note` to each diagnostic.
    #[cfg(feature = "cli")]
    pub(crate) fn with_note(self, note: &str) -> Self {
        Self {
            entries: self
                .entries
                .into_iter()
                .map(|(it, sources)| (it.with_note(note), sources))
                .collect(),
        }
    }

    /// Adds diagnostics that point into `sources`.
    pub fn add(&mut self, sources: &Sources, diagnostics: impl IntoIterator<Item = Diagnostic>) {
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

    /// Whether the shaders were refused.
    pub fn has_errors(&self) -> bool {
        self.entries.iter().any(|(diagnostic, _)| diagnostic.severity() == Severity::Error)
    }

    /// Each diagnostic, with its place if it has one.
    pub fn iter(&self) -> impl Iterator<Item = (&Diagnostic, Option<Location<'_>>)> {
        self.entries
            .iter()
            .map(|(diagnostic, sources)| (diagnostic, sources.locate(diagnostic.span())))
    }

    /// One line a diagnostic, as `glGetShaderInfoLog` gives them: `ERROR: 0:14: ...`.
    pub fn info_log(&self) -> String {
        let mut log = String::new();
        for (diagnostic, location) in self.iter() {
            let severity = diagnostic.severity().name().to_uppercase();
            let place = location.map_or(String::new(), |at| format!("{}:{}: ", at.string, at.line));
            let _ = writeln!(log, "{severity}: {place}{}", printable(diagnostic.message()));
        }
        log
    }

    /// One line for each diagnostic and each note, as editors and build systems read them:
    /// `a.frag:14:20: error: ...`.
    pub fn lines(&self) -> String {
        let mut lines = String::new();
        for (diagnostic, location) in self.iter() {
            let place = location.map_or(String::new(), |at| {
                format!("{}:{}:{}: ", printable(at.file), at.line, at.column)
            });
            let notes = diagnostic.notes().iter().map(|note| ("note", note.as_str()));
            for (kind, text) in
                [(diagnostic.severity().name(), diagnostic.message())].into_iter().chain(notes)
            {
                let _ = writeln!(lines, "{place}{kind}: {}", printable(text));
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
            let mut excerpts = Excerpts(Vec::new());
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

/// `text` without the characters that steer a terminal or turn a line around. Stand-ins are as
/// long, so offsets hold.
pub(crate) fn printable(text: &str) -> String {
    let stand_in = |character| match character {
        '\0'..='\x08' | '\n'..='\x1f' | '\x7f' => ' ',
        '\u{80}'..='\u{9f}' => '·',
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    text.chars().map(stand_in).collect()
}

/// The part of one line around a label. Showing excerpts bounds the output however long the lines
/// are.
struct Excerpt {
    file: String,
    line: i64,
    /// Columns cut off at the left.
    skipped: usize,
    start: u32,
    text: String,
}

struct Excerpts(Vec<Excerpt>);

impl Excerpts {
    const CONTEXT: u32 = 160;

    fn convert(&mut self, diagnostic: &Diagnostic, sources: &Sources) -> shown::Diagnostic<usize> {
        let mut labels: Vec<(Span, &str)> =
            diagnostic.labels().iter().map(|l| (l.span, l.text.as_str())).collect();
        if let Some((_, defined)) = sources.expansion_at(diagnostic.span()) {
            labels.push((defined, "expanded from this macro"));
        }
        let labels = labels.into_iter().enumerate().filter_map(|(index, (span, text))| {
            let style =
                if index == 0 { shown::LabelStyle::Primary } else { shown::LabelStyle::Secondary };
            let (excerpt, range) = self.cover(span, sources)?;
            Some(shown::Label::new(style, excerpt, range).with_message(printable(text)))
        });
        let mut notes = Vec::from_iter(diagnostic.notes().iter().map(|note| printable(note)));
        let mut inner = diagnostic.span();
        while let Some(index) = sources.file_index(inner.start) {
            inner = sources.files()[index].included_at;
            notes.extend(
                sources
                    .locate(inner)
                    .map(|at| format!("included from {}:{}", printable(at.file), at.line)),
            );
        }
        let severity = match diagnostic.severity() {
            Severity::Error => shown::Severity::Error,
            Severity::Warning => shown::Severity::Warning,
        };
        shown::Diagnostic::new(severity)
            .with_message(printable(diagnostic.message()))
            .with_labels(labels.collect())
            .with_notes(notes)
    }

    /// The excerpt that holds the start of `span`, and the span's part of it.
    fn cover(&mut self, span: Span, sources: &Sources) -> Option<(usize, Range<usize>)> {
        let file = &sources.files()[sources.file_index(span.start)?];
        let range = file.range(span);
        let start = file.start + range.start as u32;
        let end = file.start + range.end as u32;
        let holds = |excerpt: &Excerpt| {
            (excerpt.start..=excerpt.start + excerpt.text.len() as u32).contains(&start)
        };
        if !self.0.iter().any(holds) {
            let near = file.range(Span {
                start: start.saturating_sub(Self::CONTEXT),
                end: start + Self::CONTEXT,
            });
            let from = near.start
                + line_starts(file.text[near.start..range.start].as_bytes()).last().unwrap_or(0);
            let text = file.text[from..near.end].split(['\n', '\r']).next()?;
            let start = file.start + from as u32;
            let at = sources.locate(Span { start, end: start })?;
            let file = printable(at.file);
            let text = printable(text);
            self.0.push(Excerpt { file, line: at.line, skipped: at.column - 1, start, text });
        }
        let index = self.0.iter().position(holds)?;
        let excerpt = &self.0[index];
        Some((
            index,
            (start - excerpt.start) as usize
                ..((end - excerpt.start) as usize).min(excerpt.text.len()),
        ))
    }
}

impl<'a> Files<'a> for Excerpts {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<&'a str, FilesError> {
        Ok(&self.0[id].file)
    }

    fn source(&'a self, id: usize) -> Result<&'a str, FilesError> {
        Ok(&self.0[id].text)
    }

    fn line_index(&'a self, _: usize, _: usize) -> Result<usize, FilesError> {
        Ok(0)
    }

    fn line_number(&'a self, id: usize, _: usize) -> Result<usize, FilesError> {
        // `#line` allows 0, of which the renderer would take the logarithm.
        Ok(self.0[id].line.max(1) as usize)
    }

    fn column_number(&'a self, id: usize, _: usize, byte: usize) -> Result<usize, FilesError> {
        let excerpt = &self.0[id];
        Ok(excerpt.skipped
            + excerpt.text.char_indices().take_while(|&(at, _)| at < byte).count()
            + 1)
    }

    fn line_range(&'a self, id: usize, _: usize) -> Result<Range<usize>, FilesError> {
        Ok(0..self.0[id].text.len())
    }
}
