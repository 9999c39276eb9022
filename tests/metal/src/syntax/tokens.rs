//! Tokens, with their brackets matched.

use std::ops::{Deref, Range};

use super::{complaint, types};
use crate::Result;

const LONG_OPERATORS: [&str; 22] = [
    "<<=", ">>=", "::", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=",
    "-=", "*=", "/=", "%=", "&=", "|=", "^=",
];

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    /// Its offset in the source.
    pub start: usize,
    pub line: usize,
    /// The index of the bracket that matches it. `<` and `>` have one around template arguments.
    pub partner: Option<usize>,
}

impl Token<'_> {
    pub fn is_word(&self) -> bool {
        self.text.starts_with(|c: char| c.is_alphabetic() || c == '_')
    }
}

pub struct Tokens<'a>(Vec<Token<'a>>);

impl<'a> Deref for Tokens<'a> {
    type Target = [Token<'a>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<'a> Tokens<'a> {
    pub fn read(source: &'a str) -> Result<Self> {
        let mut tokens = Tokens(Vec::new());
        let mut open: Vec<usize> = Vec::new();
        let mut templates = Templates::default();
        let (mut start, mut line) = (0, 1);
        while start < source.len() {
            let rest = &source[start..];
            if let Some(length) = skipped_length(rest) {
                line += rest[..length].matches('\n').count();
                start += length;
                continue;
            }
            let index = tokens.len();
            let innermost = open.last().map_or("", |&at| tokens.text(at));
            let closes_angle = innermost == "<" && rest.starts_with('>');
            let text = &rest[..if closes_angle { 1 } else { token_length(rest) }];
            let previous = tokens.before(index);
            let mut partner = None;
            if matches!(text, "(" | "[" | "{") || templates.opens_arguments(previous, text, rest) {
                open.push(index);
            } else if matches!(text, ")" | "]" | "}") || closes_angle {
                if !matches!((innermost, text), ("(", ")") | ("[", "]") | ("{", "}") | ("<", ">")) {
                    return Err(complaint(source, line, &format!("`{text}` closes nothing")));
                }
                partner = open.pop();
            }
            templates.note(previous, text);
            tokens.0.push(Token { text, start, line, partner });
            if let Some(opener) = partner {
                tokens.0[opener].partner = Some(index);
            }
            start += text.len();
        }
        match open.pop() {
            Some(at) => Err(complaint(source, tokens[at].line, "this bracket is not closed")),
            None => Ok(tokens),
        }
    }

    /// The text of a token, which is empty past the end.
    pub fn text(&self, index: usize) -> &'a str {
        self.get(index).map_or("", |token| token.text)
    }

    pub fn before(&self, index: usize) -> &'a str {
        self.text(index.wrapping_sub(1))
    }

    /// The index that follows a token, or the whole group that it opens.
    pub fn after(&self, index: usize) -> usize {
        self[index].partner.unwrap_or(index).max(index) + 1
    }

    /// What lies between a bracket and its partner.
    pub fn inside(&self, open: usize) -> Range<usize> {
        open + 1..self.after(open) - 1
    }

    /// The tokens of a range that are inside none of its groups, with the bracket that opens each.
    pub fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let within = move |index: usize| (index < range.end).then_some(index);
        std::iter::successors(within(range.start), move |&index| within(self.after(index)))
    }

    /// The parts of a list, between its commas.
    pub fn split(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let commas = self.outermost(range.clone()).filter(|&at| self.text(at) == ",");
        let mut start = range.start;
        let parts =
            commas.chain([range.end]).map(|end| std::mem::replace(&mut start, end + 1)..end);
        parts.filter(|part| !part.is_empty()).collect()
    }

    pub fn opens_attributes(&self, index: usize) -> bool {
        self.text(index) == "[" && self.text(index + 1) == "["
    }
}

/// The templates that the source has declared so far.
#[derive(Default)]
struct Templates<'a> {
    names: Vec<&'a str>,
    awaits_name: bool,
}

impl<'a> Templates<'a> {
    fn note(&mut self, previous: &'a str, text: &str) {
        if text == "template" {
            self.awaits_name = true;
        } else if self.awaits_name && matches!(text, "(" | "{" | ";") {
            self.awaits_name = previous == "__attribute__" || previous == "(";
            self.names.push(previous);
        }
    }

    fn opens_arguments(&self, previous: &str, text: &str, rest: &str) -> bool {
        let is_name = |name: &str| name.starts_with(char::is_alphabetic) && name != "operator";
        let is_declared = || is_name(previous) && self.names.contains(&previous);
        text == "<" && (types::is_template(previous) || is_declared()) && has_closing_angle(rest)
    }
}

/// Tells `array<int, 2>` from `array < 2`, where a variable hides the template.
fn has_closing_angle(rest: &str) -> bool {
    let mut depth = 0;
    for character in rest.chars() {
        match character {
            '>' if depth == 0 => return true,
            '(' => depth += 1,
            ')' if depth > 0 => depth -= 1,
            ')' | ';' | '{' => break,
            _ => {}
        }
    }
    false
}

/// The length of the white space, comment or directive that comes first.
fn skipped_length(rest: &str) -> Option<usize> {
    if rest.starts_with("/*") {
        Some(rest.find("*/").map_or(rest.len(), |end| end + 2))
    } else if rest.starts_with("//") || rest.starts_with('#') {
        let mut ends = rest.match_indices('\n').map(|(end, _)| end);
        Some(ends.find(|&end| !rest[..end].ends_with('\\')).unwrap_or(rest.len()))
    } else {
        Some(rest.len() - rest.trim_start().len()).filter(|&length| length > 0)
    }
}

fn token_length(rest: &str) -> usize {
    let first = rest.chars().next().expect("the text is not empty");
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    if first.is_ascii_digit() {
        rest.find(|c| !is_in_word(c) && c != '.').unwrap_or(rest.len())
    } else if is_in_word(first) {
        rest.find(|c| !is_in_word(c)).unwrap_or(rest.len())
    } else if first == '"' {
        rest[1..].find('"').map_or(rest.len(), |end| end + 2)
    } else {
        let long = LONG_OPERATORS.into_iter().find(|operator| rest.starts_with(operator));
        long.map_or(first.len_utf8(), str::len)
    }
}
