//! `#line`, wherever a compiler that counts lines would otherwise get the source's wrong.

use hashbrown::HashMap;

use super::comments::line_comment;
use super::places::{Place, Places};
use super::{LineInfo, Output};
use crate::diagnostic::{Sources, printable};

/// What the code that has no source is said to come from. Its lines are those of the output.
const GENERATED: File<'static> = File { name: "<generated>", string: 0 };
/// Every compiler accepts a line up to this one, and a name of this many characters.
const LAST_LINE: i64 = (1 << 24) - 1;
const LONGEST_NAME: usize = 250;

/// A file as the source's own `#line` calls it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct File<'a> {
    name: &'a str,
    string: i64,
}

pub(super) struct LineDirectives<'a> {
    style: LineInfo,
    sources: &'a Sources,
    /// The file that the last directive has named, and what it adds to the lines of the output.
    current: Option<(File<'a>, i64)>,
    /// GLSL's numbers for the files other than the main one.
    numbers: HashMap<File<'a>, i64>,
    /// The highest number that the main file gives itself.
    last_own_number: i64,
}

impl<'a> LineDirectives<'a> {
    /// `None` if `style` has no directives.
    pub fn new(style: LineInfo, sources: &'a Sources, places: &Places) -> Option<Self> {
        let strings = places.within(0..u32::MAX).iter().map(|it| sources.numbering(it.offset).0);
        let last_own_number = strings.max().unwrap_or(0).clamp(0, LAST_LINE);
        let numbers = HashMap::new();
        (style != LineInfo::SourceMap).then_some(Self {
            style,
            sources,
            current: None,
            numbers,
            last_own_number,
        })
    }

    /// Makes what is written next count as coming from `place`, or from no source.
    pub fn write(&mut self, place: Option<Place>, out: &mut Output) {
        let current_file = self.current.map(|(file, _)| file);
        let origin = place.map(|place| self.origin(place));
        let is_right = match (origin, self.current) {
            (Some((file, line)), Some((current, shift))) => {
                file == current && line == out.lines as i64 + shift
            }
            (Some(_), None) => false,
            (None, _) => current_file.is_none_or(|file| file == GENERATED),
        };
        if is_right {
            return;
        }
        out.end_line();
        let (file, line) = origin.unwrap_or((GENERATED, out.lines as i64 + 2));
        // Before GLSL 3.30 the number is that of the directive's own line.
        let counts_itself = matches!(self.style, LineInfo::Numbered(it) if !it.at_least(100, 330));
        let number = line - i64::from(counts_itself);
        let name = if current_file == Some(file) { String::new() } else { self.spell(file) };
        out.line(&[&format!("#line {number}{name}")]);
        self.current = Some((file, line - out.lines as i64));
    }

    /// The file and the line that a diagnostic at `place` would name.
    fn origin(&self, place: Place) -> (File<'a>, i64) {
        let sources = self.sources;
        let (string, shift) = sources.numbering(place.offset);
        let name = sources.given_name(place.offset).unwrap_or(&sources.files()[place.file].name);
        (File { name, string }, (place.line as i64 + 1 + shift).clamp(1, LAST_LINE))
    }

    /// What follows the number of the line.
    fn spell(&mut self, file: File<'a>) -> String {
        let start = file.name.char_indices().rev().nth(LONGEST_NAME - 1).map_or(0, |(at, _)| at);
        let name = &file.name[start..];
        if self.style == LineInfo::Named {
            // Compilers disagree about escapes here, and `??` may start a trigraph.
            let name = printable(name).replace('\\', "/").replace('"', "'").replace("??", "__");
            return format!(" \"{name}\"");
        }
        if self.sources.files().first().is_some_and(|main| *main.name == *file.name) {
            return format!(" {}", file.string.clamp(0, LAST_LINE));
        }
        let next = self.last_own_number + 1 + self.numbers.len() as i64;
        let number = *self.numbers.entry(file).or_insert(next);
        format!(" {number} {}", line_comment(&format!(" {name}")))
    }
}
