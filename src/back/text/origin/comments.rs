//! Which line of the output each comment goes with, and how it is written there.

use std::iter::Peekable;
use std::vec::IntoIter;

use hashbrown::{HashMap, HashSet};

use super::places::Places;
use super::{Line, Output};
use crate::diagnostic::{Comment, Role, Sources, Span, printable};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    Above,
    Beside,
    Below,
}

/// A line of the writer's text, and a side of it.
type Slot = (usize, Side);

/// The comments that are still to be written, in the order of the output.
pub(super) struct Comments<'a>(Peekable<IntoIter<(Slot, &'a str)>>);

impl<'a> Comments<'a> {
    pub fn new(sources: &'a Sources, places: &Places, lines: &[Line<'_>]) -> Self {
        // The first line of most targets names the version, and must stay the first.
        let names_version = lines.first().is_some_and(|it| it.code.starts_with(['#', '/']));
        let top = (0, if names_version { Side::Below } else { Side::Above });
        let end = (lines.len().saturating_sub(1), Side::Below);
        let mut chooser = Chooser { places, first_lines: HashMap::new() };
        let mut headers = HashSet::new();
        let mut placed = Vec::new();
        for comment in &sources.comments {
            let Some(file) = sources.file_at(comment.offset) else { continue };
            let slot = match comment.role {
                Role::Header => {
                    // A file may be included several times.
                    headers.insert((&file.name, comment.offset - file.start)).then_some(top)
                }
                Role::Apart => {
                    let next =
                        places.within(comment.offset..file.start + file.text.len() as u32).first();
                    Some(next.map_or(end, |next| (next.output_line, Side::Above)))
                }
                Role::Leading | Role::Trailing => chooser.slot(comment),
            };
            placed.extend(slot.map(|slot| (slot, &*comment.text)));
        }
        tiny_sort::stable::sort_by_key(&mut placed, |&(slot, _)| slot);
        Self(placed.into_iter().peekable())
    }

    pub fn write_above(&mut self, line: usize, indentation: &str, out: &mut Output) {
        self.write_lines((line, Side::Above), indentation, out);
    }

    /// Writes what follows the code of `line`. Returns whether that has ended the line.
    pub fn write_after(&mut self, line: usize, indentation: &str, out: &mut Output) -> bool {
        let length = out.text.len();
        while let Some(comment) = self.next((line, Side::Beside)) {
            for part in spell(comment) {
                out.append(|text| text.extend([" ", &part]));
            }
        }
        self.write_lines((line, Side::Below), indentation, out);
        let has_written = out.text.len() > length;
        if has_written {
            out.end_line();
        }
        has_written
    }

    fn write_lines(&mut self, slot: Slot, indentation: &str, out: &mut Output) {
        while let Some(comment) = self.next(slot) {
            for part in spell(comment) {
                out.line(&[indentation, &part]);
            }
        }
    }

    fn next(&mut self, slot: Slot) -> Option<&'a str> {
        self.0.next_if(|&(other, _)| other == slot).map(|(_, comment)| comment)
    }
}

struct Chooser<'a> {
    places: &'a Places,
    /// For each subject so far, the first line that comes from it.
    first_lines: HashMap<Span, usize>,
}

impl Chooser<'_> {
    /// A comment whose statement is gone goes to a neighbour. One whose function or global is gone
    /// has no slot.
    fn slot(&mut self, comment: &Comment) -> Option<Slot> {
        let &Comment { offset, subject, item, role, .. } = comment;
        let own = self.places.within(subject.start..subject.end);
        if let Some(start) = own.first() {
            if role == Role::Trailing && !comment.text.contains(['\n', '\r']) {
                return Some((start.output_line, Side::Beside));
            }
            // A pass may have moved parts of the statement into lines before it.
            let first = || own.iter().map(|place| place.output_line).min().unwrap_or_default();
            return Some((*self.first_lines.entry(subject).or_insert_with(first), Side::Above));
        }
        if let Some(next) = self.places.within(offset.max(item.start)..item.end).first() {
            return Some((next.output_line, Side::Above));
        }
        let last = self.places.within(item.start..item.end).last()?;
        Some((last.output_line, Side::Below))
    }
}

/// The lines of a comment, in a form that every target reads as a comment and nothing else.
fn spell(comment: &str) -> Vec<String> {
    let Some(inside) = comment.strip_prefix("/*").and_then(|rest| rest.strip_suffix("*/")) else {
        return vec![line_comment(&comment[2..])];
    };
    // In WGSL, block comments nest.
    if !inside.contains(['\n', '\r']) && !comment[1..].contains("/*") {
        return vec![printable(comment)];
    }
    let inside = inside.replace("\r\n", "\n");
    let mut lines = Vec::new();
    for line in inside.trim_matches(|it: char| it == '*' || it.is_whitespace()).split(['\n', '\r'])
    {
        let line = line.trim_start();
        let text = line.strip_prefix('*').map_or_else(|| format!(" {line}"), str::to_owned);
        lines.push(line_comment(&text));
    }
    lines
}

/// `text` after `//`.
pub(super) fn line_comment(text: &str) -> String {
    let comment = format!("//{}", printable(text).trim_end());
    // A backslash, which C also spells `??/`, would join the next line to the comment.
    if comment.ends_with('\\') || comment.ends_with("??/") { comment + " //" } else { comment }
}
