//! Line continuation, done before lexing so that the lexer need not know of it.

use std::cell::LazyCell;

use memchr::{memchr_iter, memmem, memrchr2};

/// Which backslashes before a line break continue the line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Continuation {
    Everywhere,
    /// In a version without continuation, a `//` comment may well end in a backslash.
    OutsideComments,
}

/// Where each backslash that ends a line stands, and where the next line starts.
fn backslashes(bytes: &[u8]) -> impl Iterator<Item = (usize, usize)> {
    memchr_iter(b'\\', bytes).filter_map(|at| match bytes[at + 1..] {
        [b'\r', b'\n', ..] => Some((at, at + 3)),
        [b'\r' | b'\n', ..] => Some((at, at + 2)),
        _ => None,
    })
}

/// The backslashes at the ends of lines that are likely the second half of a character in
/// Shift-JIS.
///
/// The first half may have passed for UTF-8 together with the byte before it, so the whole text is
/// the evidence.
pub(super) fn trail_bytes(text: &str) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    let was_not_utf_8 = LazyCell::new(|| text.contains(char::REPLACEMENT_CHARACTER));
    backslashes(bytes)
        .map(|(at, _)| at)
        .filter(move |&at| at > 0 && !bytes[at - 1].is_ascii() && *was_not_utf_8)
}

/// `text` with its continued lines joined, and the offset of the first joint. `None` if there is
/// none. A specification knows nothing of [`trail_bytes`], so if it `is_strict`, they join lines
/// too.
///
/// The bytes that a joint removes come back as spaces at the next white space, so offsets after it
/// still hold.
pub(super) fn join_lines(
    text: &str,
    rule: Continuation,
    is_strict: bool,
) -> Option<(String, usize)> {
    let bytes = text.as_bytes();
    let mut trail_bytes = trail_bytes(text).peekable();
    let mut joined = String::new();
    let mut copied = 0;
    let mut first = None;
    for (at, next_line) in backslashes(bytes) {
        let is_trail_byte = !is_strict && trail_bytes.next_if_eq(&at).is_some();
        if is_trail_byte || rule == Continuation::OutsideComments && ends_in_comment(&bytes[..at]) {
            continue;
        }
        append(&mut joined, text, copied..at);
        copied = next_line;
        first.get_or_insert(at);
    }
    let first = first?;
    append(&mut joined, text, copied..text.len());
    Some((joined, first))
}

/// Whether the last line of `text` has a `//`.
#[cold]
fn ends_in_comment(text: &[u8]) -> bool {
    let line_start = memrchr2(b'\n', b'\r', text).map_or(0, |line_break| line_break + 1);
    memmem::find(&text[line_start..], b"//").is_some()
}

/// Appends `text[range]`, and at its first white space the spaces that `joined` is short of.
fn append(joined: &mut String, text: &str, range: std::ops::Range<usize>) {
    let missing = range.start - joined.len();
    let piece = &text[range];
    let is_blank = |c: char| c.is_ascii_whitespace();
    let first_blank = if joined.ends_with(is_blank) { Some(0) } else { piece.find(is_blank) };
    match first_blank {
        Some(blank) => {
            joined.push_str(&piece[..blank]);
            joined.extend(std::iter::repeat_n(' ', missing));
            joined.push_str(&piece[blank..]);
        }
        None => joined.push_str(piece),
    }
}
