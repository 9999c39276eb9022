//! Line continuation, done before lexing so that the lexer need not know of it.

use memchr::{memchr_iter, memmem, memrchr2};

/// Which backslashes before a line break continue the line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Continuation {
    Everywhere,
    /// In a version without continuation, a `//` comment may well end in a backslash.
    OutsideComments,
}

/// `text` with its continued lines joined, and the offset of the first joint. `None` if there is none.
///
/// The bytes that a joint removes come back as spaces at the next white space, so offsets after it still hold.
pub(super) fn join_lines(text: &str, rule: Continuation) -> Option<(String, usize)> {
    let bytes = text.as_bytes();
    let (mut joined, mut copied, mut first) = (String::new(), 0, None);
    for at in memchr_iter(b'\\', bytes) {
        let length = match bytes[at + 1..] {
            [b'\r', b'\n', ..] => 3,
            [b'\r' | b'\n', ..] => 2,
            _ => continue,
        };
        let line = &bytes[memrchr2(b'\n', b'\r', &bytes[..at]).map_or(0, |it| it + 1)..at];
        let in_comment = || memmem::find(line, b"//").is_some();
        // In Shift-JIS this byte may be the second half of a character, whose first half was no UTF-8.
        let is_trail_byte = line.ends_with("\u{fffd}".as_bytes());
        if is_trail_byte || rule == Continuation::OutsideComments && in_comment() {
            continue;
        }
        append(&mut joined, text, copied..at);
        copied = at + length;
        first.get_or_insert(at);
    }
    let first = first?;
    append(&mut joined, text, copied..text.len());
    Some((joined, first))
}

fn append(joined: &mut String, text: &str, range: std::ops::Range<usize>) {
    let (missing, piece) = (range.start - joined.len(), &text[range]);
    let is_blank = |c: char| c.is_ascii_whitespace();
    match if joined.ends_with(is_blank) { Some(0) } else { piece.find(is_blank) } {
        Some(blank) => {
            joined.push_str(&piece[..blank]);
            joined.extend(std::iter::repeat_n(' ', missing));
            joined.push_str(&piece[blank..]);
        }
        None => joined.push_str(piece),
    }
}
