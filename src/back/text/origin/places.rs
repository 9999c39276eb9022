//! The file, line and column of each mark, found in one pass over the sources.

use std::ops::Range;

use super::Line;
use crate::diagnostic::{Sources, Span, line_starts};

/// Where a line of the output comes from, whatever the source's own `#line` says.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub offset: u32,
    /// The position of the marked line in the writer's text.
    pub output_line: usize,
    /// The position of the file in the sources.
    pub file: usize,
    /// From 0.
    pub line: usize,
    /// From 0, in units of UTF-16.
    pub column: usize,
}

/// The places of all marks, by offset and then by their line in the output.
pub(super) struct Places(Vec<Place>);

impl Places {
    pub fn new(sources: &Sources, lines: &[Line<'_>]) -> Self {
        let files = sources.files();
        let mut marks: Vec<(u32, usize)> = Vec::new();
        for (position, line) in lines.iter().enumerate() {
            marks.extend(line.origin.map(|offset| (offset, position)));
        }
        marks.sort_unstable();

        let mut places: Vec<Place> = Vec::with_capacity(marks.len());
        for (offset, output_line) in marks {
            let started = files.partition_point(|file| file.start <= offset);
            let Some(file) = started.checked_sub(1) else { continue };
            let (start, mut line, mut column) = match places.last() {
                Some(last) if last.file == file => (last.offset, last.line, last.column),
                _ => (files[file].start, 0, 0),
            };
            let between = sources.text(Span { start, end: offset });
            let mut line_start = 0;
            for next in line_starts(between.as_bytes()) {
                (line, column, line_start) = (line + 1, 0, next);
            }
            column += between[line_start..].encode_utf16().count();
            places.push(Place { offset, output_line, file, line, column });
        }
        Self(places)
    }

    pub fn find(&self, offset: u32) -> Option<Place> {
        self.within(offset..offset.saturating_add(1)).first().copied()
    }

    pub fn within(&self, offsets: Range<u32>) -> &[Place] {
        let rest = &self.0[self.0.partition_point(|place| place.offset < offsets.start)..];
        &rest[..rest.partition_point(|place| place.offset < offsets.end)]
    }
}
