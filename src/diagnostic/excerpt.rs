//! The source lines that are shown with a diagnostic. Showing only an excerpt of each line bounds
//! the output, however long the lines are.

use std::ops::Range;

use codespan_reporting::diagnostic as codespan;
use codespan_reporting::files::{Error as FilesError, Files};

use super::report::printable;
use super::{Diagnostic, Severity, SourceFile, Sources, Span, line_starts};

/// The part of one line around a label.
struct Excerpt {
    file: String,
    line: i64,
    /// The number of columns that are cut off at the left.
    skipped: usize,
    /// The offset of `text` in the sources.
    start: u32,
    text: String,
}

impl Excerpt {
    /// The bytes that are kept on each side.
    const CONTEXT: u32 = 160;

    /// The excerpt around `offset`, which is in `file` and starts a character.
    fn around(offset: u32, file: &SourceFile, sources: &Sources) -> Option<Self> {
        let near =
            Span { start: offset.saturating_sub(Self::CONTEXT), end: offset + Self::CONTEXT };
        let near = file.range(near);
        let before = &file.text[near.start..(offset - file.start) as usize];
        let from = near.start + line_starts(before.as_bytes()).last().unwrap_or(0);
        let text = file.text[from..near.end].split(['\n', '\r']).next()?;
        let start = file.start + from as u32;
        let location = sources.locate(Span { start, end: start })?;
        Some(Self {
            file: printable(location.file),
            line: location.line,
            skipped: location.column - 1,
            start,
            text: printable(text),
        })
    }

    fn contains(&self, offset: u32) -> bool {
        (self.start..=self.start + self.text.len() as u32).contains(&offset)
    }
}

/// The excerpts of one diagnostic. The renderer sees each as a file of one line.
#[derive(Default)]
pub(super) struct Excerpts(Vec<Excerpt>);

impl Excerpts {
    /// `diagnostic` as the renderer accepts it. This adds the excerpts that it points into.
    pub fn convert(
        &mut self,
        diagnostic: &Diagnostic,
        sources: &Sources,
    ) -> codespan::Diagnostic<usize> {
        let severity = match diagnostic.severity() {
            Severity::Error => codespan::Severity::Error,
            Severity::Warning => codespan::Severity::Warning,
        };
        let mut converted = codespan::Diagnostic::new(severity);
        converted.code = diagnostic.code().map(printable);
        converted.message = printable(diagnostic.message());

        let mut add_label = |style, span, text: &str| {
            if let Some((excerpt, range)) = self.cover(span, sources) {
                let label = codespan::Label::new(style, excerpt, range);
                converted.labels.push(label.with_message(printable(text)));
            }
        };
        let mut style = codespan::LabelStyle::Primary;
        for label in diagnostic.labels() {
            add_label(style, label.span, &label.text);
            style = codespan::LabelStyle::Secondary;
        }
        if let Some(definition) = sources.macro_definition(diagnostic.span()) {
            add_label(codespan::LabelStyle::Secondary, definition, "expanded from this macro");
        }

        for note in diagnostic.notes() {
            converted.notes.push(printable(note));
        }
        let mut span = diagnostic.span();
        while let Some(file) = sources.file_at(span.start) {
            span = file.included_at;
            if let Some(include) = sources.locate(span) {
                let name = printable(include.file);
                converted.notes.push(format!("included from {name}:{}", include.line));
            }
        }
        converted
    }

    /// The index of the excerpt that contains the start of `span`, and the span's part of it.
    fn cover(&mut self, span: Span, sources: &Sources) -> Option<(usize, Range<usize>)> {
        let file = sources.file_at(span.start)?;
        let range = file.range(span);
        let start = file.start + range.start as u32;
        let end = file.start + range.end as u32;
        if !self.0.iter().any(|excerpt| excerpt.contains(start)) {
            self.0.push(Excerpt::around(start, file, sources)?);
        }
        let index = self.0.iter().position(|excerpt| excerpt.contains(start))?;
        let excerpt = &self.0[index];
        let local_start = (start - excerpt.start) as usize;
        let local_end = ((end - excerpt.start) as usize).min(excerpt.text.len());
        Some((index, local_start..local_end))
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
        let before = excerpt.text.char_indices().take_while(|&(offset, _)| offset < byte).count();
        Ok(excerpt.skipped + before + 1)
    }

    fn line_range(&'a self, id: usize, _: usize) -> Result<Range<usize>, FilesError> {
        Ok(0..self.0[id].text.len())
    }
}
