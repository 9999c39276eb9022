//! Lines, comments and conditionals in the text of a file.

use std::ops::Range;

use crate::front::{Lexer, TokenKind};
use crate::tree::Names;

/// The kind and the place of each token of `text`.
pub(super) fn tokens(text: &str) -> Vec<(TokenKind, Range<usize>)> {
    let mut names = Names::default();
    let mut lexer = Lexer::new(text.into(), 0, 0);
    let mut tokens = Vec::new();
    loop {
        let token = lexer.next_out_of_line(&mut names);
        let range = token.span.start as usize..token.span.end as usize;
        match token.kind {
            TokenKind::End => return tokens,
            TokenKind::Invalid if &text[range.clone()] == "\\" => {}
            kind => tokens.push((kind, range)),
        }
    }
}

/// What lies between the tokens of `text`, where that holds a comment.
pub(super) fn comments(text: &str) -> Vec<Range<usize>> {
    let mut gaps = Vec::new();
    let mut start = 0;
    for token in
        tokens(text).into_iter().map(|(_, range)| range).chain(Some(text.len()..text.len()))
    {
        if text[start..token.start].contains('/') {
            gaps.push(start..token.start);
        }
        start = token.end;
    }
    gaps
}

/// The offset and the name of each directive. `text` starts in the middle of a line.
pub(super) fn directives(text: &str) -> Vec<(usize, &str)> {
    let tokens = tokens(text);
    let pairs = tokens.windows(2).filter(|pair| pair[0].0 == TokenKind::Directive);
    pairs.map(|pair| (pair[0].1.start, &text[pair[1].1.clone()])).collect()
}

/// From each `#if` to its `#endif`, the inner ones first.
pub(super) fn conditionals(text: &str) -> Vec<Range<usize>> {
    let mut open = Vec::new();
    let mut closed = Vec::new();
    for (offset, name) in directives(text) {
        match name {
            "if" | "ifdef" | "ifndef" => open.push(offset),
            "endif" => closed.extend(open.pop().map(|start| start..offset)),
            _ => {}
        }
    }
    closed
}

/// Whether the only directives in `text` are whole conditionals.
pub(super) fn has_only_whole_conditionals(text: &str) -> bool {
    let whole = conditionals(text);
    directives(text).into_iter().all(|(offset, name)| {
        matches!(name, "if" | "ifdef" | "ifndef" | "elif" | "else" | "endif")
            && whole.iter().any(|it| it.start <= offset && offset <= it.end)
    })
}

/// A line that is longer than this is not searched to its start or its end.
const LONGEST_LINE: usize = 4096;

const BREAKS: [u8; 2] = *b"\n\r";

fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

/// Where the line of `offset` starts, if only blanks come before it.
pub(super) fn blank_start(text: &str, offset: usize) -> Option<usize> {
    let before = &text.as_bytes()[..offset];
    let start = offset - before.iter().rev().take_while(|byte| is_blank(byte)).count();
    let is_first = text[..start].trim_start_matches('\u{feff}').is_empty();
    (is_first || BREAKS.contains(&before[start - 1])).then_some(start)
}

/// Where the line of `offset` ends, if only blanks or a `//` comment come after it.
pub(super) fn blank_end(text: &str, offset: usize) -> Option<usize> {
    let rest = text[offset..].trim_start_matches([' ', '\t']);
    let is_over = rest.is_empty() || rest.starts_with(['\n', '\r']) || rest.starts_with("//");
    is_over.then(|| text.len() - rest.len() + rest.find(['\n', '\r']).unwrap_or(rest.len()))
}

/// The offset after the line break at `end`.
pub(super) fn next_line(text: &str, end: usize) -> usize {
    let length = if text[end..].starts_with("\r\n") { 2 } else { 1 };
    (end + length).min(text.len())
}

/// The blanks that the line of `offset` starts with.
pub(super) fn indentation(text: &str, offset: usize) -> &str {
    let from = offset.saturating_sub(LONGEST_LINE);
    let found = text.as_bytes()[from..offset].iter().rposition(|byte| BREAKS.contains(byte));
    let Some(start) = found.map(|at| from + at + 1).or((from == 0).then_some(0)) else { return "" };
    &text[start..start + text[start..].bytes().take_while(is_blank).count()]
}

/// The start of the comment lines that lead up to the line at `start`.
pub(super) fn above_comments(text: &str, mut start: usize) -> usize {
    loop {
        let earlier = text[..start].strip_suffix('\n').unwrap_or(&text[..start]);
        let earlier = earlier.strip_suffix('\r').unwrap_or(earlier);
        let line = earlier.rfind(['\n', '\r']).map_or(0, |at| at + 1);
        let opening = match earlier[line..].trim() {
            comment if comment.starts_with("//") && !comment.contains("*/") => Some(line),
            comment if comment.ends_with("*/") => {
                earlier.rfind("/*").and_then(|it| blank_start(text, it))
            }
            _ => None,
        };
        // What starts the file is about all of it, as a licence is.
        match opening.filter(|&opening| 0 < opening && opening < start) {
            Some(opening) if tokens(&text[opening..start]).is_empty() => start = opening,
            _ => return start,
        }
    }
}

/// How a file breaks and indents its lines.
#[derive(Clone, Copy)]
pub(super) struct Style {
    pub line_break: &'static str,
    level: &'static str,
}

impl Style {
    pub fn of(text: &str) -> Self {
        let line_break = match text.find(['\n', '\r']).map(|at| &text[at..]) {
            Some(rest) if rest.starts_with("\r\n") => "\r\n",
            Some(rest) if rest.starts_with('\r') => "\r",
            _ => "\n",
        };
        let mut after_braces =
            text.split('{').skip(1).map(|it| it.trim_start_matches(['\r', '\n']));
        let level = match after_braces.find(|it| it.starts_with("  ") || it.starts_with('\t')) {
            Some(line) if line.starts_with('\t') => "\t",
            Some(line) if !line.starts_with("   ") => "  ",
            _ => "    ",
        };
        Self { line_break, level }
    }

    /// New `text` as lines of this file, after a first one that has `indentation`.
    pub fn lay_out(self, text: &str, indentation: &str) -> String {
        text.replace("    ", self.level).replace('\n', &[self.line_break, indentation].concat())
    }
}

/// New `text` on one line.
pub(super) fn flatten(text: &str) -> String {
    text.replace("    ", "").replace('\n', " ")
}

pub(super) fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Whether `right` would join the token that `left` ends with.
pub(super) fn would_join(left: &str, right: &str) -> bool {
    let (Some(last), Some(first)) = (left.chars().next_back(), right.chars().next()) else {
        return false;
    };
    is_in_word(last) && is_in_word(first)
        || matches!((last, first), ('+', '+') | ('-', '-') | ('/', '/' | '*'))
}
