//! The text of a shader and its includes, in one range of offsets.

use std::sync::Arc;

use super::Comment;

/// A range of bytes in [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

impl Span {
    /// No place. Offsets start at 1.
    pub const NONE: Self = Self { start: 0, end: 0 };

    /// The bytes `range` of a text that is the only file of its sources.
    pub(crate) fn of(range: std::ops::Range<usize>) -> Self {
        Self { start: range.start as u32 + 1, end: range.end as u32 + 1 }
    }

    /// Where a span of such a text lies once the text is moved to the offset `start`.
    pub(crate) fn rebased(self, start: u32) -> Self {
        if self == Self::NONE {
            self
        } else {
            Self { start: self.start + start - 1, end: self.end + start - 1 }
        }
    }

    /// The least span that covers both.
    #[inline]
    #[must_use]
    pub fn to(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

/// One file of [`Sources`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SourceFile {
    /// What diagnostics call it.
    pub name: Arc<str>,
    /// Its contents.
    pub text: Arc<str>,
    /// The offset of its first byte.
    pub start: u32,
    /// The `#include` that brought it in, or [`Span::NONE`].
    pub included_at: Span,
}

/// A place as the user counts it, after `#line`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location<'a> {
    /// The file's name, or the one that `#line` gave.
    pub file: &'a str,
    /// The source string number: 0 unless `#line` gave one.
    pub string: i64,
    /// From 1.
    pub line: i64,
    /// In characters, from 1.
    pub column: usize,
    /// The text of the span that starts here.
    pub text: &'a str,
}

/// What a `#line` says of the text from `start` on.
#[derive(Clone, Debug)]
struct LineMark {
    start: u32,
    /// What to add to the physical line number.
    shift: i64,
    string: i64,
    name: Option<Arc<str>>,
}

/// Everything that a [`Span`] can point into.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
    /// Sorted by `start`.
    marks: Vec<LineMark>,
    expansions: Vec<Expansion>,
    /// In order. They are collected only on request.
    pub(crate) comments: Vec<Comment>,
}

/// One use of a macro.
#[derive(Clone, Copy, Debug)]
struct Expansion {
    used: Span,
    defined: Span,
}

/// The offset after each line break in `text`. CR, LF and CRLF each count once.
pub(crate) fn line_starts(text: &[u8]) -> impl Iterator<Item = usize> {
    memchr::memchr2_iter(b'\n', b'\r', text)
        .filter(|&at| text[at] == b'\n' || text.get(at + 1) != Some(&b'\n'))
        .map(|at| at + 1)
}

impl Sources {
    /// Adds a file after the others.
    pub(crate) fn add(&mut self, name: Arc<str>, text: Arc<str>, included_at: Span) -> &SourceFile {
        let start = self.end() + 1;
        self.files.push(SourceFile { name, text, start, included_at });
        &self.files[self.files.len() - 1]
    }

    /// Adds the files of `other`, unless they are here already. Returns where they start.
    pub(crate) fn append(&mut self, other: &Self) -> u32 {
        let is_first = |file: &&SourceFile| {
            other.files.first().is_some_and(|first| Arc::ptr_eq(&first.text, &file.text))
        };
        if let Some(first) = self.files.iter().find(is_first) {
            return first.start;
        }
        let start = self.end() + 1;
        for file in &other.files {
            self.add(
                Arc::clone(&file.name),
                Arc::clone(&file.text),
                file.included_at.rebased(start),
            );
        }
        for mark in &other.marks {
            self.marks.push(LineMark { start: mark.start + start - 1, ..mark.clone() });
        }
        for &Expansion { used, defined } in &other.expansions {
            self.record_expansion(used.rebased(start), defined.rebased(start));
        }
        self.comments.extend(other.comments.iter().map(|comment| comment.rebased(start)));
        start
    }

    /// Whether two spans start at the same place of one file, which may have been read twice.
    pub(crate) fn is_same_place(&self, one: Span, other: Span) -> bool {
        let place = |span: Span| {
            self.file_at(span.start).map(|file| (span.start - file.start, &file.name, &file.text))
        };
        place(one).is_some() && place(one) == place(other)
    }

