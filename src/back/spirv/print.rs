//! The string literals of `debugPrintfEXT` and `abortEXT`.

use super::Emitter;
use super::module::{Id, NO_ID};
use crate::diagnostic::Span;
use crate::tree::Name;

impl Emitter<'_> {
    pub(super) fn format_string(&mut self, literal: Name) -> Id {
        self.unescaped(literal).map_or(NO_ID, |text| self.module.string(&text))
    }

    /// The text of `literal`, with C's escape sequences replaced.
    pub(super) fn unescaped(&mut self, literal: Name) -> Option<String> {
        let text = unescape(&self.shader[literal]);
        if text.is_none() {
            let message =
                "a string in SPIR-V can have only the escapes of ASCII characters, and no zero";
            self.reject(Span::NONE, message);
        }
        text
    }
}

fn unescape(literal: &str) -> Option<String> {
    let mut text = String::new();
    let mut rest = literal;
    while let Some((before, escape)) = rest.split_once('\\') {
        let (byte, after) = numeric_escape(escape).or_else(|| named_escape(escape))?;
        if !byte.is_ascii() {
            return None;
        }
        text.push_str(before);
        text.push(char::from(byte));
        rest = after;
    }
    text.push_str(rest);
    if text.contains('\0') { None } else { Some(text) }
}

/// Reads `x41` or `101` from the start of `text`. Returns the byte and the rest.
fn numeric_escape(text: &str) -> Option<(u8, &str)> {
    let (digits, radix, max_digits) = match text.strip_prefix('x') {
        Some(digits) => (digits, 16, usize::MAX),
        None => (text, 8, 3),
    };
    let count = digits.chars().take(max_digits).take_while(|digit| digit.is_digit(radix)).count();
    let (number, rest) = digits.split_at(count);
    Some((u8::from_str_radix(number, radix).ok()?, rest))
}

/// Reads an escape such as `n` from the start of `text`. Returns the byte and the rest.
fn named_escape(text: &str) -> Option<(u8, &str)> {
    let byte = match text.bytes().next()? {
        b'a' => 0x07,
        b'b' => 0x08,
        b't' => b'\t',
        b'n' => b'\n',
        b'v' => 0x0B,
        b'f' => 0x0C,
        b'r' => b'\r',
        itself @ (b'"' | b'\'' | b'?' | b'\\') => itself,
        _ => return None,
    };
    Some((byte, &text[1..]))
}