    /// The main file, then its includes in the order of their first use.
    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    pub(crate) fn end(&self) -> u32 {
        self.files.last().map_or(0, |file| file.start + file.text.len() as u32)
    }

    pub(crate) fn clear(&mut self) {
        self.files.clear();
        self.marks.clear();
        self.expansions.clear();
        self.comments.clear();
    }

    pub(crate) fn file_at(&self, offset: u32) -> Option<&SourceFile> {
        let started = self.files.partition_point(|file| file.start <= offset);
        self.files[..started].last()
    }

    /// The text under `span`, cut at the end of the file where it starts.
    pub fn text(&self, span: Span) -> &str {
        let Some(file) = self.file_at(span.start) else { return "" };
        &file.text[file.range(span)]
    }

    /// The same without regard for characters.
    #[inline]
    pub(crate) fn bytes(&self, span: Span) -> &[u8] {
        let Some(file) = self.file_at(span.start) else { return &[] };
        let rest = file.text.as_bytes().get((span.start - file.start) as usize..);
        let rest = rest.unwrap_or_default();
        rest.get(..span.end.saturating_sub(span.start) as usize).unwrap_or(rest)
    }

    /// Records a `#line`. What it leaves out stays as it was.
    #[cold]
    pub(crate) fn renumber(
        &mut self,
        start: u32,
        shift: i64,
        string: Option<i64>,
        name: Option<Arc<str>>,
    ) {
        let earlier = self.mark(start);
        let string = string.or(earlier.map(|mark| mark.string)).unwrap_or(0);
        let name = name.or_else(|| earlier?.name.clone());
        let index = self.marks.partition_point(|mark| mark.start <= start);
        self.marks.insert(index, LineMark { start, shift, string, name });
    }

    /// The `#line` that is in force at `offset`.
    fn mark(&self, offset: u32) -> Option<&LineMark> {
        let file = self.file_at(offset)?;
        let started = self.marks.partition_point(|mark| mark.start <= offset);
        self.marks[..started].last().filter(|mark| mark.start >= file.start)
    }

    /// The source string number at `offset`, and what `#line` adds to the line number there.
    pub(crate) fn numbering(&self, offset: u32) -> (i64, i64) {
        self.mark(offset).map_or((0, 0), |mark| (mark.string, mark.shift))
    }

    /// The name that `#line` gives the file at `offset`.
    pub(crate) fn given_name(&self, offset: u32) -> Option<&str> {
        self.mark(offset)?.name.as_deref()
    }

    #[inline]
    pub(crate) fn record_expansion(&mut self, used: Span, defined: Span) {
        self.expansions.push(Expansion { used, defined });
    }

    /// The definition of a macro that supplied the first or the last token of `span`.
    pub(super) fn macro_definition(&self, span: Span) -> Option<Span> {
        for &Expansion { used, defined } in &self.expansions {
            if used.start == span.start || used.end == span.end {
                return Some(defined);
            }
        }
        None
    }

    /// Where `span` starts. This reads the file up to there.
    pub fn locate(&self, span: Span) -> Option<Location<'_>> {
        let file = self.file_at(span.start)?;
        let before = &file.text[..file.range(span).start];
        let mut line = 1;
        let mut line_start = 0;
        for start in line_starts(before.as_bytes()) {
            line += 1;
            line_start = start;
        }
        let (string, shift) = self.numbering(span.start);
        Some(Location {
            file: self.given_name(span.start).unwrap_or(&file.name),
            string,
            line: line + shift,
            column: before[line_start..].chars().count() + 1,
            text: &file.text[file.range(span)],
        })
    }
}

impl SourceFile {
    /// The whole characters of this file that `span` touches.
    pub(super) fn range(&self, span: Span) -> std::ops::Range<usize> {
        let local = |offset: u32| (offset.saturating_sub(self.start) as usize).min(self.text.len());
        let mut start = local(span.start);
        while !self.text.is_char_boundary(start) {
            start -= 1;
        }
        let mut end = local(span.end).max(start);
        while !self.text.is_char_boundary(end) {
            end += 1;
        }
        start..end
    }
}
